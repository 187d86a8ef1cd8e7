import { execFile } from 'node:child_process';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { UserError } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';
import { cacheDir, explainWriteFailure } from '../system/home.js';
import { withLock } from '../system/lock.js';
import { minimalEnvironment } from './detached.js';
import { isOlder, PINNED } from './version.js';

const INSTALL_PATIENCE_MS = 30 * 60_000;

export interface Binary {
  path: string;
  /** Of the server inside it. conda-forge's build does not know the CLI's own. */
  version: string;
}

export type Progress = (line: string) => void;

export async function inspectBinary(path: string, env: Environment): Promise<Binary | null> {
  const options = { env: minimalEnvironment(env), timeout: 60_000 };
  const answer = await promisify(execFile)(path, ['--version'], options).catch(() => null);
  const version = answer?.stdout.match(/Server (\d+\.\d+\.\d+)/)?.[1];
  return version ? { path, version } : null;
}

export async function findOnPath(name: string, env: Environment): Promise<string[]> {
  const paths = await which(name, { path: env.PATH || '/usr/bin:/bin', all: true, nothrow: true });
  return (paths ?? []).map((path) => resolve(path));
}

async function namedBinary(name: string, env: Environment): Promise<Binary> {
  const [path = resolve(name)] = await findOnPath(name, env);
  const binary = await inspectBinary(path, env);
  if (binary) return binary;
  throw new UserError({
    cause: `AUTORESEARCH_TEMPORAL_BIN is ${name}, which does not run as the Temporal CLI.`,
    fix: 'Point it at a `temporal` executable, or unset it to have one installed.',
  });
}

const cachedPath = (env: Environment) => join(cacheDir(env), `temporal-${PINNED.cli}`);

/** The Temporal CLI that is named, cached or on PATH. */
export async function findBinary(env: Environment): Promise<Binary | null> {
  if (env.AUTORESEARCH_TEMPORAL_BIN) return namedBinary(env.AUTORESEARCH_TEMPORAL_BIN, env);
  for (const path of [cachedPath(env), ...(await findOnPath('temporal', env))]) {
    const binary = await inspectBinary(path, env);
    if (binary && !isOlder(binary.version, PINNED.server)) return binary;
  }
  return null;
}

/** With none to be found, the pinned version is installed into the cache. */
export async function ensureBinary(env: Environment, onProgress: Progress = () => {}): Promise<Binary> {
  const found = await findBinary(env);
  if (found) return found;
  const [cache, cached] = [cacheDir(env), cachedPath(env)];
  onProgress(`Installing Temporal CLI ${PINNED.cli} into ${cache} (once)`);
  const { install } = await import('./install.js');
  const unlessInstalled = async () => (await inspectBinary(cached, env)) ?? install(cached, env, onProgress);
  return withLock(join(cache, 'lock'), unlessInstalled, INSTALL_PATIENCE_MS).catch((error: unknown) => {
    throw explainWriteFailure(error, cache, 'XDG_CACHE_HOME');
  });
}
