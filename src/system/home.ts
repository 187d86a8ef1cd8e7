import { createHmac, randomBytes } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { homedir, hostname } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { taskQueueOf } from '../domain/run/protocol.js';
import { codeOf, messageOf, UserError } from '../domain/text/problems.js';
import { isDiskFull } from './disk.js';
import type { Environment } from './environment.js';
import { createOnce, readIfPresent, readRecord } from './files.js';
import { isAlive, type ProcessId } from './processes.js';

/** The folder that holds the database, checkouts and logs. */
export interface Home {
  dir: string;
  /** Signs the inputs of runs. */
  key: string;
  /** Names this home for good, even when the machine is renamed. */
  host: string;
  taskQueue: string;
}

const FORMAT = 1;
const UNWRITABLE: unknown[] = ['EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EEXIST', 'ENOENT'];

const userDir = (env: Environment, path: string) => join(env.HOME || homedir(), path);

/** Where 0.1.0 kept the home on macOS, if it is still there. node-gyp and many Makefiles fail in a path with a space. */
function spacedHome(env: Environment): string | null {
  if (process.platform !== 'darwin' || env.AUTORESEARCH_HOME || env.XDG_STATE_HOME) return null;
  const dir = userDir(env, 'Library/Application Support/autoresearch');
  return lstatSync(dir, { throwIfNoEntry: false })?.isDirectory() && !existsSync(usualHome(env)) ? dir : null;
}

const usualHome = (env: Environment) => resolve(env.XDG_STATE_HOME || userDir(env, '.local/state'), 'autoresearch');

export function homeDir(env: Environment): string {
  return env.AUTORESEARCH_HOME ? resolve(env.AUTORESEARCH_HOME) : (spacedHome(env) ?? usualHome(env));
}

/** Moves it once nothing is at work in it. A link keeps good the paths that its files and the user's worktrees hold. */
function moveSpacedHome(env: Environment): void {
  const dir = spacedHome(env);
  if (!dir) return;
  const hasOpenRun = existsSync(join(dir, 'open')) && readdirSync(join(dir, 'open')).length > 0;
  const service = ['server', 'worker'].map((name) => readRecord<ProcessId>(join(dir, 'service', `${name}.json`)));
  if (hasOpenRun || service.some((each) => each && isAlive(each))) return;
  mkdirSync(dirname(usualHome(env)), { recursive: true });
  try {
    renameSync(dir, usualHome(env));
  } catch {
    // Another command has moved it, or it is on another disk and stays.
    return;
  }
  symlinkSync(usualHome(env), dir);
}

/** Shared among the user's homes. */
export function cacheDir(env: Environment): string {
  const usual = userDir(env, process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  return resolve(env.XDG_CACHE_HOME || usual, 'autoresearch');
}

/** Turns a failure to write under `dir` into advice. Any other error comes back as it is. */
export function explainWriteFailure(error: unknown, dir: string, variable = 'AUTORESEARCH_HOME'): unknown {
  if (isDiskFull(error)) {
    return new UserError({ cause: `The disk that holds ${dir} is full.`, fix: 'Free some space and try again.' });
  }
  if (!UNWRITABLE.includes(codeOf(error))) return error;
  return new UserError({
    cause: `Cannot write to ${dir} (${messageOf(error)}).`,
    fix: `Make it a folder that you can write to, or set ${variable} to one.`,
  });
}

function readOrCreate(path: string, initial: () => string): string {
  const text = readIfPresent(path);
  if (text !== null) return text;
  createOnce(path, initial());
  return readIfPresent(path) ?? '';
}

function damaged(path: string): UserError {
  return new UserError({
    cause: `${path} is damaged.`,
    fix: 'Restore it from a backup, or delete it to have a new one made; runs that are still open cannot go on then.',
  });
}

function newIdentity(): string {
  const machine = hostname()
    .split('.')[0]
    ?.toLowerCase()
    .replace(/[^a-z0-9-]/g, '')
    .slice(0, 24);
  return `${JSON.stringify({ format: FORMAT, host: `${machine || 'host'}-${randomBytes(3).toString('hex')}` })}\n`;
}

// Checked by hand: every command opens the home, and loading a schema library would cost more than the rest of it.
function hostIn(path: string): string {
  const text = readOrCreate(path, newIdentity);
  let identity: { format?: unknown; host?: unknown } | null;
  try {
    identity = JSON.parse(text);
  } catch {
    throw damaged(path);
  }
  if (typeof identity?.format === 'number' && identity.format > FORMAT) {
    throw new UserError({
      cause: `${path} is from a newer autoresearch (format ${identity.format}; this one reads ${FORMAT}).`,
      fix: 'Upgrade autoresearch, or set AUTORESEARCH_HOME to another folder.',
    });
  }
  if (identity?.format !== FORMAT || typeof identity.host !== 'string') throw damaged(path);
  return identity.host;
}

function keyIn(path: string): string {
  const key = readOrCreate(path, () => randomBytes(32).toString('hex')).trim();
  if (!key) throw damaged(path);
  return key;
}

/** Opens the home, making it on first use. */
export function openHome(env: Environment): Home {
  moveSpacedHome(env);
  const dir = homeDir(env);
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    accessSync(dir, constants.W_OK);
    const host = hostIn(join(dir, 'home.json'));
    if (statSync(dir).mode & 0o077) chmodSync(dir, 0o700);
    const key = env.AUTORESEARCH_SECRET || keyIn(join(dir, 'key'));
    return { dir, key, host, taskQueue: taskQueueOf(host) };
  } catch (error) {
    throw explainWriteFailure(error, dir);
  }
}

/** False once the home has been deleted, even if a new one stands in its place. */
export function homeExists(home: Pick<Home, 'dir' | 'host'>): boolean {
  return readIfPresent(join(home.dir, 'home.json'))?.includes(home.host) ?? false;
}

export function signText(home: Home, text: string): string {
  return createHmac('sha256', home.key).update(text).digest('hex');
}

/** The queue of all the homes that have this one's key. */
export function poolOf(home: Home): string {
  return `autoresearch-pool-${signText(home, 'pool').slice(0, 8)}`;
}
