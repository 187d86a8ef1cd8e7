import { mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import { codeOf, messageOf, UserError } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';
import { type Binary, findOnPath, inspectBinary, type Progress } from './binary.js';
import { downloadRelease } from './release.js';
import { PINNED } from './version.js';

interface Supplier {
  name: string;
  /** Fetches into an empty folder, and gives the executable's path. */
  fetch(dir: string): Promise<string>;
}

async function fromConda(tool: string, dir: string, env: Environment): Promise<string> {
  const prefix = join(dir, 'env');
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, `temporalio-cli=${PINNED.cli}`];
  const result = await execa(tool, args, { env, extendEnv: false, stdin: 'ignore', timeout: 900_000, reject: false });
  if (result.failed) throw new Error(result.stderr.trim().slice(-300) || result.shortMessage);
  // One static executable, so it needs nothing else of the environment.
  return join(prefix, 'bin/temporal');
}

async function suppliers(env: Environment, onProgress: Progress): Promise<Supplier[]> {
  const tools = await Promise.all(['micromamba', 'mamba', 'conda'].map((name) => findOnPath(name, env)));
  const conda = tools.flat().slice(0, 1);
  return [
    ...conda.map((tool) => ({
      name: `conda-forge, with ${basename(tool)}`,
      fetch: (dir: string) => fromConda(tool, dir, env),
    })),
    { name: "Temporal's release", fetch: (dir) => downloadRelease(dir, env, onProgress) },
  ];
}

/** Puts the pinned version at `target`, whole or not at all. The caller holds the cache's lock. */
export async function install(target: string, env: Environment, onProgress: Progress): Promise<Binary> {
  const staging = join(dirname(target), 'staging');
  const failures: string[] = [];
  for (const supplier of await suppliers(env, onProgress)) {
    onProgress(`Fetching it from ${supplier.name}`);
    try {
      mkdirSync(staging, { recursive: true });
      const binary = await inspectBinary(await supplier.fetch(mkdtempSync(join(staging, 'try-'))), env);
      if (!binary) throw new Error('what it gave does not run on this machine');
      renameSync(binary.path, target);
      onProgress(`Installed ${target}`);
      return { path: target, version: binary.version };
    } catch (error) {
      if (codeOf(error) === 'ENOSPC') throw error;
      failures.push(`  from ${supplier.name}: ${messageOf(error)}\n`);
    } finally {
      rmSync(staging, { recursive: true, force: true, maxRetries: 3 });
    }
  }
  throw new UserError({
    cause: `The Temporal CLI could not be installed:\n${failures.join('')}`,
    fix:
      `Install Temporal CLI ${PINNED.cli} or later (\`brew install temporal\`, conda-forge's temporalio-cli, or ` +
      'https://github.com/temporalio/cli/releases), then put `temporal` on PATH or set AUTORESEARCH_TEMPORAL_BIN to it.',
  });
}
