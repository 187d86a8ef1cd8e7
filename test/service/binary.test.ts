import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import which from 'which';
import { ensureBinary } from '../../src/service/binary.js';
import { cacheDir } from '../../src/system/home.js';
import { newUser } from '../support/service.js';

const ARCHIVE = `temporal_cli_1.7.0_${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}.tar.gz`;
const temporal = (version) => `#!/bin/sh\necho 'temporal version 1.7.0 (Server ${version}, UI 2.49.1)'\n`;

/** A machine with no Temporal and no conda, and a loopback mirror of the release. */
async function bareMachine() {
  const { dir } = newUser();
  const bin = join(dir, 'bin');
  mkdirSync(bin);
  for (const tool of ['tar', 'gzip', 'mkdir', 'cp']) symlinkSync(which.sync(tool), join(bin, tool));
  writeFileSync(join(dir, 'temporal'), temporal('1.31.0'), { mode: 0o755 });
  await execa('tar', ['-czf', ARCHIVE, 'temporal'], { cwd: dir });
  const archive = readFileSync(join(dir, ARCHIVE));
  const checksums = `${'0'.repeat(64)}  other.zip\n${createHash('sha256').update(archive).digest('hex')}  ${ARCHIVE}\n`;
  const files = { '/v1.7.0/checksums.txt': checksums, [`/v1.7.0/${ARCHIVE}`]: archive };
  const requests = [];
  const mirror = createServer(({ url }, response) => {
    requests.push(url);
    response.statusCode = files[url] ? 200 : 404;
    response.end(files[url]);
  });
  await new Promise((resolve) => mirror.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void mirror.close());
  const env = { HOME: dir, PATH: bin, AUTORESEARCH_TEMPORAL_MIRROR: `http://127.0.0.1:${mirror.address().port}` };
  const add = (name, script) => writeFileSync(join(bin, name), script, { mode: 0o755 });
  return { dir, env, files, requests, add, cached: join(cacheDir(env), 'temporal-1.7.0') };
}

test('the release is downloaded once for all homes, with progress, even by two commands at once', async () => {
  const { env, requests, cached } = await bareMachine();
  const lines = [];
  const found = await Promise.all([1, 2].map(() => ensureBinary(env, (line) => lines.push(line))));
  found.push(await ensureBinary({ ...env, AUTORESEARCH_HOME: '/another' }));
  expect(found).toEqual(Array(3).fill({ path: cached, version: '1.31.0' }));
  expect(requests).toHaveLength(2);
  expect(lines.join('\n')).toContain('Downloaded 100%');
});

test('a download with the wrong checksum is not kept, and the error says what to install', async () => {
  const { env, files } = await bareMachine();
  files[`/v1.7.0/${ARCHIVE}`] = 'something else';
  await expect(ensureBinary(env)).rejects.toThrow(/not the published.*Install Temporal CLI 1\.7\.0.*_TEMPORAL_BIN/s);
  expect(readdirSync(cacheDir(env))).toEqual(['lock']);
});

test('conda-forge, and no other channel, comes before the release', async () => {
  const { dir, env, requests, add, cached } = await bareMachine();
  add('mamba', '#!/bin/sh\necho "$@" > "$HOME/asked"\nmkdir -p "$5/bin" && cp "$HOME/temporal" "$5/bin"\n');
  expect((await ensureBinary(env)).path).toBe(cached);
  expect(readFileSync(join(dir, 'asked'), 'utf8')).toContain(
    '--override-channels --channel conda-forge temporalio-cli=1.7.0',
  );
  expect(requests).toEqual([]);
});

test('when conda fails the release is tried, and both failures are told', async () => {
  const { env, files, add } = await bareMachine();
  add('conda', '#!/bin/sh\necho "no such package" >&2\nexit 1\n');
  delete files['/v1.7.0/checksums.txt'];
  await expect(ensureBinary(env)).rejects.toThrow(/with conda: no such package.*checksums\.txt: HTTP 404/s);
});

test('a binary on PATH is used unless it is too old, and a named one always', async () => {
  const { dir, env, add, cached } = await bareMachine();
  add('temporal', temporal('1.100.2'));
  expect((await ensureBinary(env)).path).toBe(join(dir, 'bin/temporal'));
  add('temporal', temporal('1.9.0'));
  expect((await ensureBinary(env)).path).toBe(cached);
  expect((await ensureBinary({ ...env, AUTORESEARCH_TEMPORAL_BIN: 'temporal' })).version).toBe('1.9.0');
  await expect(ensureBinary({ ...env, AUTORESEARCH_TEMPORAL_BIN: join(dir, 'no') })).rejects.toThrow('does not run');
});
