// What differs between a checkout's files and its commit. Paths here have a character for each byte.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, lstatSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { folderOf, upFrom } from '../../domain/text/folders.js';
import { removeAll } from '../../system/remove.js';
import type { Checkout } from './checkout.js';
import { type FileChange, parseRawDiff, RAW_DIFF, SUBMODULE } from './diffs.js';
import { entriesOf, type Git } from './git.js';
import { settingsOf } from './lender.js';
import { MARK } from './own-repository.js';
import { submodulesAt } from './submodules.js';

export const BYTES = { bytes: true };
export const asText = (path: string) => Buffer.from(path, 'latin1').toString();
export const asInput = (paths: string[]) => ({ ...BYTES, input: paths.map((path) => `${path}\0`).join('') });
export const onDisk = (dir: string, path: string) =>
  Buffer.concat([Buffer.from(`${dir}/`), Buffer.from(path, 'latin1')]);

async function digestOf(file: Buffer): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}

async function isSameFile(a: Buffer, b: Buffer): Promise<boolean> {
  const [one, other] = [lstatSync(a), lstatSync(b, { throwIfNoEntry: false })];
  if (!one.isFile() || !other?.isFile() || one.size !== other.size) return false;
  return Promise.all([a, b].map(digestOf)).then(
    ([x, y]) => x === y,
    () => false,
  );
}

/**
 * The tracked files that were edited or removed. A file is edited if it differs from what a checkout writes. git asks
 * instead whether adding it gives the same blob, which under a filter or newer attributes it may never do.
 */
export async function editedFiles({ dir, plan, git: own }: Checkout, git: Git = own): Promise<FileChange[]> {
  const touched = parseRawDiff(await git.run(['diff-files', ...RAW_DIFF], BYTES));
  const doubtful = touched.filter(({ before, after }) => before?.mode === after?.mode && after?.mode.startsWith('100'));
  if (doubtful.length === 0) return touched;
  const fresh = join(plan.stateDir, 'scratch', 'fresh');
  try {
    await git.attempt(
      ['checkout-index', '--force', `--prefix=${fresh}/`, '-z', '--stdin'],
      asInput(doubtful.map(({ path }) => path)),
    );
    const same = new Set<FileChange>();
    for (const change of doubtful) {
      if (await isSameFile(onDisk(dir, change.path), onDisk(fresh, change.path))) same.add(change);
    }
    return touched.filter((change) => !same.has(change));
  } finally {
    await removeAll(fresh);
  }
}

/** The same as text, less submodules that differ only because the reset could not get their commit. */
export async function pathsEditedSinceReset(checkout: Checkout): Promise<string[]> {
  return (await editedFiles(checkout)).flatMap(({ path, before }) =>
    before?.mode === SUBMODULE && checkout.commitAt(asText(path)) !== before.id ? [] : asText(path),
  );
}

const isFile = (path: string | Buffer) => existsSync(path) && lstatSync(path).isFile();

function isLinkedWorktree(gitPath: Buffer): boolean {
  return isFile(gitPath) && /\/worktrees\/[^/]+\s*$/.test(readFileSync(gitPath, 'utf8'));
}

/** Those that are not ignored, a new submodule among them. */
export interface NewFiles {
  paths: string[];
  /** git's word on folders that it cannot read. */
  warnings: string;
}

export async function newFiles(git: Git): Promise<NewFiles> {
  const { dir } = git;
  const agentsRules = join(dir, '.git/info/exclude');
  const ignoring = ['--exclude-standard', ...(isFile(agentsRules) ? [`--exclude-from=${agentsRules}`] : [])];
  const { stdout, stderr } = await git.attempt(['ls-files', '-z', '--others', ...ignoring], BYTES);
  const entries = entriesOf(stdout);
  // The agent's `.git` under another name, and a worktree of it, are no work.
  const folders = [...new Set(entries.flatMap((path) => upFrom(folderOf(path))))].filter(Boolean);
  const copies = new Set(
    folders.filter(
      (folder) => existsSync(onDisk(dir, `${folder}/${MARK}`)) || isLinkedWorktree(onDisk(dir, `${folder}/.git`)),
    ),
  );
  const paths = entries.filter((path) => !upFrom(folderOf(path)).some((folder) => copies.has(folder)));
  const repositories = paths.filter((path) => path.endsWith('/'));
  if (repositories.length === 0) return { paths, warnings: stderr };
  const declared = existsSync(join(dir, '.gitmodules')) ? await settingsOf(git, '--file', '.gitmodules') : [];
  const isSubmodule = (path: string) =>
    declared.some(([key, value]) => key.endsWith('.path') && `${value}/` === asText(path));
  const nested = repositories.filter((path) => !isSubmodule(path));
  if (nested.length === 0) return { paths: paths.map((path) => path.replace(/\/$/, '')), warnings: stderr };
  // A scaffolder's `git init` in a subfolder would have its files committed as a pointer to nowhere.
  for (const path of nested) rmSync(onDisk(dir, `${path}.git`), { recursive: true });
  return newFiles(git);
}

const LARGEST_SOURCE = 2 ** 20;

/** A build may leave binary files in a submodule, which nobody means to ship. */
function isSource(file: Buffer): boolean {
  return isFile(file) && lstatSync(file).size < LARGEST_SOURCE && !readFileSync(file).includes(0);
}

/** Edits inside a submodule belong to another repository. Their paths are text. */
export async function editsInSubmodules(checkout: Checkout, from: string, moved = new Set<string>()) {
  const found: { path: string; why: string }[] = [];
  const hasAny = existsSync(join(checkout.dir, '.gitmodules'));
  for (const submodule of hasAny ? await submodulesAt(checkout.plan.source, from) : []) {
    if (!submodule.isWanted || moved.has(submodule.path)) continue;
    const inner = await checkout.submodule(submodule);
    if (typeof inner === 'string' || inner.commit !== submodule.commit || !existsSync(join(inner.dir, '.git')))
      continue;
    const edited = (await editedFiles(inner)).map(({ path }) => path);
    const added = (await newFiles(inner.git)).paths.filter((path) => isSource(onDisk(inner.dir, path)));
    const nested = (await editsInSubmodules(inner, submodule.commit)).map(({ path }) => path);
    const why = `it is in the submodule ${submodule.path}, which is another repository`;
    for (const path of [...[...edited, ...added].map(asText), ...nested])
      found.push({ path: `${submodule.path}/${path}`, why });
  }
  return found;
}
