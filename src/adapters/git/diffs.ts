import { posix } from 'node:path';
import prettyBytes from 'pretty-bytes';
import { isSource } from '../../domain/evidence/exam/paths.js';
import { patchesOf } from '../../domain/text/diff.js';
import type { Git } from './git.js';

export interface Entry {
  mode: string;
  id: string;
}

export interface FileChange {
  path: string;
  /** Null where the file is absent. */
  before: Entry | null;
  after: Entry | null;
}

export const LINK = '120000';
export const SUBMODULE = '160000';
/** A larger file is not compared line by line. */
const LARGEST_TEXT = 4 * 2 ** 20;
const BINARY = /\nindex (\w+)\.\.(\w+).*\nBinary files .* differ$/;

export const RAW_DIFF = ['-r', '-z', '--no-renames', '--no-abbrev', '--ignore-submodules=dirty'];

/** A rename is a deletion plus an addition. */
export async function changedFiles(git: Git, from: string, to: string): Promise<FileChange[]> {
  return parseRawDiff(await git.run(['diff-tree', ...RAW_DIFF, from, to]));
}

const isAbsent = (id: string) => /^0+$/.test(id);

export function parseRawDiff(output: string): FileChange[] {
  const entry = (mode = '', id = '') => (isAbsent(mode) ? null : { mode, id });
  return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g)].map((match) => ({
    path: match[5] ?? '',
    before: entry(match[1], match[3]),
    after: entry(match[2], match[4]),
  }));
}

/** The text of each object that exists, by the name asked for. */
export async function readBlobs(git: Git, names: string[]): Promise<Map<string | undefined, string>> {
  const blobs = new Map<string | undefined, string>();
  if (names.length === 0) return blobs;
  const output = await git.run(['cat-file', '--batch'], { input: `${names.join('\n')}\n`, bytes: true });
  let at = 0;
  for (const name of names) {
    const start = output.indexOf('\n', at) + 1;
    const [, size] = / (\d+)\n$/.exec(output.slice(at, start)) ?? [];
    at = size === undefined ? start : start + Number(size) + 1;
    if (size !== undefined) blobs.set(name, Buffer.from(output.slice(start, at - 1), 'latin1').toString());
  }
  return blobs;
}

/** What the links at the root of a commit point at, for those that `isPicked` picks. */
export async function linkTargets(git: Git, commit: string, isPicked: (name: string) => boolean): Promise<string[]> {
  const links = [...(await git.run(['ls-tree', '-z', commit])).matchAll(/(?:^|\0)120000 blob (\w+)\t([^\0]+)/g)];
  const targets = await readBlobs(
    git,
    links.flatMap(([, id = '', name = '']) => (isPicked(name) ? id : [])),
  );
  return [...targets.values()].map((target) => posix.normalize(target));
}

/** In bytes, by blob id. */
export async function sizesOf(git: Git, ids: string[]): Promise<Map<string | undefined, number>> {
  if (ids.length === 0) return new Map();
  const sizes = await git.run(['cat-file', '--batch-check=%(objectsize)'], { input: `${ids.join('\n')}\n` });
  return new Map(sizes.split('\n').map((size, index) => [ids[index], Number(size)]));
}

function isMostlyText(text: string): boolean {
  const start = text.slice(0, 8000);
  return start.replace(/[^\p{Cc}\ufffd]|\s/gu, '').length <= Math.max(1, start.length / 100);
}

/**
 * Plumbing, so that the user's diff settings and external tools play no part. git takes a file with one NUL or a
 * `-diff` attribute for binary. Here it is text, and a file that really is binary is named with its size.
 */
export async function unifiedDiff(git: Git, from: string, to: string): Promise<string> {
  const settings = ['-c', `core.bigFileThreshold=${LARGEST_TEXT}`, '--literal-pathspecs'];
  const diff = (...more: string[]) =>
    git.run([
      ...settings,
      'diff-tree',
      '-r',
      '-p',
      '-M',
      '--no-color',
      '--no-ext-diff',
      '--ignore-submodules=none',
      from,
      to,
      ...more,
    ]);
  const plain = await diff();
  const patches = patchesOf(plain);
  const binary = patches.flatMap((patch) => {
    const ids = BINARY.exec(patch.text)
      ?.slice(1)
      .filter((id) => !isAbsent(id));
    return ids ? { patch, ids } : [];
  });
  if (binary.length === 0) return plain;
  const sizes = await sizesOf(
    git,
    binary.flatMap(({ ids }) => ids),
  );
  for (const { patch, ids } of binary) {
    const isSmall = ids.every((id) => (sizes.get(id) ?? 0) <= LARGEST_TEXT);
    const isText = isSmall && (isSource(patch.path) || [...(await readBlobs(git, ids)).values()].every(isMostlyText));
    const old = /\nrename from (.*)/.exec(patch.text)?.[1] ?? [];
    const shown = isText && (await diff('--text', '--', ...[patch.path, old].flat()));
    patch.text = shown
      ? shown.replaceAll('\0', '␀')
      : `${patch.text} (not shown: ${prettyBytes(sizes.get(ids.at(-1)) ?? 0)})`;
  }
  return patches.map(({ text }) => text).join('\n');
}

/** Lines added less lines removed. */
export async function netLines(git: Git, from: string, to: string): Promise<number> {
  const counts = [...(await git.run(['diff-tree', '-r', '--numstat', from, to])).matchAll(/^(\d+)\t(\d+)\t/gm)];
  return counts.reduce((net, [, added, removed]) => net + Number(added) - Number(removed), 0);
}
