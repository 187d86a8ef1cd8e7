import { realpathSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Problem } from '../../domain/problems.js';
import { exclusive } from '../exclusive.js';
import { readIfPresent } from '../files.js';
import { parseRawDiff, RAW_DIFF } from './diffs.js';
import type { Git } from './git.js';

/** git's own folder for a worktree, or null where the worktree is gone or half made. */
function adminDirOf(dir: string): string | null {
  const [, path] = /^gitdir: (.+)$/m.exec(readIfPresent(join(dir, '.git')) ?? '') ?? [];
  return path ? resolve(dir, path) : null;
}

/** Where `branch` is checked out, if anywhere. */
export async function holderOf(repository: Git, branch: string): Promise<string | null> {
  const entries = (await repository.run(['worktree', 'list', '--porcelain'])).split('\n\n');
  const holder = entries.find((entry) => entry.split('\n').includes(`branch refs/heads/${branch}`));
  return /^worktree (.+)$/m.exec(holder ?? '')?.[1] ?? null;
}

/** Registers an empty, detached worktree; `resetWorktree` fills it. */
export async function addWorktree(repository: Git, dir: string, commit: string): Promise<void> {
  await removeWorktree(repository.dir, dir);
  // git trips over another worktree that is half registered.
  await exclusive(repository.dir, () =>
    repository.run(['worktree', 'add', '-f', '-f', '--no-checkout', '--detach', dir, commit]),
  );
}

/** Removes only this worktree's registration: `git worktree prune` would also drop the user's unmounted ones. */
export async function removeWorktree(repositoryDir: string, dir: string): Promise<void> {
  const admin = adminDirOf(dir);
  // An agent could have pointed `.git` anywhere, so the registration must point back.
  const pointsBackTo = admin && resolve(admin, readIfPresent(join(admin, 'gitdir'))?.trim() ?? '');
  if (admin && pointsBackTo === join(realpathSync(dir), '.git')) {
    await exclusive(repositoryDir, () => rm(admin, { recursive: true, force: true }));
  }
  await rm(dir, { recursive: true, force: true, maxRetries: 3 });
}

/** No job is running when this is called, so a lock or an unfinished operation is a leftover. */
function clearLeftovers(git: Git): void {
  const admin = adminDirOf(git.dir);
  if (!admin) throw new Error(`${git.dir} is no longer a git worktree.`);
  for (const name of ['index.lock', 'HEAD.lock', 'rebase-merge', 'rebase-apply']) {
    rmSync(join(admin, name), { recursive: true, force: true });
  }
}

/** Makes the worktree hold exactly `commit`, plus its ignored files. */
export async function resetWorktree(git: Git, commit: string, branch: string | null): Promise<void> {
  clearLeftovers(git);
  const head = branch ? ['-B', branch] : ['--detach'];
  await git.runAll(['checkout', '--quiet', '--force', ...head, commit], ['clean', '-ffdq']);
}

/** Lets go of the branch, leaving the files as they are. */
export async function detachWorktree(git: Git): Promise<void> {
  if (!adminDirOf(git.dir)) return;
  clearLeftovers(git);
  // Refused only where HEAD names a branch with no commit, which is not ours.
  await git.ask(['update-ref', '--no-deref', 'HEAD', 'HEAD']);
}

/**
 * The tree of the worktree's files, whatever an agent did to HEAD or the index, with the paths that
 * `undo` picks put back as they are in `from`. The files themselves are not touched, so this can be repeated.
 */
export async function snapshotWorktree(git: Git, from: string, undo: (path: string) => boolean) {
  clearLeftovers(git);
  const output = await git.runAll(
    ['read-tree', '--reset', from],
    ['add', '--all'],
    ['write-tree'],
    ['diff-index', '--cached', ...RAW_DIFF, from],
  );
  const [written = ''] = output.split('\n', 1);
  const paths = parseRawDiff(output).map(({ path }) => path);
  const undone = paths.filter(undo);
  const changed = paths.filter((path) => !undo(path));
  if (undone.length === 0) return { tree: written, changed, undone };
  const restore = ['--literal-pathspecs', 'reset', '--quiet', from, '--pathspec-from-file=-', '--pathspec-file-nul'];
  await git.run(restore, { input: undone.join('\0') });
  return { tree: await git.run(['write-tree']), changed, undone };
}

export function branchInUse(branch: string, holder: string): Problem {
  return { cause: `The branch ${branch} is checked out in ${holder}.`, fix: 'Switch to another branch there first.' };
}
