// Format 1 worked in linked worktrees of the user's repository.
import { existsSync, lstatSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Git } from '../adapters/git/git.js';
import { copyIndex } from '../adapters/git/index-time.js';
import { writePlayground } from '../adapters/git/own-repository.js';
import type { RunRequest } from '../domain/run/request.js';
import { attemptAll } from '../system/attempt-all.js';
import { exclusive } from '../system/exclusive.js';
import { readIfPresent, readRecord, writeAtomically } from '../system/files.js';
import type { Home } from '../system/home.js';
import { removeAll } from '../system/remove.js';
import { borrow, noteSetUpFiles, openCheckout, stateDirOf } from './checkouts.js';
import { type OpenRun, openRunKeys, type RunFolder, runFolder } from './folder.js';

/** The user's repository's record of this worktree. An agent could point `.git` anywhere, so it must point back. */
function registrationOf(dir: string): string | null {
  const link = join(dir, '.git');
  if (!lstatSync(link, { throwIfNoEntry: false })?.isFile()) return null;
  const admin = resolve(dir, /^gitdir: (.+)$/m.exec(readIfPresent(link) ?? '')?.[1] ?? '');
  const pointsBackTo = resolve(admin, readIfPresent(join(admin, 'gitdir'))?.trim() ?? '');
  return pointsBackTo === join(realpathSync(dir), '.git') ? admin : null;
}

/** Only this one: `git worktree prune` would also drop the user's unmounted ones. */
export async function unregister(dir: string): Promise<void> {
  const admin = registrationOf(dir);
  if (admin) await removeAll(admin);
}

/** Gives a worktree a repository of its own. Its files stay, for an agent may be at work on them. */
async function adopt(folder: RunFolder, repository: Git, dir: string, admin: string): Promise<void> {
  const borrowed = await borrow(folder, repository);
  const checkout = openCheckout(folder, repository, borrowed, dir);
  const old = new Git(dir, repository.env);
  const commit = (await old.commitOf('HEAD')) ?? (await repository.commitOf('HEAD')) ?? '';
  const branch = await old.ask(['symbolic-ref', '--quiet', '--short', 'HEAD']);
  const made = join(stateDirOf(dir), 'adopted');
  writePlayground(made, { ...borrowed, ignores: readIfPresent(folder.excludes) ?? '', commit, branch, settings: [] });
  if (existsSync(join(admin, 'index'))) {
    await old.attempt(['update-index', '--no-split-index']);
    copyIndex(join(admin, 'index'), join(made, 'index'));
  }
  await checkout.git.run(['read-tree', commit]);
  if (dir === folder.work) await noteSetUpFiles(folder, checkout);
  writeAtomically(pendingFile(dir), admin);
}

/** Names the registration, from when the new repository is ready until the old one is gone. */
const pendingFile = (dir: string) => join(stateDirOf(dir), 'adopting');

async function swap(dir: string, admin: string): Promise<void> {
  const made = join(stateDirOf(dir), 'adopted');
  if (existsSync(made)) {
    rmSync(join(dir, '.git'), { force: true });
    renameSync(made, join(dir, '.git'));
  }
  await removeAll(admin, pendingFile(dir));
}

/** For the worktree that an ended run has kept. */
export async function adoptKept(folder: RunFolder, repository: Git): Promise<void> {
  const admin = registrationOf(folder.work);
  if (admin && !existsSync(pendingFile(folder.work))) await adopt(folder, repository, folder.work, admin);
  const pending = readIfPresent(pendingFile(folder.work));
  if (pending) await swap(folder.work, pending);
}

export function adoptWorktrees(home: Home): Promise<void> {
  const steps = openRunKeys(home).flatMap((key) => {
    const folder = runFolder(home, key);
    return [folder.work, folder.gates].map((dir) => async () => {
      const admin = existsSync(pendingFile(dir)) ? null : registrationOf(dir);
      const [request, open] = admin ? [readRecord<RunRequest>(folder.request), readRecord<OpenRun>(folder.open)] : [];
      if (admin && request && open) await adopt(folder, new Git(request.project.dir, open.env), dir, admin);
      const pending = readIfPresent(pendingFile(dir));
      if (pending) await swap(dir, pending);
    });
  });
  return exclusive('adopt worktrees', () => attemptAll(steps));
}
