import type { Git } from './git.js';

export interface FileChange {
  path: string;
  /** Blob ids; null where the file is absent. */
  before: string | null;
  after: string | null;
}

const SUBMODULE = '160000';

export const RAW_DIFF = ['-r', '-z', '--no-renames', '--no-abbrev'];

/** A rename is a deletion plus an addition. */
export async function changedFiles(git: Git, from: string, to: string): Promise<FileChange[]> {
  return parseRawDiff(await git.run(['diff-tree', ...RAW_DIFF, from, to]));
}

export function parseRawDiff(output: string): FileChange[] {
  const blob = (mode = '', id = '') => (/^0+$/.test(id) || mode === SUBMODULE ? null : id);
  return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g)].map((match) => ({
    path: match[5] ?? '',
    before: blob(match[1], match[3]),
    after: blob(match[2], match[4]),
  }));
}

/** The text of each object that exists, by the name asked for. */
export async function readBlobs(git: Git, names: string[]): Promise<Map<string | null, string>> {
  const output = await git.run(['cat-file', '--batch'], { input: `${names.join('\n')}\n`, bytes: true });
  const blobs = new Map<string | null, string>();
  let at = 0;
  for (const name of names) {
    const start = output.indexOf('\n', at) + 1;
    const [, size] = / (\d+)\n$/.exec(output.slice(at, start)) ?? [];
    at = size === undefined ? start : start + Number(size) + 1;
    if (size !== undefined) blobs.set(name, Buffer.from(output.slice(start, at - 1), 'latin1').toString());
  }
  return blobs;
}

/** Plumbing, so that the user's diff settings and external tools play no part. */
export function unifiedDiff(git: Git, from: string, to: string): Promise<string> {
  return git.run(['diff-tree', '-r', '-p', '-M', '--no-color', '--no-ext-diff', from, to]);
}

/** Lines added less lines removed. */
export async function netLines(git: Git, from: string, to: string): Promise<number> {
  const counts = [...(await git.run(['diff-tree', '-r', '--numstat', from, to])).matchAll(/^(\d+)\t(\d+)\t/gm)];
  return counts.reduce((net, [, added, removed]) => net + Number(added) - Number(removed), 0);
}
