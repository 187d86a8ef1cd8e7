// The agents' code runs in the evaluator and the guards, whose output reaches prompts. So they run blind: without the hidden files.
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasJob } from '../../adapters/jobs/index.js';
import { hiddenIn, veilOf } from '../../runs/hidden.js';
import { readRecord, writeAtomically } from '../../system/files.js';
import { removeLinksOut } from '../../system/links.js';
import { removeAll } from '../../system/remove.js';
import { checkoutAt, workspaceOf } from '../run/context.js';
import { type CommandJob, type CommandRun, runCommands } from '../workspace/commands.js';
import { decideHidden, hiddenAt } from '../workspace/hidden.js';
import type { ExperimentContext } from './context.js';
import type { Place } from './fresh-run.js';

/** For each command that has been tried on the base: whether it works there only with the hidden files. */
type Needs = Record<string, boolean>;

const WITHHELD = 'Its output is withheld, since it ran with files that agents may not see.';

const needsFile = ({ folder }: ExperimentContext) => join(folder.dir, 'needs-hidden.json');
const needsOf = (context: ExperimentContext) => readRecord<Needs>(needsFile(context)) ?? {};
const asideList = ({ folder }: ExperimentContext) => `${folder.aside}.json`;

async function move(paths: string[], from: string, to: string): Promise<void> {
  const present = paths.filter((path) => existsSync(join(from, path)));
  for (const path of present) {
    removeLinksOut(to, path);
    mkdirSync(dirname(join(to, path)), { recursive: true });
  }
  await removeAll(...present.map((path) => join(to, path)));
  for (const path of present) renameSync(join(from, path), join(to, path));
}

/** Runs a job in the gates' checkout, which is ready, with the hidden files moved aside. Moving costs nothing, whatever their size. */
export async function runBlind(context: ExperimentContext, job: CommandJob): Promise<CommandRun[]> {
  const { folder } = context;
  const veil = veilOf(folder);
  const moved = () => readRecord<string[]>(asideList(context)) ?? [];
  if (veil && !hasJob(folder.job(job.step))) {
    const checkout = checkoutAt(context, folder.gates);
    await checkout.handOver();
    const paths = await hiddenAt(context, folder.gates);
    writeAtomically(asideList(context), JSON.stringify([...new Set([...moved(), ...paths])]));
    await move(paths, folder.gates, folder.aside);
    if (!hiddenIn(folder)?.readsHistory) await checkout.veilRepository(veil);
  }
  const runs = await runCommands(context, { ...job, isBlind: true });
  // The job may have left a file where a folder belongs. The next reset then brings what is committed or copied.
  await move(moved(), folder.aside, folder.gates).catch(() => {});
  return runs;
}

/**
 * Runs `commands` blind, unless one of them needs the hidden files. The base shows that: the command fails there
 * without them, and works with them. No change of an agent's can bring that about.
 */
export async function blindIfAble(
  context: ExperimentContext,
  place: Place,
  { commands, works = ({ exitCode }) => exitCode === 0 }: { commands: string[]; works?: (run: CommandRun) => boolean },
  runAt: (place: Place, isBlind: boolean) => Promise<CommandRun[]>,
): Promise<CommandRun[]> {
  const hidden = await decideHidden(context);
  if (!veilOf(context.folder)) return runAt(place, hidden !== null);
  const { base } = workspaceOf(context);
  const needs = needsOf(context);
  const withHidden = { ...place, step: `${place.step}-whole` };
  const isBase = place.commit === base;
  const runSighted = async () =>
    (await runAt(withHidden, false)).map((run) => (isBase || works(run) ? run : { ...run, output: WITHHELD }));
  if (commands.some((command) => needs[command])) return runSighted();
  const remember = (found: Needs) =>
    writeAtomically(needsFile(context), JSON.stringify({ ...needsOf(context), ...found }));
  const failing = (runs: CommandRun[]) =>
    runs.filter((run) => commands.includes(run.command) && !works(run) && !(run.command in needs));
  const blind = await runAt(place, true);
  if (failing(blind).length === 0) {
    const fresh = blind.filter(({ command }) => commands.includes(command) && !(command in needs));
    if (fresh.length > 0) remember(Object.fromEntries(fresh.map(({ command }) => [command, false])));
    return blind;
  }
  // `-c` may go on without measuring the base.
  const onBase = (name: string) => ({ step: `${place.step}-base-${name}`, commit: base });
  const failed = failing(isBase ? blind : await runAt(onBase('blind'), true));
  const sighted = failed.length > 0 ? await runAt(isBase ? withHidden : onBase('whole'), false) : [];
  const needy = failed.filter(({ command }) => sighted.some((run) => run.command === command && works(run)));
  remember(Object.fromEntries(commands.map((command) => [command, needy.some((run) => run.command === command)])));
  if (needy.length === 0) return blind;
  return isBase ? sighted : runSighted();
}

/** Tells the owner which commands run with the hidden files. That is known once the baseline has been measured. */
export async function notesOfSighted(context: ExperimentContext): Promise<string[]> {
  const sighted = Object.entries(needsOf(context)).filter(([, isNeedy]) => isNeedy);
  return sighted.map(
    ([command]) =>
      `\`${command}\` fails without the hidden files, so it runs with them. The agents' code can read them there, and agents are not shown its output.`,
  );
}
