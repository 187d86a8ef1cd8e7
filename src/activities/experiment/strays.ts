// What cannot be hidden from an evaluation is looked for by the names in the change. Nothing here writes or deletes.
import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { unifiedDiff } from '../../adapters/git/diffs.js';
import { expand, SCRATCH_VARIABLE } from '../../adapters/sandbox/places.js';
import { holds, realPath, statOf } from '../../adapters/sandbox/rules.js';
import type { SharedFolder } from '../../adapters/sandbox/substitute-folders.js';
import { type Mentions, mentionsIn, strayNamedIn } from '../../domain/experiment/strays.js';
import { namesIn } from '../../system/files.js';
import { sandboxOf } from '../run/confine.js';
import { workspaceOf } from '../run/context.js';
import type { CommandRun } from '../workspace/commands.js';
import type { ExperimentContext } from './context.js';
import { exposedFile } from './fresh-run.js';
import { sharedFoldersOf, surroundingsOf } from './surroundings.js';

/** Links can lead round in a circle. */
const DEEPEST = 6;

/** A new entry of a shared folder, for a job that no mounts have kept from it. */
function inSharedFolder(
  { env, folder: { gates }, request }: ExperimentContext,
  sharedFolders: SharedFolder[],
  diff: string,
): string[] {
  const spellings = expand(['/tmp', '/var/tmp', '$TMPDIR', '~'], env);
  const cwd = join(realPath(gates), request.research.dir);
  return sharedFolders.flatMap(({ folder, shown, hidden }) => {
    const paths = [folder, relative(cwd, folder), ...spellings.filter((path) => realPath(path) === folder)];
    return strayNamedIn(diff, { paths, old: shown.map(({ name }) => name), fresh: hidden }) ?? [];
  });
}

/** The folders in sight that the change may lead to: around the checkout, in the shared folders, and tools' caches. */
function startsOf({ env, folder }: ExperimentContext, sharedFolders: SharedFolder[], mentions: Mentions): string[] {
  const above = mentions.leadsUp ? [folder.dir, dirname(folder.dir), folder.homeDir] : [];
  const [home = '/'] = expand(['~'], env).map(realPath);
  const shown = sharedFolders
    .filter(({ folder: path }) => mentions.hasFolder(path) || (mentions.leadsHome && holds(home, path)))
    .flatMap(({ folder: path, shown }) => shown.flatMap(({ name }) => (mentions.has(name) ? join(path, name) : [])));
  const variables = Object.keys(env).filter((name) => SCRATCH_VARIABLE.test(name) && mentions.hasVariable(name));
  const moved = expand(
    variables.map((name) => `$${name}`),
    env,
  );
  return [...above, ...shown, ...moved].map(realPath);
}

/** Follows the names in the change, folder by folder, to entries that were made while agents were at work. */
async function inSight(
  context: ExperimentContext,
  sharedFolders: SharedFolder[],
  mentions: Mentions,
): Promise<string[]> {
  const { folder, repository } = context;
  const { since, earlier } = await surroundingsOf(context);
  const isNew = (born: number) => born > since || earlier.some(([from, to]) => born > from && born <= to);
  const work = realPath(folder.work);
  const ours = Object.values(folder).flatMap((path) => (typeof path === 'string' ? realPath(path) : []));
  // A shared folder has a rule of its own, and the owner answers for the others.
  const passedOver = [
    folder.gates,
    repository.dir,
    ...sandboxOf(context).write,
    ...sharedFolders.map((each) => each.folder),
  ].map(realPath);
  // The agents' copy of a file that the evaluation has too.
  const isCopy = (path: string) => holds(work, path) && existsSync(join(folder.gates, relative(work, path)));
  const follow = (dir: string, depth: number): string[] => {
    if (depth > DEEPEST || passedOver.includes(dir) || !statOf(dir)?.isDirectory()) return [];
    return namesIn(dir)
      .filter(mentions.has)
      .flatMap((name) => {
        const path = join(dir, name);
        const isOurs = passedOver.includes(path) || isCopy(path) || ours.some((own) => holds(path, own));
        const isStray = !isOurs && !mentions.had(name) && isNew(statOf(path)?.birthtimeMs ?? 0);
        return isStray ? path : follow(path, depth + 1);
      });
  };
  return startsOf(context, sharedFolders, mentions).flatMap((dir) => follow(dir, 1));
}

/** Why a job's result does not count although it ran, or null. */
export async function whyStraysDisqualify(
  context: ExperimentContext,
  commit: string,
  { logFile }: Pick<CommandRun, 'logFile'>,
): Promise<string | null> {
  const { base } = workspaceOf(context);
  if (commit === base) return null;
  const [diff, sharedFolders] = await Promise.all([
    unifiedDiff(context.repository, base, commit),
    sharedFoldersOf(context),
  ]);
  const spoilt = existsSync(exposedFile(dirname(logFile)))
    ? sharedFolders.filter(({ hidden }) => hidden.length > 0)
    : [];
  const [stray] = [
    ...inSharedFolder(context, spoilt, diff),
    ...(await inSight(context, sharedFolders, mentionsIn(diff))),
  ];
  return stray ? `the change keeps ${stray} from one run to the next; temporary files belong in $TMPDIR` : null;
}
