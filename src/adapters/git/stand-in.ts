// A checkout that must not show some files holds a stand-in: a commit with all the other files, and no history.
import { copyFileSync, existsSync, linkSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { exclusive } from '../../system/exclusive.js';
import { readIfPresent, writeAtomically } from '../../system/files.js';
import { commitTree, FIXED_TIME, OWN_IDENTITY } from './commits.js';
import { LARGEST_POINTER, POINTER } from './contents.js';
import { parseRawDiff, RAW_DIFF, readBlobs, SUBMODULE, sizesOf } from './diffs.js';
import { asInput, asText, BYTES } from './edits.js';
import { entriesOf, type Git } from './git.js';
import { isFilter, type Lender } from './lender.js';
import { PLAIN_FILES } from './own-repository.js';

export interface Veil {
  hides(path: string): boolean;
  /** Where a run's checkouts share the objects of the first stand-in, and the LFS files of all. */
  storeDir: string;
}

const MESSAGE = 'The files to work on\n\nEarlier history is not shown in this run.';

/** It is made in the lender, under no ref. The same files give the same commit, so one that git has pruned comes back. */
export function standInFor(git: Git, { hides, storeDir }: Veil, commit: string): Promise<string> {
  const record = join(storeDir, 'made', commit);
  return exclusive(record, async () => {
    const known = readIfPresent(record);
    if (known && (await git.commitOf(known))) return known;
    mkdirSync(dirname(record), { recursive: true });
    const paths = entriesOf(await git.run(['ls-tree', '-r', '-z', '--full-tree', '--name-only', commit], BYTES));
    const removals = paths
      .filter((path) => hides(asText(path)))
      .map((path) => `0 ${'0'.repeat(commit.length)}\t${path}`);
    const index = `${record}.index`;
    rmSync(`${index}.lock`, { force: true });
    const tree = await git
      .with({ config: PLAIN_FILES.map((setting) => setting.join('=')), place: { GIT_INDEX_FILE: index } })
      .runAllWith(asInput(removals), [
        ['read-tree', commit],
        ['update-index', '-z', '--index-info'],
        ['write-tree', '--missing-ok'],
      ]);
    rmSync(index, { force: true });
    const made = await commitTree(git, {
      tree: tree.trim(),
      parents: [],
      message: MESSAGE,
      by: OWN_IDENTITY,
      at: FIXED_TIME,
    });
    writeAtomically(record, made);
    return made;
  });
}

/** The lender as a stand-in's repository knows it: no refs, no remote to fetch from, and only the store's objects. */
export function veiledLender(lender: Lender, { storeDir }: Veil): Lender {
  const objects = join(storeDir, 'objects');
  return { ...lender, objects, refs: '', shallow: '', settings: lender.settings.filter(isFilter) };
}

/** Git LFS looks for its files beside borrowed objects. */
async function lendLargeFiles(git: Git, lender: Lender, { storeDir }: Veil, blobs: string[]): Promise<void> {
  const source = join(dirname(lender.objects), 'lfs/objects');
  if (!existsSync(source)) return;
  const sizes = await sizesOf(git, blobs);
  const small = blobs.filter((id) => (sizes.get(id) ?? 0) < LARGEST_POINTER);
  for (const text of (await readBlobs(git, small)).values()) {
    const [, id = ''] = POINTER.exec(text) ?? [];
    const path = join(id.slice(0, 2), id.slice(2, 4), id);
    const [from, to] = [join(source, path), join(storeDir, 'lfs/objects', path)];
    if (!id || !existsSync(from) || existsSync(to)) continue;
    mkdirSync(dirname(to), { recursive: true });
    try {
      linkSync(from, to);
    } catch {
      copyFileSync(from, to);
    }
  }
}

/** Packs a stand-in into `objectsDir`, less what `base` has in the same places. */
async function pack(git: Git, lender: Lender, veil: Veil, standIn: string, base: string | null, objectsDir: string) {
  const listed = await git.run(['diff-tree', '-t', ...RAW_DIFF, base ?? '--root', standIn], BYTES);
  const entries = parseRawDiff(listed).flatMap(({ after }) => (after && after.mode !== SUBMODULE ? after : []));
  const ids = [standIn, await git.treeOf(standIn), ...entries.map(({ id }) => id)];
  mkdirSync(join(objectsDir, 'pack'), { recursive: true });
  // git writes the pack in its own object folder first, and cannot move it to another file system.
  const place = { GIT_OBJECT_DIRECTORY: objectsDir, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(lender.objects) };
  const command = ['pack-objects', '--quiet', '--window=0', '--compression=1', join(objectsDir, 'pack/pack')];
  await git.with({ place }).run(command, { input: `${ids.join('\n')}\n` });
  const files = entries.flatMap(({ mode, id }) => (mode.startsWith('100') ? id : []));
  await lendLargeFiles(git, lender, veil, files);
}

/** Gives a repository with a veiled lender the objects of `commit`'s stand-in. Only the first of a run is packed whole. */
export async function lendStandIn(git: Git, lender: Lender, veil: Veil, commit: string, gitDir: string): Promise<void> {
  const record = join(veil.storeDir, 'first');
  const standIn = await standInFor(git, veil, commit);
  const first = await exclusive(record, async () => {
    const known = readIfPresent(record);
    if (known) return known;
    await pack(git, lender, veil, standIn, null, veiledLender(lender, veil).objects);
    writeAtomically(record, commit);
    return commit;
  });
  const base = first === commit ? standIn : await standInFor(git, veil, first);
  if (base !== standIn) await pack(git, lender, veil, standIn, base, join(gitDir, 'objects'));
}
