import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { project } from '../gate.js';

/** Installs Jest and Mocha, and gives their node_modules. It is elsewhere, or Vitest would run the tests they ship. */
export function installRunners(): string {
  const copyOf = (name: string) => [name, readFileSync(join(import.meta.dirname, name), 'utf8')];
  const cwd = project(Object.fromEntries(['package.json', 'package-lock.json'].map(copyOf)));
  execFileSync('npm', ['install', '--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'], { cwd });
  return join(cwd, 'node_modules');
}
