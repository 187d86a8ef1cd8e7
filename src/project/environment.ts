import { existsSync, realpathSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative, resolve } from 'node:path';
import { upFrom } from '../domain/text/folders.js';
import type { Environment } from '../system/environment.js';
import { CheckoutFolder } from './checkout-folder.js';
import { needsOwnPython } from './python.js';

/** Each would send a tool to the user's repository or to build output that other checkouts share, or hide files. */
const DROPPED = /^(GIT_LFS_SKIP_SMUDGE|CARGO_(BUILD_)?TARGET_DIR|CARGO_BUILD_BUILD_DIR|PYTHONHOME)$/;
const NOT_MOVED = /^(AUTORESEARCH_\w+|PATH|VIRTUAL_ENV|TMPDIR|XDG_\w+)$/;
const SOURCE_PATHS = ['PYTHONPATH', 'MYPYPATH', 'NODE_PATH', 'CLASSPATH', 'GOWORK'];

const real = (path: string) => (existsSync(path) ? realpathSync.native(path) : resolve(path));

function within(root: string, path: string): string | null {
  const inner = [relative(root, path), relative(real(root), real(path))];
  return inner.find((rest) => rest !== '..' && !rest.startsWith('../')) ?? null;
}

/** The same place in the checkout, for a path into the user's source. */
function counterpart(path: string, dir: string, userDir: string): string {
  if (!isAbsolute(path) || /\/(site|dist)-packages\b/.test(path) || within(dir, path) !== null) return path;
  const inner = within(userDir, path);
  return inner === null ? path : join(dir, inner);
}

/** The active virtual environment, else one kept in the user's checkout. */
export function callerVenv(userDir: string, folders: string[], env: Environment): string | undefined {
  const candidates = [
    env.VIRTUAL_ENV,
    ...folders.flatMap((folder) => ['.venv', 'venv'].map((name) => join(userDir, folder, name))),
  ];
  return candidates.find((venv) => venv && existsSync(join(venv, 'bin/python')));
}

/** What a checkout's installed packages are made for, where the user works in `folder`. */
export function interpretersOf(userDir: string, folder: string, env: Environment): (string | null)[] {
  const tools = ['node', 'python3'].map((name) => new CheckoutFolder(userDir, env).findTool(name));
  return [...tools, callerVenv(userDir, upFrom(folder), env) ?? null];
}

function pythonVariables(checkout: CheckoutFolder, userDir: string, inherited: string | undefined): Environment {
  const venv = join(checkout.dir, '.venv');
  const interpreter = inherited
    ? join(inherited, 'bin/python')
    : (checkout.findTool('python3') ?? checkout.findTool('python'));
  return {
    VIRTUAL_ENV: venv,
    UV_PROJECT_ENVIRONMENT: venv,
    // Bytecode is trusted by size and whole seconds, so a quick edit of the same length would run the old code.
    PYTHONDONTWRITEBYTECODE: '1',
    AUTORESEARCH_PYTHON: interpreter ?? '',
    AUTORESEARCH_USER_DIR: userDir,
  };
}

/** The environment for setup, agents and gates in checkout `dir`, given the user's own checkout and shell. */
export function checkoutEnv(
  dir: string,
  userDir: string,
  env: Environment,
  [folder = '', ...others]: string[] = [],
): Environment {
  const checkout = new CheckoutFolder(dir, env);
  const around = [...new Set([folder, ...others].flatMap(upFrom))];
  const result: Environment = Object.fromEntries(Object.entries(env).filter(([name]) => !DROPPED.test(name)));
  const moved = (path: string) => counterpart(path, dir, userDir);
  // A path into the user's checkout, as after `export DATA=$PWD/data` in an .envrc, is moved into this one, unless only
  // the user's has that file. Where the repository holds the home folder, most paths lead into it, and none is moved.
  const holdsHome = within(userDir, env.HOME ?? '/') !== null;
  for (const [name, value] of Object.entries(result)) {
    if (holdsHome || NOT_MOVED.test(name) || !value.startsWith(userDir)) continue;
    if (existsSync(moved(value)) || !existsSync(value))
      result[name] = value.split(delimiter).map(moved).join(delimiter);
  }
  for (const name of SOURCE_PATHS) {
    if (env[name]) result[name] = env[name].split(delimiter).map(moved).join(delimiter);
  }

  const hasPython = around.some((each) => needsOwnPython(checkout.at(each)));
  const inherited = hasPython ? callerVenv(userDir, upFrom(folder), env) : undefined;
  if (hasPython) Object.assign(result, pythonVariables(checkout, userDir, inherited));
  // The user's entry stays behind its counterpart, for tools that are installed there and not tracked.
  const path = (env.PATH ?? '/usr/bin:/bin').split(delimiter).flatMap((entry) => [moved(entry), entry]);
  const first = [
    join(dir, '.venv/bin'),
    ...(inherited && inherited !== env.VIRTUAL_ENV ? [join(inherited, 'bin')] : []),
  ];
  result.PATH = [...new Set([...first, ...path])].join(delimiter);

  // Set outright, because the user's Cargo configuration can also name a shared folder.
  const crate = around
    .toSorted()
    .map((each) => checkout.at(each))
    .find((each) => each.has('Cargo.toml'));
  if (crate && !/target-dir\s*=\s*["'][^/]/.test(crate.text('.cargo/config.toml'))) {
    result.CARGO_TARGET_DIR = join(crate.dir, 'target');
  }
  return { ...result, PWD: dir };
}
