import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hasBuildOutput, resetBuiltWorktree } from '../../adapters/git/worktree.js';
import { hasJob } from '../../adapters/jobs/index.js';
import { copyInto } from '../../project/copies.js';
import { detectProject, type Project } from '../../project/index.js';
import { readIfPresent, writeAtomically } from '../../system/files.js';
import { gitIn, type RunContext, workspaceOf } from '../run/context.js';
import { type CommandRun, runCommands } from './commands.js';

/** Their tools know which entries are stale. */
const CACHES = ['node_modules', '.venv', '.gradle', '/target/debug', '/target/release', '/target/CACHEDIR.TAG'];

const setupMarker = (dir: string) => `${dir}.setup`;
/** Set-up has made nothing that cleaning the checkout would remove. */
const cachedMarker = (dir: string) => `${dir}.setup-cached`;

/** What set-up and gates generate, and the `copy` files, are never committed or cleaned away. */
export function writeExcludes({ folder, request }: RunContext, { artifacts }: Project, globalExcludes: string): void {
  const before = readIfPresent(folder.excludes)?.split('\n') ?? globalExcludes.split('\n');
  const copies = request.settings.copy.map((path) => `/${path.replace(/[[*?\\]/g, '\\$&')}`);
  const added = [...artifacts, ...copies].filter((line) => !before.includes(line));
  if (added.length > 0 || !existsSync(folder.excludes))
    writeAtomically(folder.excludes, [...before, ...added].join('\n'));
}

export function setupCommand({ request }: RunContext, dir: string, project: Project): string | null {
  const submodules = existsSync(join(dir, '.gitmodules')) && 'git submodule update --init --recursive';
  const steps = [submodules, project.isolate, request.settings.setup ?? project.setup].filter(Boolean);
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
  const setup = setupCommand(context, dir, project);
  const marker = setupMarker(dir);
  const wanted = JSON.stringify([project.setupKey, setup]);
  if (!setup || readIfPresent(marker) === wanted) return null;
  for (const stale of [marker, cachedMarker(dir)]) rmSync(stale, { force: true });
  const [run] = await runCommands(context, { step: `${step}-setup`, dir, commands: { setup }, isLenient: true });
  if (run && run.exitCode !== 0) return run;
  const staysInCaches = dir === context.folder.gates && !(await hasBuildOutput(gitIn(context, dir), CACHES));
  if (staysInCaches) writeAtomically(cachedMarker(dir), '');
  writeAtomically(marker, wanted);
  return null;
}

/** Brings the gates' checkout to `commit`, set up. An attempt that finds its job begun leaves the files alone. */
export async function readyGatesCheckout(
  context: RunContext,
  step: string,
  commit: string,
): Promise<CommandRun | null> {
  const { folder, request } = context;
  if (hasJob(folder.job(step))) return null;
  if (!hasJob(folder.job(`${step}-setup`))) {
    // Set-up may have made some of what went.
    const onCleaned = () =>
      existsSync(cachedMarker(folder.gates)) || rmSync(setupMarker(folder.gates), { force: true });
    await resetBuiltWorktree(gitIn(context, folder.gates), commit, CACHES, onCleaned);
    copyInto(folder.gates, request.project.dir, request.settings.copy);
  }
  const project = detectProject(folder.gates, context.env);
  writeExcludes(context, project, workspaceOf(context).globalExcludes);
  return ensureSetUp(context, folder.gates, project, step);
}
