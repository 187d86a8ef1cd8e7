// Installs the real agent CLIs beside this file, then tests them where they can reach nothing but loopback.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureBinary } from '../../dist/service/binary.js';
import { environmentOf } from '../../dist/system/environment.js';

const here = import.meta.dirname;
const project = join(here, '../..');
const SYSTEM_PATH = `${process.env.PATH}:/usr/sbin:/sbin`;
const IN_NAMESPACE = ['sh', '-c', '{ ip link set lo up || ifconfig lo up; } 2>/dev/null && exec "$@"', 'sh'];

function refuse(message) {
  console.error(message);
  process.exit(2);
}

function isolation() {
  const works = (flags) => spawnSync('unshare', [flags, ...IN_NAMESPACE, 'true'], { env: { PATH: SYSTEM_PATH } });
  const flags = ['-rn', '-n'].find((candidate) => works(candidate).status === 0);
  if (flags) return [flags, ...IN_NAMESPACE];
  refuse(
    'These tests start real agent CLIs, so they run only in a network namespace with nothing but loopback, ' +
      'and none can be made here. Use Linux with `unshare` and `ip`, as root or with user namespaces allowed.',
  );
}

function install() {
  const lockfile = readFileSync(join(here, 'package-lock.json'), 'utf8');
  const stamp = join(here, 'node_modules/.installed');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === lockfile) return;
  console.error('Installing the agent CLIs in test/agents (about 1 GB)…');
  // Two of them put their binary in place with an install script, which package.json allows by name.
  // This follows the lockfile too. `npm ci` refuses it, because it lacks OpenCode's builds for some other platforms.
  const { status } = spawnSync('npm', ['install', '--no-save', '--ignore-scripts=false'], {
    cwd: here,
    stdio: 'inherit',
  });
  if (status !== 0) refuse('`npm install` failed in test/agents; its output above says why.');
  writeFileSync(stamp, lockfile);
}

const namespace = isolation();
install();
// Inside the namespace it could not be downloaded.
const temporal = await ensureBinary(environmentOf(process.env), console.error);
const home = mkdtempSync(join(tmpdir(), 'agents-home-'));
const env = {
  PATH: SYSTEM_PATH,
  HOME: home,
  NO_COLOR: process.stdout.isTTY ? undefined : '1',
  RECORD: process.env.RECORD,
  CI: process.env.CI,
};
env.AUTORESEARCH_TEMPORAL_BIN = temporal.path;
const vitest = [join(project, 'node_modules/vitest/vitest.mjs'), 'run', '--config', join(here, 'vitest.config.ts')];
const { status } = spawnSync('unshare', [...namespace, process.execPath, ...vitest, ...process.argv.slice(2)], {
  cwd: here,
  env,
  stdio: 'inherit',
});
rmSync(home, { recursive: true, force: true });
process.exit(status ?? 1);
