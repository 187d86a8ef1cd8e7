// Takes a checkout's work as a tree. Until they leave this file, paths have a character for each byte.
import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { upFrom } from '../../domain/text/folders.js';
import { oneLine } from '../../domain/text/text.js';
import { type Checkout, isAttributes } from './checkout.js';
import { type Entry, type FileChange, parseRawDiff, RAW_DIFF, SUBMODULE } from './diffs.js';
import { asInput, asText, BYTES, editedFiles, editsInSubmodules, type NewFiles, newFiles, onDisk } from './edits.js';
import { misfiltered } from './filters.js';
import { entriesOf, type Git } from './git.js';
import { copyIndex } from './index-time.js';
import { skippedPaths, stagedChanges } from './staged.js';

export interface LeftOut {
  path: string;
  why: string;
}

export interface Rules {
  /** Whether a path's edit is no work at all. */
  isNoise(path: string, how: { isNew: boolean; isStaged: boolean }): boolean;
  /** Why a file must not be added, if so. */
  faultOf?(path: string): string | null;
  /** Whether its edit is put back, and reported. */
  isUndone(path: string, how: { isNew: boolean }): boolean;
}

const MOST_REFUSALS = 50;

const pathsOf = (changes: FileChange[]) => changes.map(({ path }) => path);

function isThere(git: Git, path: string): boolean {
  try {
    return lstatSync(onDisk(git.dir, path)) !== undefined;
  } catch {
    return false;
  }
}

/** git stops at the first file that it cannot add, so the list is halved until each such file stands alone. */
async function add(git: Git, paths: string[], refused: LeftOut[]): Promise<void> {
  if (paths.length === 0) return;
  const { ok, stderr } = await git.attempt(['update-index', '--add', '--replace', '-z', '--stdin'], asInput(paths));
  if (ok && !stderr.includes('Ignoring path')) return;
  if (/no space left|quota exceeded/i.test(stderr)) throw new Error(stderr);
  if (paths.length === 1 || refused.length >= MOST_REFUSALS) {
    const why = ok ? 'git allows no such name' : oneLine(stderr, 200);
    for (const path of paths) refused.push({ path: asText(path), why });
    return;
  }
  await add(git, paths.slice(0, paths.length / 2), refused);
  await add(git, paths.slice(paths.length / 2), refused);
}

async function setEntries(git: Git, from: string, entries: [string, Entry | null][]): Promise<void> {
  const absent = { mode: '0', id: '0'.repeat(from.length) };
  const lines = entries.map(([path, entry]) => `${(entry ?? absent).mode} ${(entry ?? absent).id}\t${path}`);
  if (lines.length > 0) await git.run(['update-index', '-z', '--index-info'], asInput(lines));
}

/** The files that the agent has taken out of git, and left on disk: now ignored, or under a name in another case. */
async function untracked({ ignoresCase }: Checkout, git: Git, staged: FileChange[]): Promise<string[]> {
  const dropped = pathsOf(staged.filter(({ path, after }) => !after && isThere(git, path)));
  if (dropped.length === 0) return [];
  const ignored = new Set(
    entriesOf(await git.run(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'], BYTES)),
  );
  const added = new Set(staged.flatMap(({ path, before }) => (ignoresCase && !before ? path.toLowerCase() : [])));
  return dropped.filter((path) => ignored.has(path) || added.has(path.toLowerCase()));
}

/** git with a copy of our index, so that the checkout stays as it is and a snapshot can be repeated. */
async function scratchGit(checkout: Checkout, commit: string, from: string): Promise<[Git, NewFiles]> {
  const index = join(checkout.plan.stateDir, 'scratch', 'index');
  const git = checkout.git.with({ place: { GIT_INDEX_FILE: index } });
  for (const stale of [index, `${index}.lock`, `${checkout.index}.lock`]) rmSync(stale, { force: true });
  checkout.ensureFolder();
  if (checkout.commit !== commit) {
    await git.run(['read-tree', from]);
    return [git, await newFiles(git)];
  }
  // git reads each file that is as new as the index. In a large checkout that is thousands, so it is done only once.
  const refresh = checkout.git.attempt(['update-index', '-q', '--ignore-submodules', '--refresh']);
  const [fresh] = await Promise.all([newFiles(checkout.git), refresh]);
  copyIndex(checkout.index, index);
  return [git, fresh];
}

/** The files count, whatever the agent did to HEAD. Its index adds what files cannot say, such as `git add -f`. */
async function findWork(checkout: Checkout, [git, fresh]: [Git, NewFiles], from: string, rules: Rules) {
  const [edited, allStaged] = await Promise.all([editedFiles(checkout, git), stagedChanges(checkout, from)]);
  const stagedPaths = new Set(pathsOf(allStaged));
  const isWork = (path: string, isNew: boolean) =>
    !rules.isNoise(asText(path), { isNew, isStaged: stagedPaths.has(path) });
  const staged = allStaged.filter(({ path, before }) => isWork(path, !before));
  const skipped = edited.some(({ after }) => !after) ? await skippedPaths(checkout) : new Set();
  const gone = pathsOf(edited.filter(({ path, after }) => !after && !skipped.has(path) && isWork(path, false)));
  const removed = new Set([...gone, ...(await untracked(checkout, git, staged))]);
  const stagedFiles = staged.filter(({ path, after }) => after && after.mode !== SUBMODULE && isThere(git, path));
  // Only new attributes can make it right to add a file again whose bytes are the same, as `--renormalize` does.
  const hasNewAttributes = [...edited, ...fresh.paths.map((path) => ({ path }))].some(isAttributes);
  const written = new Set([
    ...pathsOf(edited.filter(({ path, after }) => after && isWork(path, false))),
    ...fresh.paths.filter((path) => isWork(path, true)),
    ...pathsOf(stagedFiles.filter(({ before }) => !before || hasNewAttributes)),
  ]);
  const unreadable = [...fresh.warnings.matchAll(/could not open directory '(.+)': (.+)/g)];
  return {
    added: [...written].filter((path) => !removed.has(path)),
    removed,
    hasNewAttributes,
    staged,
    unreadable: unreadable.map(([, path = '', why = '']): LeftOut => ({ path, why })),
  };
}

/** What the index alone can say: a submodule's commit, and a mode that the file lacks. */
function correctionsBy(staged: FileChange[], changes: FileChange[]): [string, Entry][] {
  const now = new Map(changes.map(({ path, after }) => [path, after]));
  return staged.flatMap(({ path, before, after }): [string, Entry][] => {
    if (after?.mode === SUBMODULE) return before && !now.has(path) ? [[path, after]] : [];
    const file = now.has(path) ? now.get(path) : before;
    const isFlipped = after?.mode.startsWith('100') && after.mode !== (before?.mode ?? '100644');
    return after && isFlipped && file?.mode.startsWith('100') && file.mode !== after.mode
      ? [[path, { ...file, mode: after.mode }]]
      : [];
  });
}

async function writeTree(git: Git, from: string) {
  const output = await git.runAllWith(BYTES, [['write-tree'], ['diff-index', '--cached', ...RAW_DIFF, from]]);
  return { tree: output.slice(0, from.length), changes: parseRawDiff(output) };
}

/** What `commit` has and its stand-in lacks, and whether a path would take the place of a hidden one. */
async function hiddenPart({ plan }: Checkout, commit: string, standIn: string) {
  if (standIn === commit) return { entries: [], isHidden: () => false };
  const lacking = parseRawDiff(await plan.source.run(['diff-tree', ...RAW_DIFF, standIn, commit], BYTES));
  const places = new Set(pathsOf(lacking).flatMap(upFrom));
  return {
    entries: lacking.map(({ path, after }): [string, Entry | null] => [path, after]),
    isHidden: (path: string) => places.has(path) || Boolean(plan.veil?.hides(asText(path))),
  };
}

/** The tree is that of `commit` with the work done to it. Hidden files are in it as they were. */
export async function snapshot(checkout: Checkout, commit: string, rules: Rules) {
  const from = await checkout.shown(commit);
  const [[git, fresh], hidden] = await Promise.all([
    scratchGit(checkout, commit, from),
    hiddenPart(checkout, commit, from),
  ]);
  const work = await findWork(checkout, [git, fresh], from, rules);
  const faults = await misfiltered(checkout, git, work);
  const [leftOut, sound]: [LeftOut[], string[]] = [[...work.unreadable], []];
  for (const path of work.added) {
    const why = faults.get(path) ?? rules.faultOf?.(asText(path));
    if (why) leftOut.push({ path: asText(path), why });
    else sound.push(path);
  }
  const set = (entries: [string, Entry | null][]) => setEntries(git, from, entries);
  await set([...work.removed].map((path) => [path, null]));
  await add(git, sound, leftOut);

  const first = await writeTree(git, from);
  const corrections = correctionsBy(work.staged, first.changes);
  await set(corrections);
  const { tree, changes } = corrections.length > 0 ? await writeTree(git, from) : first;

  const intruding = changes.filter(({ path }) => hidden.isHidden(path));
  const open = changes.filter(({ path }) => !hidden.isHidden(path));
  const undone = open.filter(({ path, before }) => rules.isUndone(asText(path), { isNew: !before }));
  const restored = [...intruding, ...undone].map(({ path, before }): [string, Entry | null] => [path, before]);
  await set([...restored, ...hidden.entries]);
  const changed = pathsOf(open).map(asText);
  const putBack = new Set(pathsOf(undone).map(asText));
  return {
    tree: restored.length + hidden.entries.length > 0 ? await git.run(['write-tree']) : tree,
    changed: changed.filter((path) => !putBack.has(path)),
    /** Files that were written where hidden ones belong, and are not in the tree. */
    intruding: pathsOf(intruding).map(asText),
    undone: undone.map((change) => ({ ...change, path: asText(change.path) })),
    leftOut: [...leftOut, ...(await editsInSubmodules(checkout, from, new Set(changed)))],
  };
}
