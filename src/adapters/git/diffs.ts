import type { Git } from './git.js';

export interface FileChange {
  path: string;
  /** Blob ids; null where the file is absent. */
  before: string | null;
  after: string | null;
}

const SUBMODULE = '160000';

/** A rename is a deletion plus an addition. */
export async function changedFiles(git: Git, from: string, to: string): Promise<FileChange[]> {
  const output = await git.run(['diff-tree', '-r', '-z', '--no-renames', '--no-abbrev', from, to]);
  const blob = (mode = '', id = '') => (/^0+$/.test(id) || mode === SUBMODULE ? null : id);
  return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g)].map((match) => ({
    path: match[5] ?? '',
    before: blob(match[1], match[3]),
    after: blob(match[2], match[4]),
  }));
}

export function readBlob(git: Git, blob: string | null): Promise<string | null> {
  return blob === null ? Promise.resolve(null) : git.run(['cat-file', 'blob', blob], { raw: true });
}

/** Plumbing, so that the user's diff settings and external tools play no part. */
export function unifiedDiff(git: Git, from: string, to: string): Promise<string> {
  return git.run(['diff-tree', '-r', '-p', '-M', '--no-color', '--no-ext-diff', from, to]);
}
