import { cpSync, existsSync, readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isWithin } from '../domain/text/folders.js';
import { orElse } from '../system/or-else.js';
import { secretsInFile } from './secret-file.js';

/** Other people's code, whose examples and tests are full of what looks like a secret. */
const PACKAGES = new Set(['node_modules', 'site-packages']);
const LARGEST_QUOTED = 64 * 1024;
const MOST_QUOTED = 200;

/** Whether `path` is a `copy` file, lies in a `copy` folder, or is a folder around either. */
export function isCopy(path: string, copies: string[]): boolean {
  return copies.some((copy) => isWithin(copy, path) || copy.startsWith(`${path}/`));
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

/** What cannot be read cannot be copied either, and must not stop a run from closing. */
const ifReadable = <T>(read: () => T) => orElse<T | null>(null, read);

/** The files at and under `paths`, those nearest the top first. */
function* filesAt(dir: string, paths: string[]): Generator<[path: string, stats: Stats]> {
  const [queue, folders] = [paths.map((path) => join(dir, path)), new Set<string>()];
  for (const path of queue) {
    const stats = ifReadable(() => statSync(path));
    if (stats?.isFile()) yield [path, stats];
    if (!stats?.isDirectory() || folders.has(`${stats.dev} ${stats.ino}`)) continue;
    folders.add(`${stats.dev} ${stats.ino}`);
    for (const name of ifReadable(() => readdirSync(path)) ?? []) if (!PACKAGES.has(name)) queue.push(join(path, name));
  }
}

export const copiedFiles = (dir: string, paths: string[]) =>
  [...filesAt(dir, paths)].map(([path]) => relative(dir, path));

/** The texts of the first small files, which are those that an agent may paste whole. */
export function copiedTexts(dir: string, paths: string[]): string[] {
  return paths.flatMap((top) => {
    const texts: string[] = [];
    for (const [path, { size }] of filesAt(dir, [top])) {
      if (size <= LARGEST_QUOTED) texts.push(ifReadable(() => readFileSync(path, 'utf8')) ?? '');
      if (texts.length === MOST_QUOTED) break;
    }
    return texts;
  });
}

/**
 * Files such as `.env` hold secrets that a failing test may print. `read` records the files that have been read,
 * and those are skipped until they change.
 */
export function copiedSecrets(dir: string, paths: string[], { read = new Set<string>() } = {}): string[] {
  return [...filesAt(dir, paths)].flatMap(([path, { size, ctimeMs, ino }]) => {
    const stamp = `${path} ${ino} ${size} ${ctimeMs}`;
    const secrets = read.has(stamp) ? null : ifReadable(() => secretsInFile(path, size, read));
    if (secrets) read.add(stamp);
    return secrets ?? [];
  });
}
