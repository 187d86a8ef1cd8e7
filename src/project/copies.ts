import { cpSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { secretsIn } from '../config/secret-variables.js';

const ASSIGNMENT = /^\s*(?:export\s+)?(?:\S*:_?)?(\w+)\s*[=:]\s*["']?([^\s"']+)/gm;
const LARGEST_SCANNED = 64 * 1024;

export function isCopy(path: string, copies: string[]): boolean {
  return copies.some((copy) => `${path}/`.startsWith(`${copy}/`) || copy.startsWith(`${path}/`));
}

/** Puts the user's `copy` files into a checkout, and returns those that do not exist. */
export function copyInto(checkout: string, projectDir: string, paths: string[]): string[] {
  const present = paths.filter((path) => existsSync(join(projectDir, path)));
  for (const path of present) {
    cpSync(join(projectDir, path), join(checkout, path), { recursive: true, dereference: true });
  }
  return paths.filter((path) => !present.includes(path));
}

/** Files such as `.env` hold secrets that a failing test may print. */
export function copiedSecrets(projectDir: string, paths: string[]): string[] {
  return paths.flatMap((path) => {
    const file = join(projectDir, path);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > LARGEST_SCANNED) return [];
    const assignments = [...readFileSync(file, 'utf8').matchAll(ASSIGNMENT)];
    return assignments.flatMap(([, name = '', value = '']) => secretsIn({ [name]: value }));
  });
}
