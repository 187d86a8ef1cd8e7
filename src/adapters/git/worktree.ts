import { existsSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Problem } from '../../domain/text/problems.js';
import { exclusive } from '../../system/exclusive.js';
import { readIfPresent } from '../../system/files.js';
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
export function clearLeftovers(git: Git): void {
  const admin = adminDirOf(git.dir);
  if (!admin) throw new Error(`${git.dir} is no longer a git worktree.`);
  for (const name of ['index.lock', 'HEAD.lock', 'rebase-merge', 'rebase-apply']) {
    rmSync(join(admin, name), { recursive: true, force: true });
  }
}

/** The same goes for a lock on the run's own branch, which git leaves when it is killed. */
export function unlockBranch(worktree: string, branch: string): void {
  const admin = adminDirOf(worktree);
  if (admin) rmSync(join(admin, '../../refs/heads', `${branch}.lock`), { force: true });
}

function resetCommands(commit: string, branch: string | null): string[][] {
  return [
    ['checkout', '--quiet', '--force', ...(branch ? ['-B', branch] : ['--detach']), commit],
    ['clean', '-ffdq'],
  ];
}

/** Makes the worktree hold exactly `commit`, plus its ignored files, less those that `unwanted` picks. */
export async function resetWorktree(
  git: Git,
  commit: string,
  branch: string | null,
  unwanted = (_path: string) => false,
): Promise<void> {
  clearLeftovers(git);
  if (branch) unlockBranch(git.dir, branch);
  const listIgnored = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const ignored = (await git.runAll(...resetCommands(commit, branch), listIgnored)).split('\0');
  // A folder is listed with a slash, and not what is in it.
  for (const path of ignored.map((entry) => entry.replace(/\/$/, '')).filter((path) => path && unwanted(path))) {
    rmSync(join(git.dir, path), { recursive: true, force: true });
  }
}

const sparing = (caches: string[]) => caches.flatMap((pattern) => ['-e', pattern]);

/** Whether the checkout holds any file that is neither tracked nor in the `caches`. */
export async function hasBuildOutput(git: Git, caches: string[]): Promise<boolean> {
  return (await git.run(['clean', '-ffdxn', ...sparing(caches)])) !== '';
}

/**
 * Resets a checkout that keeps its build output. Builds leave the output of a deleted source behind, and tests
 * could pass on it, so after a deletion only the `caches` stay, and `onCleaned` is told.
 */
export async function resetBuiltWorktree(git: Git, commit: string, caches: string[], onCleaned: () => void) {
  clearLeftovers(git);
  // A reset that was cut short may have moved HEAD past a deletion already.
  const unfinished = `${git.dir}.resetting`;
  const wasCutShort = existsSync(unfinished);
  writeFileSync(unfinished, '');
  const listDeleted = ['diff-tree', '-r', '--name-only', '--no-renames', '--diff-filter=D', 'HEAD', commit];
  if ((await git.runAll(listDeleted, ...resetCommands(commit, null))) || wasCutShort) {
    await git.run(['clean', '-ffdxq', ...sparing(caches)]);
    onCleaned();
  }
  rmSync(unfinished);
}

/** Lets go of the branch, leaving the files as they are. */
export async function detachWorktree(git: Git): Promise<void> {
  if (!adminDirOf(git.dir)) return;
  clearLeftovers(git);
  // Refused only where HEAD names a branch with no commit, which is not ours.
  await git.ask(['update-ref', '--no-deref', 'HEAD', 'HEAD']);
}

export function branchInUse(branch: string, holder: string): Problem {
  return { cause: `The branch ${branch} is checked out in ${holder}.`, fix: 'Switch to another branch there first.' };
}
