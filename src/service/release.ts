import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { execa } from 'execa';
import { messageOf } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';
import { fetchWith, type Response } from '../system/web.js';
import type { Progress } from './binary.js';
import { minimalEnvironment } from './detached.js';
import { PINNED } from './version.js';

const RELEASES = 'https://github.com/temporalio/cli/releases/download';

async function get(env: Environment, url: string): Promise<Response> {
  const response = await fetchWith(env, url).catch((error: unknown) => {
    throw new Error(`${url}: ${messageOf(error instanceof Error && error.cause ? error.cause : error)}`);
  });
  if (!response.ok) throw new Error(`${url}: HTTP ${response.status}`);
  return response;
}

/** Saves the body, and gives its SHA-256. */
async function save(response: Response, path: string, onProgress: Progress): Promise<string> {
  const total = Number(response.headers.get('content-length'));
  const hash = createHash('sha256');
  async function* chunks() {
    let received = 0;
    const tenths = () => Math.floor((received / total) * 10);
    for await (const chunk of response.body ?? []) {
      const before = tenths();
      received += chunk.length;
      if (total && tenths() > before) onProgress(`Downloaded ${tenths() * 10}% of ${Math.ceil(total / 1e6)} MB`);
      hash.update(chunk);
      yield chunk;
    }
  }
  await pipeline(chunks, createWriteStream(path));
  return hash.digest('hex');
}

/** Downloads, verifies and unpacks the pinned release into `dir`, and gives the executable's path. */
export async function downloadRelease(dir: string, env: Environment, onProgress: Progress): Promise<string> {
  const base = `${(env.AUTORESEARCH_TEMPORAL_MIRROR || RELEASES).replace(/\/+$/, '')}/v${PINNED.cli}`;
  const name = `temporal_cli_${PINNED.cli}_${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}.tar.gz`;

  const checksums = (await (await get(env, `${base}/checksums.txt`)).text()).split('\n');
  const expected = checksums.map((line) => line.trim().split(/\s+\*?/)).find(([, file]) => file === name)?.[0];
  if (!expected) throw new Error(`${base}/checksums.txt does not list ${name}`);

  const archive = join(dir, name);
  const actual = await save(await get(env, `${base}/${name}`), archive, onProgress);
  if (actual !== expected) throw new Error(`${name} has checksum ${actual}, not the published ${expected}`);

  await execa('tar', ['-xzf', archive, '-C', dir, 'temporal'], { env: minimalEnvironment(env), extendEnv: false });
  return join(dir, 'temporal');
}
