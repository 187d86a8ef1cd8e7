import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { commitTree, type Identity } from './commits.js';
import type { Git } from './git.js';
import { PLAIN_FILES } from './own-repository.js';

/** A blob, a text, or with neither a deletion. */
export interface Edit {
  path: string;
  mode?: string;
  id?: string;
  text?: string;
}

/** A commit on `parent` with these edits, made in no checkout. The same edits give the same commit. */
export async function commitEdits(
  git: Git,
  parent: string,
  edits: Edit[],
  commit: { scratchDir: string; message: string; by: Identity; at: number },
): Promise<{ commit: string; tree: string }> {
  const lines: string[] = [];
  for (const { path, mode = '100644', id, text } of edits) {
    const blob = text === undefined ? id : await git.run(['hash-object', '-w', '--stdin'], { input: text });
    // Deletions go first, since a file may take the place of a folder.
    if (blob) lines.push(`${mode} ${blob}\t${path}\0`);
    else lines.unshift(`0 ${'0'.repeat(parent.length)}\t${path}\0`);
  }
  const index = join(commit.scratchDir, `index-${randomUUID()}`);
  try {
    const steps = [['read-tree', parent], ['update-index', '-z', '--index-info'], ['write-tree']];
    const tree = await git
      .with({ config: PLAIN_FILES.map((setting) => setting.join('=')) })
      .runAllWith({ env: { GIT_INDEX_FILE: index }, input: lines.join('') }, steps);
    return { tree, commit: await commitTree(git, { ...commit, tree, parents: [parent] }) };
  } finally {
    rmSync(index, { force: true });
  }
}
