import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { globMatcher } from '../domain/text/globs.js';
import type { Given } from './document.js';
import { labelOf } from './keys.js';
import { type Listed, type Named, readList, turnsAround } from './path-list.js';
import { type Prohibition, prohibitionsIn } from './prohibitions.js';
import type { Sheet } from './sheet.js';

/** Absolute folders. */
export interface Place {
  top: string;
  /** Where the file is, and commands run. */
  dir: string;
  cwd: string;
  /** The files that git tracks, from the top, and whether each is executable. */
  tracked: Map<string, boolean>;
}

export interface Found extends Named {
  /** From the top of the repository. */
  path: string;
  given: Given;
}

export const GLOB = /[*?{[]/;

export function isOutside(path: string): boolean {
  return /^\.\.(?:\/|$)/.test(path);
}

const withSlashes = (written: string) => written.replace(/\\(?=[_[\]])/g, '').replaceAll('\\', '/');
const stemOf = (glob: string) => glob.replace(/(?<=^|\/)[^/]*[*?{].*/, '');

/** From the top of the repository; null when it leads out. A flag may also be a path from the current directory. */
export function fromTop(written: string, { form }: Given, { top, dir, cwd }: Place): string | null {
  const path = withSlashes(written);
  const stem = stemOf(path);
  const isFromCwd = form === 'flag' && !existsSync(resolve(dir, stem)) && existsSync(resolve(cwd, stem));
  // As in .gitignore, `/data` starts at the top.
  const isFromTop = /^\/[^/]/.test(stem) && existsSync(join(top, stem));
  const found = relative(top, isFromTop ? join(top, path) : resolve(isFromCwd ? cwd : dir, path));
  return isOutside(found) || /^(?:~|[a-z]:)\//i.test(path) || /^\.git(?:\/|$)/.test(found) ? null : found;
}

/** The same name in other folders: `eval.py` for `bench/eval.py`, or `*.csv` for `data/test.csv`. */
export function elsewhere({ written, path }: Found, { top, tracked }: Place): string | null {
  const name = withSlashes(written).replace(/\/$/, '');
  const isPlaced = GLOB.test(name)
    ? name.includes('/') && existsSync(join(top, stemOf(path)))
    : existsSync(join(top, path));
  if (isPlaced || /^\.{0,2}\//.test(name)) return null;
  const [here, anywhere] = [globMatcher([path]), globMatcher([`**/${name}`])];
  return [...tracked.keys()].some((file) => anywhere(file) && !here(file)) ? `**/${name}` : null;
}

function textOf({ text, form }: Given): string {
  if (form === 'code') return text.replace(/(?:^|\s)#.*/g, '').replaceAll('\n', ', ');
  return text.replace(/^\[([^\]]*)\]$/, '$1');
}

function tell(sheet: Sheet, given: Given, { paths, asides, prose }: Listed): void {
  if (given.key === 'holdoutFiles') {
    // No agent is told what is said about the holdout.
    if (paths.length === 0 && !given.underHeading) sheet.refuse(given, 'Give paths or globs, in backticks.');
    return;
  }
  const isAllProse = asides.length === 0 && !paths.some(({ role }) => role === 'entry');
  if (asides.length > 0) sheet.advice.push(`${labelOf(given.key)}: ${given.text}`);
  if (prose.length > 0) sheet.unenforced(given, isAllProse ? given.text : prose.join(', '), 'A path');
}

function lookups(place: Place) {
  const names = new Set([...place.tracked.keys()].flatMap((file) => file.split('/')));
  const exists = (path: string) =>
    path !== '' && path.length < 200 && !path.startsWith('/') && existsSync(resolve(place.dir, withSlashes(path)));
  return { exists, isName: (path: string) => exists(path) || (/[A-Z]/.test(path) && names.has(path)) };
}

/** Every path that prose outside the lists names together with a prohibition. */
export function readProhibited(sheet: Sheet, place: Place): (Found & Prohibition)[] {
  const { isName } = lookups(place);
  return sheet.paragraphs.flatMap((paragraph) => {
    const given: Given = { key: 'forbidden', text: paragraph.text, form: 'text', where: paragraph.where };
    // Notes are no settings, and a flag replaces what the file forbids.
    const isBinding = !paragraph.isNote && !sheet.isFlag('forbidden');
    return prohibitionsIn(paragraph, isName).flatMap(({ written, strength: own }): (Found & Prohibition)[] => {
      const path = fromTop(written, given, place);
      const strength = own === 'certain' && !isBinding ? 'likely' : own;
      return path ? [{ written, strength, role: 'mention', path, given }] : [];
    });
  });
}

/** Every path that is written under a key. */
export function readPaths(sheet: Sheet, key: 'allowed' | 'forbidden' | 'holdoutFiles', place: Place): Found[] {
  const { exists, isName } = lookups(place);
  const list = { allows: key === 'allowed', exists: isName };
  let isTurned = false;
  /** The last folder that was named, to which the names listed below it may be relative. */
  let folder = '';
  return sheet.all(key).flatMap((given) => {
    const isLiteral = given.form === 'flag' && !/[\s,]/.test(given.text);
    const listed: Listed = isLiteral
      ? { paths: [{ written: given.text, role: 'entry' }], asides: [], prose: [] }
      : readList(textOf(given), list, isTurned && !given.labelled && !given.isLeadIn);
    if (given.isLeadIn || given.labelled) isTurned = false;
    if (given.isLeadIn || /[:：]\**$/.test(given.text)) {
      isTurned ||= turnsAround(given.text.replace(/.*[.。]\s/s, ''), list);
    }
    if (!given.isAdvice && !given.isLeadIn) tell(sheet, given, listed);
    // Of a sentence from elsewhere, only what it forbids outright counts. Allowed may make an exception to it.
    const named = given.isAdvice ? listed.paths.filter(({ role }) => role === 'entry') : listed.paths;
    return named.flatMap(({ written, role: own }): Found[] => {
      const role = own === 'entry' && (given.isAdvice || given.isLeadIn) ? 'mention' : own;
      const stem = stemOf(written);
      const isInFolder = folder && stem && !exists(stem) && exists(`${folder}${stem}`);
      if (written.endsWith('/') && !isInFolder) folder = written;
      const path = written.startsWith('!') ? null : fromTop(isInFolder ? `${folder}${written}` : written, given, place);
      if (path !== null) return [{ written, role, path: path || '**', given }];
      if (role === 'entry')
        sheet.refuse({ ...given, text: written }, 'Use a path or glob inside the repository, with no "!".');
      return [];
    });
  });
}
