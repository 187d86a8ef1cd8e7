// The settings of a run that is started at some place in a repository.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { LOG_FILES } from '../adapters/experiment-log/names.js';
import { isBranchName } from '../adapters/git/branches.js';
import { entriesOf, Git } from '../adapters/git/git.js';
import { openSandbox } from '../adapters/sandbox/index.js';
import { type Flags, loadSettings } from '../config/load.js';
import type { Settings } from '../domain/run/settings.js';
import { commandIn } from '../domain/text/folders.js';
import { globMatcher } from '../domain/text/globs.js';
import { UserError } from '../domain/text/problems.js';
import { slug } from '../domain/text/text.js';
import type { Environment } from '../system/environment.js';
import type { Place } from './project.js';

const NAME = 'autoresearch';
/** What runs themselves write in the user's checkout. */
export const isOurs = globMatcher(
  ['.autoresearch', ...LOG_FILES, 'research.md', 'autoresearch.md', '.auto/prompt.md'].map((name) => `**/${name}`),
);

async function hasUncommitted(git: Git): Promise<boolean> {
  // Pathspecs would make git take twice as long.
  const status = ['--no-optional-locks', 'status', '--porcelain', '-z', '--no-renames', '--untracked-files=all'];
  return entriesOf((await git.ask(status)) ?? '').some((entry) => !isOurs(entry.slice(3)));
}

/** A run with no config file must not be one whose file a sparse checkout hides, budget and gates with it. */
async function requireConfigInSight({ top, folders }: Place, git: Git): Promise<void> {
  if (['yaml', 'yml'].some((ending) => existsSync(join(top, folders.config, `.autoresearch/config.${ending}`)))) return;
  if (!(await git.ask(['ls-files', '-t', '--', '.autoresearch/config.y*ml']))?.startsWith('S ')) return;
  throw new UserError({
    cause: 'This sparse checkout leaves out .autoresearch/config.yaml.',
    fix: 'Run `git sparse-checkout add .autoresearch`.',
  });
}

/** A config file's paths and commands are meant for the folder that its `.autoresearch` is in. */
function fromTheTop(settings: Settings, folder: string): Settings {
  if (!folder) return settings;
  const paths = (list: string[] = []) => list.map((path) => posix.join(folder, path));
  const { gates, setup, copy, protect, exam } = settings;
  return {
    ...settings,
    gates: gates && Object.fromEntries(Object.entries(gates).map(([name, gate]) => [name, commandIn(folder, gate)])),
    setup: setup && commandIn(folder, setup),
    ...{ copy: paths(copy), protect: paths(protect), exam: paths(exam) },
  };
}

/** git can have no branch `autoresearch/x` beside one named `autoresearch`. */
function avoidingBranch(settings: Settings): Settings {
  return { ...settings, branchPrefix: (settings.branchPrefix ?? `${NAME}/`).replace('/', '-') };
}

/** Also looks on the forge, which may have a branch that has not been fetched. */
export async function fitToForge(settings: Settings, forge: { fetch(branch: string): Promise<unknown> } | null) {
  return (await forge?.fetch(NAME)) ? avoidingBranch(settings) : settings;
}

export async function settingsAt(
  place: Place,
  flags: Flags,
  env: Environment,
  { callsNoAgent = false } = {},
): Promise<Settings> {
  const { top, folders } = place;
  const git = new Git(top, env);
  const [uncommitted, isTaken, [sandbox]] = await Promise.all([
    hasUncommitted(git),
    isBranchName(git, NAME),
    Promise.allSettled([openSandbox(env)]),
    requireConfigInSight(place, git),
  ]);
  const settings = {
    ...fromTheTop(loadSettings({ projectDir: join(top, folders.config), flags, env, callsNoAgent }), folders.config),
    ...(uncommitted && { hadUncommitted: true }),
    ...(folders.work && { folders }),
    // Two projects of one repository may both have an issue 10.
    ...(folders.project && { branchPrefix: `${NAME}/${slug(folders.project) || 'project'}-` }),
  };
  if (sandbox.status === 'rejected' && settings.sandbox?.mode !== 'off') throw sandbox.reason;
  return isTaken ? avoidingBranch(settings) : settings;
}
