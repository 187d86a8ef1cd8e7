import { basename } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { globMatcher } from '../domain/text/globs.js';
import { sortedLetters } from './keys.js';
import { type Found, GLOB } from './paths.js';

function isSlip(typed: string, name: string): boolean {
  if (Math.abs(typed.length - name.length) > 1) return false;
  // `a.py` is no slip for `b.py`.
  if (typed.length === name.length && basename(typed).replace(/\.\w+$/, '').length < 3) return typed === name;
  const slips = distance(typed, name);
  return slips <= 1 || (slips === 2 && sortedLetters(typed) === sortedLetters(name));
}

/** The one of `files`, or of their folders, that a path which matches nothing was probably meant for. */
export function nearMiss({ path, written }: Found, files: string[]): string | undefined {
  const typed = path.toLowerCase();
  if (GLOB.test(path)) {
    const matches = globMatcher([typed]);
    return files.find((file) => matches(file.toLowerCase()));
  }
  const withFolders = (file: string) => file.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/'));
  const names = [...new Set(files.flatMap(withFolders))];
  return (
    names.find((name) => name.toLowerCase() === typed) ??
    names.find((name) => isSlip(typed, name.toLowerCase())) ??
    (written.includes('/') ? undefined : files.find((file) => isSlip(basename(typed), basename(file).toLowerCase())))
  );
}
