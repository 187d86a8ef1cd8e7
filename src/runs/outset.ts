// What a run takes from the user's checkout, fixed when it or its batch is asked for.

import { copyFileSync, cpSync, existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { currentBranch } from '../adapters/git/branches.js';
import type { Git } from '../adapters/git/git.js';
import { issueFiles } from '../adapters/platforms/local/issue-files.js';
import { isHosted, type RunRequest, type Source, type UsersOutset } from '../domain/run/request.js';
import type { Settings } from '../domain/run/settings.js';
import { worktreeOf } from './standings.js';

export async function outsetIn(git: Git, { targetBranch }: Pick<Settings, 'targetBranch'>): Promise<UsersOutset> {
  const [commit, current, worktree] = await Promise.all([
    git.commitOf(targetBranch ?? 'HEAD'),
    currentBranch(git),
    worktreeOf(git),
  ]);
  return { commit, branch: targetBranch ?? current, checkedOut: current, worktree };
}

/** Copies the project's own prompts and its issue files into `dir`. */
export function freezeFiles(projectDir: string, source: Source, dir: string): void {
  const copy = (from: string, to: string) =>
    existsSync(from) && cpSync(from, to, { recursive: true, dereference: true });
  for (const name of ['agents', 'program.md'])
    copy(join(projectDir, '.autoresearch', name), join(dir, '.autoresearch', name));
  const issues = isHosted(source) ? undefined : source.options.dir;
  if (!issues) return;
  mkdirSync(join(dir, 'issues'), { recursive: true });
  for (const { name } of issueFiles(issues)) {
    const [from, to] = [join(issues, name), join(dir, 'issues', name)];
    try {
      copyFileSync(from, to);
    } catch {
      // The batch will fail to read it too, and report that.
      rmSync(to, { force: true });
      symlinkSync(from, to);
    }
  }
}

/** The source to read issues from. Results go to the real one. */
export function sourceToRead({ source, outset }: RunRequest & { source: Source }): Source {
  if (!outset?.filesDir || isHosted(source)) return source;
  return { ...source, options: { ...source.options, dir: join(outset.filesDir, 'issues') } };
}
