// Which files may change. Where the lists leave that in doubt, the line is refused or gets a notice.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Research } from '../domain/experiment/research.js';
import { globMatcher } from '../domain/text/globs.js';
import { labelOf } from './keys.js';
import { nearMiss } from './near-miss.js';
import { elsewhere, type Found, GLOB, type Place, readPaths, readProhibited } from './paths.js';
import type { Prohibition } from './prohibitions.js';
import { quoted, type Sheet } from './sheet.js';

const unique = (paths: string[]) => [...new Set(paths)];
const pathsOf = (found: Found[]) => unique(found.map(({ path }) => path));
const withRole = (found: Found[], role: Found['role']) => found.filter((each) => each.role === role);
const covers = (globs: string[], path: string) =>
  globs.includes(path) || (globs.length > 0 && globMatcher(globs)(path));

class Space {
  constructor(
    private readonly sheet: Sheet,
    private readonly place: Place,
    readonly allowed: string[],
  ) {}

  /** Whether the allowed files take in any of `path`. */
  opens(path: string): boolean {
    if (covers(this.allowed, path) || this.allowed.some((entry) => covers([path], entry))) return true;
    if (this.allowed.length === 0) return false;
    const [isAllowed, isNamed] = [globMatcher(this.allowed), globMatcher([path])];
    return [...this.place.tracked.keys()].some((file) => isNamed(file) && isAllowed(file));
  }

  doubt({ given, written }: Found): void {
    const cause = `${given.where}: ${quoted(given.text)} under ${labelOf(given.key)} leaves in doubt whether ${written} may change.`;
    const fix = 'List under Allowed only what may change, and under Forbidden only what may not, with no exceptions.';
    this.sheet.problems.push({ cause, fix });
  }

  /** A path in the prose is forbidden too, unless Allowed names it or files in it: "the signature in `sort.py`". */
  mentioned(found: Found, path: string): string[] {
    const { where } = found.given;
    const inside = this.allowed.filter((entry) => covers([path], entry));
    const wider = this.allowed.filter((entry) => !inside.includes(entry));
    if (inside.length === 0) {
      if (this.opens(path)) this.sheet.notices.push(`${where}: this line is read as forbidding all of ${path}.`);
      return [path];
    }
    if (!inside.includes(path) && covers(wider, path)) this.doubt(found);
    else
      this.sheet.notices.push(
        `${where}: ${inside.join(', ')} may change, so what this line says of it is not enforced.`,
      );
    return [];
  }

  private isThere(path: string): boolean {
    return existsSync(join(this.place.top, path)) || [...this.place.tracked.keys()].some(globMatcher([path]));
  }

  /** What prose elsewhere leaves in doubt gets a notice, unless the lists settle it. */
  noteUnenforced(all: (Found & Prohibition)[], forbidden: string[]): void {
    for (const found of all) {
      const { where, text } = found.given;
      const path = elsewhere(found, this.place) ?? found.path;
      const isMeant = found.strength === 'likely' || !this.allowed.includes(path);
      const isTold = this.sheet.notices.some((notice) => notice.startsWith(`${where}: `) && notice.includes(path));
      if (!isMeant || isTold || covers(forbidden, path) || !this.opens(path) || !this.isThere(path)) continue;
      const fix = 'To keep all of it from changing, list it under Forbidden.';
      this.sheet.notices.push(
        `${where}: ${quoted(text)} is told to the agent, and not enforced: ${path} may change. ${fix}`,
      );
    }
  }

  /** A forbidden path that matches nothing protects nothing, and may be a slip for one that is then left open. */
  checkMatches(all: Found[], forbidden: string[]): void {
    const missing = all.filter(
      (found) => found.role !== 'exception' && !this.isThere(found.path) && !elsewhere(found, this.place),
    );
    if (missing.length === 0 || this.allowed.length === 0) return;
    const [isAllowed, isForbidden] = [globMatcher(this.allowed), globMatcher(forbidden)];
    // A file that Allowed names is meant to change.
    const open = [...this.place.tracked.keys()].filter(
      (file) => isAllowed(file) && !isForbidden(file) && !this.allowed.includes(file),
    );
    for (const found of missing) {
      const { given, written, path, role } = found;
      const meant = written.startsWith('./') ? undefined : nearMiss(found, open);
      if (meant && !this.allowed.some((entry) => covers([meant], entry))) {
        const cause = `${given.where}: ${written} is forbidden but matches no file, while ${meant} may change.`;
        const fix = `Did you mean ${meant}? For a file that does not exist yet, write ./${written}.`;
        this.sheet.problems.push({ cause, fix });
      } else if (role === 'entry' && open.length > 0)
        this.sheet.notices.push(`${given.where}: ${path} is forbidden, but matches no file.`);
    }
  }

  forbiddenBy(all: Found[]): string[] {
    return all.flatMap((found) => {
      const other = elsewhere(found, this.place);
      const others = other && found.role !== 'exception' ? this.mentioned(found, other) : [];
      if (found.role === 'entry') return [found.path, ...others];
      if (found.role === 'mention') return [...this.mentioned(found, found.path), ...others];
      // An exception does no harm where it changes nothing, or only repeats what is allowed.
      const line = all.filter(({ given }) => given === found.given);
      const excepted = pathsOf(withRole(line, 'exception'));
      const hasList = line.some(({ role }) => role !== 'exception');
      const isRepeat = this.allowed.every((entry) => covers(excepted, entry));
      const isHarmless = hasList ? this.allowed.includes(found.path) || !this.opens(other ?? found.path) : isRepeat;
      if (isHarmless)
        this.sheet.notices.push(`${found.given.where}: only Allowed decides whether ${found.written} may change.`);
      else this.doubt(found);
      return [];
    });
  }
}

/** `isOwn` tells the files that run the experiment, which a list may name but no agent may change. */
export function readSearchSpace(
  sheet: Sheet,
  place: Place,
  isOwn: (path: string) => boolean,
): Pick<Research, 'allowed' | 'forbidden' | 'holdoutFiles'> {
  const listed = readPaths(sheet, 'allowed', place);
  const entries = withRole(listed, 'entry').filter(({ path, given }) => {
    if (isOwn(path))
      sheet.notices.push(`${given.where}: ${path} belongs to the experiment, so no agent may change it.`);
    return !isOwn(path);
  });
  const space = new Space(sheet, place, pathsOf(entries));
  const hidden = readPaths(sheet, 'holdoutFiles', place).filter(({ role }) => role !== 'exception');
  const holdoutFiles = unique(hidden.flatMap((found) => [found.path, elsewhere(found, place) ?? found.path]));
  const named = readPaths(sheet, 'forbidden', place);
  const byLists = [...space.forbiddenBy(named), ...holdoutFiles];
  const prohibited = readProhibited(sheet, place).filter(
    ({ path, given }) => !named.some((found) => found.path === path && found.given.where === given.where),
  );
  const certain = prohibited.filter(({ strength, path }) => strength === 'certain' && !covers(byLists, path));
  const binding = certain.filter((found) => space.opens(elsewhere(found, place) ?? found.path));
  const forbidden = unique([...byLists, ...space.forbiddenBy(binding)]);
  space.noteUnenforced(prohibited, forbidden);
  space.checkMatches([...named, ...certain], forbidden);

  for (const found of withRole(listed, 'exception')) {
    const path = elsewhere(found, place) ?? found.path;
    const isSettled = space.allowed.includes(path) || covers(forbidden, path) || isOwn(path);
    if (!isSettled && space.opens(path)) space.doubt(found);
  }
  for (const [path, found] of new Map(entries.map((entry) => [entry.path, entry]))) {
    const { where } = found.given;
    if (covers(forbidden, path)) {
      sheet.problems.push({ cause: `${where}: ${path} is both allowed and forbidden.`, fix: 'Take it off one list.' });
    } else if (!GLOB.test(path) && !existsSync(join(place.top, path))) {
      const other = elsewhere(found, place);
      const hint = other ? ` For the file of that name in another folder, write its whole path or ${other}.` : '';
      sheet.notices.push(`${where}: ${path} does not exist yet. The agent may create it.${hint}`);
    }
  }
  return { allowed: space.allowed, forbidden, holdoutFiles };
}
