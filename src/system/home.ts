import { createHmac, randomBytes } from 'node:crypto';
import { accessSync, chmodSync, constants, mkdirSync, statSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { taskQueueOf } from '../domain/run/protocol.js';
import { codeOf, messageOf, UserError } from '../domain/text/problems.js';
import { isDiskFull } from './disk.js';
import type { Environment } from './environment.js';
import { createOnce, readIfPresent } from './files.js';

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

function platformDir(env: Environment, xdg: string, linux: string, mac: string): string {
  const usual = join(env.HOME || homedir(), process.platform === 'darwin' ? mac : linux);
  return resolve(env[xdg] || usual, 'autoresearch');
}

export function homeDir(env: Environment): string {
  if (env.AUTORESEARCH_HOME) return resolve(env.AUTORESEARCH_HOME);
  return platformDir(env, 'XDG_STATE_HOME', '.local/state', 'Library/Application Support');
}

/** Shared among the user's homes. */
export function cacheDir(env: Environment): string {
  return platformDir(env, 'XDG_CACHE_HOME', '.cache', 'Library/Caches');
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
export function homeExists(home: Home): boolean {
  return readIfPresent(join(home.dir, 'home.json'))?.includes(home.host) ?? false;
}

export function signText(home: Home, text: string): string {
  return createHmac('sha256', home.key).update(text).digest('hex');
}

/** The queue of all the homes that have this one's key. */
export function poolOf(home: Home): string {
  return `autoresearch-pool-${signText(home, 'pool').slice(0, 8)}`;
}
