import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { secretsIn } from '../config/secret-variables.js';

const ASSIGNMENT = /^\s*(?:export\s+)?(?:\S*:_?)?(\w+)\s*[=:]\s*["']?([^\s"']+)/gm;
const LARGEST_SCANNED = 64 * 1024;
const MOST_SCANNED = 200;

export function isCopy(path: string, copies: string[]): boolean {
  return copies.some((copy) => `${path}/`.startsWith(`${copy}/`) || copy.startsWith(`${path}/`));
}

/** Puts the user's `copy` files into a checkout, and returns those that do not exist. In a folder, `tracked` files stay. */
export function copyInto(checkout: string, projectDir: string, paths: string[], tracked: string[]): string[] {
  const kept = new Set(tracked.filter((path) => !paths.includes(path)).map((path) => join(checkout, path)));
  const filter = (_: string, target: string) => !kept.has(target);
  const present = paths.filter((path) => existsSync(join(projectDir, path)));
  for (const path of present) {
    cpSync(join(projectDir, path), join(checkout, path), { recursive: true, dereference: true, filter });
  }
  return paths.filter((path) => !present.includes(path));
}

/** The texts of a small file, or of those nearest the top of a folder. */
function smallTextsAt(top: string): string[] {
  const [paths, texts]: [string[], string[]] = [[top], []];
  for (const path of paths) {
    try {
      const stats = statSync(path);
      if (stats.isFile() && stats.size <= LARGEST_SCANNED) texts.push(readFileSync(path, 'utf8'));
      const names = stats.isDirectory() && paths.length < MOST_SCANNED ? readdirSync(path) : [];
      paths.push(...names.slice(0, MOST_SCANNED - paths.length).map((name) => join(path, name)));
    } catch {
      // What cannot be read cannot be copied either, and must not stop a run from closing.
    }
  }
  return texts;
}

export function copiedTexts(dir: string, paths: string[]): string[] {
  return paths.flatMap((path) => smallTextsAt(join(dir, path)));
}

/** Files such as `.env` hold secrets that a failing test may print. */
export function copiedSecrets(dir: string, paths: string[]): string[] {
  const assignments = copiedTexts(dir, paths).flatMap((text) => [...text.matchAll(ASSIGNMENT)]);
  return assignments.flatMap(([, name = '', value = '']) => secretsIn({ [name]: value }));
}
