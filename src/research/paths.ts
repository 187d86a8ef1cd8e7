import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { globMatcher } from '../domain/text/globs.js';
import type { Given } from './document.js';
import { labelOf } from './keys.js';
import { unwrappedPath, withAside } from './lines.js';
import type { Sheet } from './sheet.js';

/** Absolute folders. */
export interface Place {
  top: string;
  /** Where the file is, and commands run. */
  dir: string;
  cwd: string;
}

/** The first group is what a separator must not split. */
const SEPARATOR =
  /(`[^`]*`|\([^()]*\)|（[^（）]*）|\{[^{}]*\}|"[^"]*")|[,;，；、\n]|(?<=^|\s)(?:and|or|&)(?=\s|$)|(?<=[\w`/*\s])[和及或](?=[\w`\s])/g;
const PATH = /^(?=.*(?:[/*]|\.\w|\.\{))[^\s`<>|"，。]+$/;
const EXCEPTION = /(?:^|\s)(?:not|never|except|excluding|but|without|\w+n['’]t)(?:\s|$)|除|不要|不得|不能|禁止/i;
const GLOB = /[*?{[]/;

export function isOutside(path: string): boolean {
  return /^\.\.(?:\/|$)/.test(path);
}

/** From the top of the repository; null when it leads out. A flag may also be a path from the current directory. */
export function fromTop(written: string, { form }: Given, { top, dir, cwd }: Place): string | null {
  const path = written.replace(/\\(?=[_[\]])/g, '').replaceAll('\\', '/');
  const stem = path.replace(/(?<=^|\/)[^/]*[*?{].*/, '');
  const isFromCwd = form === 'flag' && !existsSync(resolve(dir, stem)) && existsSync(resolve(cwd, stem));
  const found = relative(top, resolve(isFromCwd ? cwd : dir, path));
  return isOutside(found) || /^(?:~|[a-z]:)\//i.test(path) || /^\.git(?:\/|$)/.test(found) ? null : found;
}

function pathsIn(piece: string, given: Given, dir: string): string[] {
  const text = piece.replace(/^(?:only\s+|仅限?|只有)|\s+only$/gi, '').replace(/(?<=[\w`*/])[.。]$/, '');
  const isPath = (word: string) => PATH.test(word) || (word !== '' && existsSync(resolve(dir, word)));
  if (/^(?:`[^`]+`\s*)+$/.test(text)) return text.split(/`\s*`?/).filter(Boolean);
  if (given.form === 'flag' && !/\s/.test(text)) return [text];
  const bare = unwrappedPath(text);
  if (bare.length < 200 && isPath(bare)) return [bare];
  const words = bare.split(/\s+/);
  return words.every((word) => PATH.test(word)) ? words : [];
}

function piecesOf({ text, form }: Given): string[] {
  const list = form === 'code' ? text.replace(/(?:^|\s)#.*/g, '') : text.replace(/^\[([^\]]*)\]$/, '$1');
  return list
    .replace(SEPARATOR, (_, kept) => kept ?? '\0')
    .split('\0')
    .map((piece) => piece.trim())
    .filter(Boolean);
}

function readPaths(sheet: Sheet, key: 'allowed' | 'forbidden' | 'holdoutFiles', place: Place): Map<string, Given> {
  const found = new Map<string, Given>();
  let isNegated = false;
  for (const given of sheet.all(key)) {
    const prose: string[] = [];
    let hasPath = false;
    // What follows "except" or "do not" means the opposite, so none of it is taken for a path.
    let excepted: boolean = isNegated;
    for (const piece of piecesOf(given)) {
      const [, head = piece, said = ''] = /^(\S+?)(?:[:：]\s+|：|\s+-+\s+)(.+)$/.exec(piece) ?? [];
      const { value, aside } = withAside(head);
      const paths = excepted ? [] : pathsIn(value, given, place.dir);
      if (paths.length === 0) prose.push(piece);
      else if (aside || said) sheet.advice.push(`${labelOf(key)}: ${piece}`);
      excepted ||= EXCEPTION.test(`${value} ${said}`);
      hasPath ||= paths.length > 0;
      for (const written of paths) {
        const path = fromTop(written, given, place);
        if (path !== null && !written.startsWith('!')) found.set(path || '**', given);
        else sheet.refuse({ ...given, text: written }, 'Use a path or glob inside the repository, with no "!".');
      }
    }
    isNegated = key === 'allowed' && (isNegated || (excepted && /[:：]\**$/.test(given.text)));
    if (prose.length > 0) sheet.unenforced(given, hasPath ? prose.join(', ') : given.text, 'A path');
  }
  return found;
}

export function readSearchSpace(sheet: Sheet, place: Place) {
  const allowed = readPaths(sheet, 'allowed', place);
  const holdoutFiles = [...readPaths(sheet, 'holdoutFiles', place).keys()];
  const forbidden = [...readPaths(sheet, 'forbidden', place).keys(), ...holdoutFiles];
  for (const [path, { where }] of allowed) {
    if (forbidden.includes(path) || (!GLOB.test(path) && forbidden.length > 0 && globMatcher(forbidden)(path))) {
      sheet.problems.push({ cause: `${where}: ${path} is both allowed and forbidden.`, fix: 'Take it off one list.' });
    } else if (!GLOB.test(path) && !existsSync(join(place.top, path))) {
      sheet.notices.push(`${where}: ${path} does not exist yet. The agent may create it.`);
    }
  }
  return { allowed: [...allowed.keys()], forbidden, holdoutFiles };
}
