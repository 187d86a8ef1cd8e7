import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';

/** Installs the hook managers and package managers, and gives their node_modules. */
export function installPackages() {
  const cwd = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'packages-'));
  for (const name of ['package.json', 'package-lock.json']) cpSync(join(import.meta.dirname, name), join(cwd, name));
  execFileSync('npm', ['install', '--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'], { cwd });
  return join(cwd, 'node_modules');
}
