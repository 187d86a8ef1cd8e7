import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { RunRequest } from '../domain/run/request.js';
import { readRecord } from '../system/files.js';
import type { Home } from '../system/home.js';
import { removeAll } from '../system/remove.js';
import { unregister } from './carry-over-worktrees.js';
import { stateDirOf } from './checkouts.js';
import { type RunFolder, runFolder, runKeys } from './folder.js';
import { endedAtMs } from './kept-work.js';

/** Something that an ended run or a check has left in the home. */
export interface Leftover {
  kind: 'worktree' | 'logs' | 'check';
  path: string;
  bytes: number;
}

export interface EndedRun {
  key: string;
  /** Null where the run's record is missing or damaged. */
  projectDir: string | null;
  folder: RunFolder;
}

function projectDirOf(folder: RunFolder): string | null {
  try {
    return readRecord<RunRequest>(folder.request)?.project.dir ?? null;
  } catch {
    return null;
  }
}

/** A run is marked open before its folder is made and until its last step, so no server need be asked. */
export function endedRuns(home: Home): EndedRun[] {
  return runKeys(home)
    .map((key) => ({ key, folder: runFolder(home, key) }))
    .filter(({ folder }) => !existsSync(folder.open))
    .map((run) => ({ ...run, projectDir: projectDirOf(run.folder) }));
}

function checkoutsIn(dir: string, folder: RunFolder): string[] {
  if (dir === folder.work || dir === folder.gates || existsSync(join(dir, '.git'))) return [dir];
  return readdirSync(dir, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name }) => checkoutsIn(join(dir, name), folder));
}

/** Links are not followed, and a file that is also linked from elsewhere, as pnpm's are, frees nothing. */
export function diskUse(path: string, without: string[] = []): number {
  const stats = without.includes(path) ? undefined : lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return 0;
  if (!stats.isDirectory()) return stats.nlink > 1 ? 0 : stats.blocks * 512;
  return readdirSync(path).reduce((sum, name) => sum + diskUse(join(path, name), without), stats.blocks * 512);
}

/** The run's checkouts, then the rest of its folder if it ended before `logsBefore`. */
export function leftoversOf({ folder }: EndedRun, logsBefore: number): Leftover[] {
  const paths = checkoutsIn(folder.dir, folder);
  const checkouts = paths.map((path): Leftover => ({ kind: 'worktree', path, bytes: diskUse(path) }));
  if (endedAtMs(folder) > logsBefore) return checkouts;
  return [...checkouts, { kind: 'logs', path: folder.dir, bytes: diskUse(folder.dir, paths) }];
}

export async function removeLeftover({ kind, path }: Leftover): Promise<void> {
  if (kind === 'worktree') await unregister(path);
  await removeAll(path, ...(kind === 'worktree' ? [stateDirOf(path)] : []));
}
