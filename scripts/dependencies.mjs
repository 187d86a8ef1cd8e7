import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

function packagesIn(path) {
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
}

/** Installs what the lockfile names, unless it is there. Optional packages belong to other platforms. */
export function ensureDependencies(root) {
  const installed = packagesIn(join(root, 'node_modules/.package-lock.json'));
  const wanted = Object.entries(packagesIn(join(root, 'package-lock.json')));
  if (wanted.every(([path, entry]) => !path || entry.optional || installed[path]?.version === entry.version)) return;

  console.error('Installing dependencies…');
  // The npm that runs this script hands down its own flags, such as --global or --dry-run.
  const local = ['--global=false', '--location=project', '--dry-run=false', `--prefix=${root}`];
  const args = ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', ...local];
  if (spawnSync('npm', args, { cwd: root, stdio: ['ignore', 2, 2] }).status !== 0) process.exit(1);
}
