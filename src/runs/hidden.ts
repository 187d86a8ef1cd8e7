// What an experiment keeps out of its agents' sight. It is decided once, and recorded in the run's folder.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { LOG_FILES } from '../adapters/experiment-log/names.js';
import { LINK, readBlobs, SUBMODULE } from '../adapters/git/diffs.js';
import { entriesOf, type Git } from '../adapters/git/git.js';
import type { Veil } from '../adapters/git/stand-in.js';
import { type Hidden, hiddenMatcher, hiddenOf, notesOfHidden } from '../domain/experiment/holdout-files.js';
import { surveyOf } from '../domain/experiment/holdout-survey.js';
import { resolverOf } from '../domain/experiment/named-files.js';
import { hasHoldout, type Research } from '../domain/experiment/research.js';
import { inFolder } from '../domain/experiment/scope.js';
import type { Settings } from '../domain/run/settings.js';
import { globMatcher } from '../domain/text/globs.js';
import { UserError } from '../domain/text/problems.js';
import { copiedFiles } from '../project/copies.js';
import { readRecord } from '../system/files.js';
import { withFilesOnDemand } from '../system/on-demand.js';
import type { RunFolder } from './folder.js';

export type FoundHidden = Hidden & { notes: string[]; readsHistory: boolean };

const LARGEST_SCRIPT = 2 ** 20;

export const logsOf = (research: Research) => LOG_FILES.map((name) => inFolder(research, name));

function refuseInside(submodules: string[], { holdoutFiles }: Research): void {
  for (const submodule of submodules) {
    const inside = holdoutFiles.find((glob) => glob.replace(/\/(\*\*)?$/, '').startsWith(`${submodule}/`));
    if (!inside) continue;
    throw new UserError({
      cause: `${inside} is in the submodule ${submodule}, and a part of a submodule cannot be hidden from agents.`,
      fix: `List all of ${submodule} under \`Holdout files\`, or move those files into this repository.`,
    });
  }
}

/** What a run would hide, by the owner's `commit` and `copy` files. `git` is at the top of the owner's checkout. */
export async function findHidden(
  git: Git,
  research: Research,
  { copy, setup }: Pick<Settings, 'copy' | 'setup'>,
  commit = 'HEAD',
): Promise<FoundHidden> {
  if (!hasHoldout(research)) return { paths: [], globs: [], notes: [], readsHistory: false };
  const entries = entriesOf(await git.run(['ls-tree', '-r', '-z', '--full-tree', commit])).map((line) => {
    const [mode = '', , id = ''] = line.split(/\s/, 3);
    return { mode, id, path: line.slice(line.indexOf('\t') + 1) };
  });
  const withMode = (wanted: string) => entries.filter(({ mode }) => mode === wanted);
  refuseInside(
    withMode(SUBMODULE).map(({ path }) => path),
    research,
  );
  const targets = await readBlobs(
    git,
    withMode(LINK).map(({ id }) => id),
  );
  const links = new Map(withMode(LINK).map(({ path, id }) => [path, targets.get(id) ?? '']));
  const ids = new Map(entries.map(({ path, id }) => [path, id]));
  const copies = new Set(copiedFiles(git.dir, copy));
  const paths = [...new Set([...ids.keys(), ...copies])];
  const copied = (path: string) => {
    const file = join(git.dir, path);
    return copies.has(path) && statSync(file).size < LARGEST_SCRIPT ? readFileSync(file, 'utf8') : null;
  };
  const fetch = async (wanted: string[]) => {
    const blobs = await readBlobs(
      git,
      wanted.flatMap((path) => ids.get(path) ?? []),
    );
    return wanted.map((path) => blobs.get(ids.get(path)) ?? copied(path));
  };
  const resolve = resolverOf(paths);
  const survey = await withFilesOnDemand((read) => surveyOf(research, { links, read, resolve }, setup || null), fetch);
  const logs = logsOf(research);
  const hidden = hiddenOf(research, paths, survey, logs);
  return { ...hidden, readsHistory: survey.readsHistory, notes: notesOfHidden(research, hidden, paths, logs) };
}

/** Null for a run with neither a holdout nor a rubric. */
export const hiddenIn = (folder: RunFolder) => readRecord<FoundHidden>(folder.hidden);

export function veilOf(folder: RunFolder): Veil | null {
  const hidden = hiddenIn(folder);
  if (!hidden || hidden.paths.length + hidden.globs.length === 0) return null;
  return { hides: hiddenMatcher(hidden), storeDir: folder.shown };
}

/** The hidden paths that are in the checkout where `git` works, with any that set-up has made there. */
export async function hiddenOnDisk(git: Git, { paths, globs }: Hidden): Promise<string[]> {
  const folders = globs.map((glob) => picomatch.scan(glob).base || '.');
  const others =
    globs.length > 0 ? await git.run(['--literal-pathspecs', 'ls-files', '-z', '--others', '--', ...folders]) : '';
  const all = new Set([...paths, ...entriesOf(others).filter(globMatcher(globs))]);
  return [...all].filter((path) => existsSync(join(git.dir, path)));
}
