// The user's commit hooks, as shell commands for one of a run's checkouts.
import {
  accessSync,
  appendFileSync,
  constants,
  cpSync,
  existsSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { join, relative } from 'node:path';
import * as shlex from 'shlex';
import { isWithin } from '../../domain/text/folders.js';
import type { Git } from './git.js';
import { isOn, type Lender, type Setting, settingsOf } from './lender.js';
import { configText } from './own-repository.js';

export type HookName = 'pre-commit' | 'prepare-commit-msg' | 'commit-msg';

export interface Hooks {
  /** The commands of each, which take git's arguments. */
  commands: Record<HookName, string[]>;
  /** The folder of the tree that they are kept in, such as `.husky`. */
  inTree: string | null;
  /** The user's folder of hooks, and where a checkout gets a copy of it. */
  copy: { from: string; to: string } | null;
  /** The hooks that are links to files of the tree, each with that file. */
  linked: [hook: string, path: string][];
  /** What they run, to find the scripts that they call. */
  texts: string[];
}

export const HOOK_NAMES: HookName[] = ['pre-commit', 'prepare-commit-msg', 'commit-msg'];
/** Any other section of the user's config may be a hook's own, as `secrets` is git-secrets'. */
const GITS_OWN =
  /^(core|extensions|index|remote|branch|url|http|credential|include|includeif|submodule|filter|lfs|hook|commit|tag|gc|maintenance)\./;

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Since git 2.54, as `hook.<name>.event` and `hook.<name>.command`. */
function configured(settings: Setting[], event: HookName): string[] {
  const last = new Map(settings);
  const isEnabled = (name: string) => isOn(last.get(`hook.${name}.enabled`) ?? 'true');
  const names = settings.flatMap(([key, value]) => (value === event && /^hook\.(.+)\.event$/.exec(key)?.[1]) || []);
  return [...new Set(names)]
    .filter((name) => isEnabled(name) && isEnabled(event))
    .flatMap((name) => last.get(`hook.${name}.command`) ?? []);
}

/** A hook often finds the repository by its own path, so each is run from the same place in the checkout. */
export function hooksOf(top: string, { hooksDir, hookSettings, gitDir, hasHooksPath }: Lender): Hooks {
  const isInGit = !hasHooksPath || isWithin(gitDir, hooksDir);
  const inner = !isInGit && isWithin(top, hooksDir) ? relative(top, hooksDir) : null;
  // husky keeps a stub for every hook in `.husky/_`, and the hooks themselves beside that folder.
  const inTree = inner?.replace(/\/_$/, '') || null;
  const place = isInGit ? '.git/hooks' : (inner ?? hooksDir);
  const present = HOOK_NAMES.filter((name) => isExecutable(join(hooksDir, name)));
  const commandsOf = (name: HookName) => {
    const file = shlex.quote(join(place, name));
    // The base may have a hook that the user's checkout lacks.
    const own = present.includes(name) || inTree ? [`[ ! -x ${file} ] || ${file}`] : [];
    return [...configured(hookSettings, name), ...own];
  };
  const files = present.map((name) => realpathSync(join(hooksDir, name)));
  const [preCommit = [], prepare = [], message = []] = HOOK_NAMES.map(commandsOf);
  return {
    commands: { 'pre-commit': preCommit, 'prepare-commit-msg': prepare, 'commit-msg': message },
    inTree,
    copy: isInGit ? { from: hooksDir, to: place } : inTree ? { from: join(top, inTree), to: inTree } : null,
    linked: present.flatMap((name, index): Hooks['linked'] => {
      const path = relative(top, files[index] ?? '');
      return isInGit && !/^\.(\.|git)\//.test(path) ? [[join(place, name), path]] : [];
    }),
    texts: [
      ...HOOK_NAMES.flatMap((name) => configured(hookSettings, name)),
      ...files.map((file) => readFileSync(file, 'utf8')),
    ],
  };
}

/** One shell command that runs a hook's commands in turn. Hooks skip themselves under `CI`, which gates have set. */
export function hookScript(commands: string[], args: string[]): string {
  const calls = commands.map((command) => shlex.join(['sh', '-c', `${command} "$@"`, 'hook', ...args]));
  return `(unset CI; export GIT_EDITOR=: GIT_INDEX_FILE=.git/index; ${[...calls, 'true'].join(' && ')})`;
}

/** Gives the checkout the user's hook files that its tree lacks, and the settings that they may read. */
export async function installHooks(repository: Git, { copy, linked }: Hooks, dir: string): Promise<void> {
  for (const [hook, path] of linked.filter(([, path]) => existsSync(join(dir, path)))) {
    rmSync(join(dir, hook), { force: true });
    symlinkSync(join(dir, path), join(dir, hook));
  }
  // A link that leads nowhere is no hook.
  const filter = (path: string) => existsSync(path) && !path.endsWith('.sample');
  if (copy && existsSync(copy.from))
    cpSync(copy.from, join(dir, copy.to), { recursive: true, force: false, dereference: true, filter });
  const settings = (await settingsOf(repository, '--local', '--includes')).filter(([key]) => !GITS_OWN.test(key));
  appendFileSync(join(dir, '.git/config'), configText(settings));
}
