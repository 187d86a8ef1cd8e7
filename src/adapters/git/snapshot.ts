import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseRawDiff, RAW_DIFF } from './diffs.js';
import type { Git } from './git.js';
import { clearLeftovers } from './worktree.js';

async function submodulesOf(git: Git): Promise<string[]> {
  const entries = await git.ask(['config', '--file', '.gitmodules', '-z', '--get-regexp', '^submodule\\..*\\.path$']);
  return (entries ?? '').split('\0').map((entry) => entry.slice(entry.indexOf('\n') + 1));
}

/** A scaffolder's `git init` in a subfolder would have its files committed as a pointer to nowhere. */
async function flattenNestedRepositories(git: Git, from: string): Promise<void> {
  const submodules = await submodulesOf(git);
  for (;;) {
    const untracked = await git.runAll(
      ['read-tree', '--reset', from],
      ['ls-files', '-z', '--others', '--exclude-standard'],
    );
    const nested = untracked
      .split('\0')
      .filter((path) => path.endsWith('/') && !submodules.includes(path.slice(0, -1)));
    if (nested.length === 0) return;
    for (const path of nested) rmSync(join(git.dir, path, '.git'), { recursive: true });
  }
}

/**
 * The tree of the worktree's files, whatever an agent did to HEAD or the index, with the paths that
 * `undo` picks put back as they are in `from`. The files themselves are not touched, so this can be repeated.
 */
export async function snapshotWorktree(git: Git, from: string, undo: (path: string) => boolean) {
  clearLeftovers(git);
  const stage = () =>
    git.runAll(
      ['read-tree', '--reset', from],
      ['add', '--all'],
      ['write-tree'],
      ['diff-index', '--cached', ...RAW_DIFF, from],
    );
  const staged = await stage().catch(() => null);
  const mayBeNested = staged === null || staged.includes(':000000 160000 ');
  const output = mayBeNested ? await flattenNestedRepositories(git, from).then(stage) : staged;
  const [written = ''] = output.split('\n', 1);
  const changes = parseRawDiff(output);
  const undone = changes.filter(({ path }) => undo(path));
  const changed = changes.flatMap(({ path }) => (undo(path) ? [] : path));
  if (undone.length === 0) return { tree: written, changed, undone };
  const restore = ['--literal-pathspecs', 'reset', '--quiet', from, '--pathspec-from-file=-', '--pathspec-file-nul'];
  await git.run(restore, { input: undone.map(({ path }) => path).join('\0') });
  return { tree: await git.run(['write-tree']), changed, undone };
}
