import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf } from '../../adapters/git/git.js';
import { hasJob } from '../../adapters/jobs/index.js';
import { statOf } from '../../adapters/sandbox/rules.js';
import { hiddenMatcher } from '../../domain/experiment/holdout-files.js';
import { copyInto } from '../../project/copies.js';
import type { Project } from '../../project/index.js';
import { setUpFiles } from '../../runs/checkouts.js';
import { hiddenIn } from '../../runs/hidden.js';
import { readIfPresent, writeAtomically } from '../../system/files.js';
import { removeLinksOut } from '../../system/links.js';
import { checkoutAt, projectIn, type RunContext } from '../run/context.js';
import { type CommandRun, runCommands } from './commands.js';

/** Their tools know which entries are stale. */
const CACHES = ['node_modules', '.venv', '.gradle', '**/target/debug', '**/target/release', '**/target/CACHEDIR.TAG'];

const setupMarker = (dir: string) => `${dir}.setup`;
/** Set-up has made nothing that cleaning the checkout would remove. */
const cachedMarker = (dir: string) => `${dir}.setup-cached`;

const patternOf = (path: string) => `/${path.replace(/[[*?\\]/g, '\\$&')}`;

export const forgetSetUp = (dir: string) => rmSync(setupMarker(dir), { force: true });

/** What set-up and gates generate, and the `copy` files, are never committed or cleaned away. */
export function writeExcludes({ folder, request }: RunContext, { artifacts }: Project): void {
  const before = readIfPresent(folder.excludes)?.split('\n') ?? [];
  const copies = request.settings.copy.map(patternOf);
  const added = [...artifacts, ...copies].filter((line) => !before.includes(line));
  if (added.length > 0) writeAtomically(folder.excludes, [...before, ...added].join('\n'));
}

/** Returns the `copy` files that the user lacks. Agents get none that is hidden. */
export async function giveCopies(context: RunContext, dir: string, all = context.request.settings.copy) {
  const hidden = (dir !== context.folder.gates && hiddenIn(context.folder)) || { paths: [], globs: [] };
  const isHidden = hiddenMatcher(hidden);
  const paths = all.filter((path) => !isHidden(path));
  if (paths.length === 0) return [];
  const tracked = await checkoutAt(context, dir).git.run(['--literal-pathspecs', 'ls-files', '-z', '--', ...paths]);
  // We copy outside the sandbox, where a job's link would reach what the job could not.
  for (const path of paths) removeLinksOut(dir, path);
  return copyInto(dir, context.repository.dir, paths, [...entriesOf(tracked), ...hidden.paths]);
}

export function setupCommand({ request }: RunContext, project: Project): string | null {
  const steps = [project.isolate, request.settings.setup ?? project.setup].filter(Boolean);
  if (steps.length === 0) return null;
  return steps.length === 1 ? steps.join('') : steps.map((step) => `(\n${step}\n)`).join(' && ');
}

/** Sets a checkout up, unless it is set up for these lockfiles already. Returns the command if it failed. */
export async function ensureSetUp(
  context: RunContext,
  dir: string,
  project: Project,
  step: string,
): Promise<CommandRun | null> {
  const setup = setupCommand(context, project);
  const marker = setupMarker(dir);
  const wanted = JSON.stringify([project.setupKey, setup]);
  if (!setup || readIfPresent(marker) === wanted) return null;
  for (const stale of [marker, cachedMarker(dir)]) rmSync(stale, { force: true });
  const [run] = await runCommands(context, { step: `${step}-setup`, dir, commands: { setup }, isLenient: true });
  if (run && run.exitCode !== 0) return run;
  // A copied file is given anew at each reset. Set-up may have added to a copied folder.
  const copied = context.request.settings.copy.filter((path) => statOf(join(dir, path))?.isFile()).map(patternOf);
  const staysInCaches =
    dir === context.folder.gates && !(await checkoutAt(context, dir).hasOutput([...CACHES, ...copied]));
  if (staysInCaches) writeAtomically(cachedMarker(dir), '');
  writeAtomically(marker, wanted);
  return null;
}

export const isInstalled = (path: string) => /(^|\/)(node_modules|\.venv)$/.test(path);

/** Puts back what an agent's `git clean -x` took from the next one. A set-up that fails is that agent's to mend. */
export async function restoreSetUp(context: RunContext, step: string): Promise<void> {
  const { folder, request } = context;
  const isGone = (path: string) => !existsSync(join(folder.work, path));
  await giveCopies(context, folder.work, request.settings.copy.filter(isGone));
  if (!setUpFiles(folder).filter(isInstalled).some(isGone) && !hasJob(folder.job(`${step}-setup`))) return;
  forgetSetUp(folder.work);
  await ensureSetUp(context, folder.work, projectIn(context, folder.work), step);
}

/** What the repository in the checkout shows, where that is not simply the commit. */
export interface Shown {
  branch: string;
  head: string;
}

/**
 * The gates' checkout keeps its build output. Builds leave the output of a deleted source behind, and tests could pass
 * on it, so after a deletion only the caches stay.
 */
export async function resetGatesCheckout(context: RunContext, commit: string, shown?: Shown): Promise<void> {
  const { folder } = context;
  const checkout = checkoutAt(context, folder.gates);
  await checkout.reset(commit, {
    ...shown,
    async afterwards(changes) {
      if (changes?.every(({ after }) => after)) return;
      await checkout.removeOutput(CACHES);
      // Set-up may have made some of what went.
      if (!existsSync(cachedMarker(folder.gates))) forgetSetUp(folder.gates);
    },
  });
  await giveCopies(context, folder.gates);
}

/** Brings the gates' checkout to `commit`, set up. An attempt that finds its job begun leaves the files alone. */
export async function readyGatesCheckout(
  context: RunContext,
  step: string,
  commit: string,
  shown?: Shown,
): Promise<CommandRun | null> {
  const { folder } = context;
  if (hasJob(folder.job(step))) return null;
  if (!hasJob(folder.job(`${step}-setup`))) await resetGatesCheckout(context, commit, shown);
  const project = projectIn(context, folder.gates);
  writeExcludes(context, project);
  return ensureSetUp(context, folder.gates, project, step);
}
