// The secrets that a commit holds and its base does not.
import type { Leak } from '../../domain/secrets/leaks.js';
import { asBytes, type Scan, type Sighting } from '../scanner/index.js';
import { contentsOf, holdsTexts } from './contents.js';
import { changedFiles, type Entry, SUBMODULE } from './diffs.js';
import type { Git } from './git.js';

export interface Search {
  scanOf(path: string): Scan;
  isAllowed(leak: Leak): boolean;
}

type Found = Leak & Pick<Sighting, 'parts'>;

/** More would not help whoever mends them, and each costs a search of the base. */
const MOST_LEAKS = 20;

async function foundIn(git: Git, files: [path: string, entry: Entry | null][], { scanOf }: Search): Promise<Found[]> {
  const paths = new Map<string, string[]>();
  for (const [path, entry] of files) {
    if (!entry || entry.mode === SUBMODULE) continue;
    if (!paths.get(entry.id)?.push(path)) paths.set(entry.id, [path]);
  }
  const found: Found[] = [];
  let current: { id: string; scans: [string, Scan][] } | undefined;
  for await (const { id, text } of contentsOf(git, [...paths.keys()])) {
    // Some rules go by a file's name.
    if (current?.id !== id) current = { id, scans: (paths.get(id) ?? []).map((path) => [path, scanOf(path)]) };
    for (const [path, scan] of current.scans) for (const each of await scan(text)) found.push({ path, ...each });
  }
  return found;
}

async function foundInNames(paths: string[], { scanOf }: Search): Promise<Found[]> {
  const names = paths.map((path) => asBytes(path).replaceAll('\n', ' '));
  const sightings = await scanOf('')(names.join('\n'));
  return sightings.map((each) => ({ ...each, path: paths[each.line - 1] ?? '', line: null }));
}

export async function leaksBetween(git: Git, base: string, commit: string, search: Search): Promise<Leak[]> {
  const changed = await changedFiles(git, base, commit);
  const foundOn = async (side: 'before' | 'after') => [
    ...(await foundInNames(
      changed.flatMap((change) => (change[side] ? change.path : [])),
      search,
    )),
    ...(await foundIn(
      git,
      changed.map((change) => [change.path, change[side]]),
      search,
    )),
  ];
  const added = (await foundOn('after')).filter((leak) => !search.isAllowed(leak));
  if (added.length === 0) return [];
  // git's own search cannot see into UTF-16 or LFS, so the files that the change replaces are read as its own are.
  const isOld = new Map((await foundOn('before')).map(({ parts }) => [parts.join('\n'), true]));
  const leaks = new Map<string, Leak>();
  for (const { parts, ...leak } of added) {
    const [id, place] = [parts.join('\n'), `${leak.path}:${leak.line}`];
    if (!isOld.has(id)) isOld.set(id, await holdsTexts(git, base, parts));
    if (!isOld.get(id) && !leaks.has(place)) leaks.set(place, leak);
    if (leaks.size === MOST_LEAKS) break;
  }
  return [...leaks.values()];
}
