// The one change that is ever made to the user's own branches and files, and only when they ask for it.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { MergeReply } from '../../domain/delivery/change.js';
import type { Problem } from '../../domain/text/problems.js';
import { oneLine } from '../../domain/text/text.js';
import { holderOf } from './branches.js';
import { emptyBase } from './commits.js';
import { changedFiles } from './diffs.js';
import { entriesOf, type Git } from './git.js';

const MOST_NAMED = 5;

export interface Landing {
  target: string;
  base: string;
  commit: string;
}

/** In a repository that has no commit yet, it is the empty base. Null if there is no such branch. */
export async function tipOf(git: Git, branch: string): Promise<string | null> {
  const tip = await git.commitOf(`refs/heads/${branch}`);
  return tip ?? ((await holderOf(git, branch)) ? emptyBase(git) : null);
}

/** Uncommitted edits, and files that git does not track, which the change would overwrite where its target is checked out. */
export async function editsInTheWay(git: Git, { target, base, commit }: Landing): Promise<Problem | null> {
  const dir = await holderOf(git, target);
  if (!dir) return null;
  const checkout = git.with({ dir });
  const [changes, status, tracked] = await Promise.all([
    changedFiles(git, base, commit),
    checkout.run(['--no-optional-locks', 'status', '--porcelain', '-z', '--no-renames', '-uno', '--ignore-submodules']),
    checkout.run(['ls-files', '-z']),
  ]);
  const [edited, known] = [new Set(entriesOf(status).map((line) => line.slice(3))), new Set(entriesOf(tracked))];
  const isStray = (path: string) => {
    try {
      return !known.has(path) && !lstatSync(join(dir, path)).isDirectory();
    } catch {
      return false;
    }
  };
  const paths = changes.flatMap(({ path, after }) => (edited.has(path) || (after && isStray(path)) ? path : []));
  if (paths.length === 0) return null;
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : '';
  return {
    cause: `Landing on ${target} would overwrite your uncommitted work in ${dir}: ${paths.slice(0, MOST_NAMED).join(', ')}${more}.`,
    fix: 'Commit it, stash it or move it away, and merge again.',
  };
}

/** Moves the target from `base` to `commit`, and with it the files of a checkout that has it. Safe to repeat. */
export async function fastForward(git: Git, landing: Landing): Promise<MergeReply> {
  const { target, base, commit } = landing;
  const tip = await tipOf(git, target);
  if (tip && (await git.isAncestor(commit, tip))) return { kind: 'accepted' };
  if (tip !== base) return { kind: 'not-yet', reason: `${target} has moved` };
  const [dir, edits] = [await holderOf(git, target), await editsInTheWay(git, landing)];
  if (edits) return { kind: 'refused', reason: `${edits.cause} ${edits.fix}` };
  // Unlike `update-ref`, a fetch refuses a branch that is being rebased.
  const { ok, stderr } = await (dir
    ? git
        .with({ dir, config: [`branch.${target}.mergeOptions=`, 'hook.post-merge.enabled=false'] })
        .attempt(['merge', '--quiet', '--ff-only', '--no-autostash', '--no-overwrite-ignore', commit])
    : git
        .with({ config: ['protocol.file.allow=always', 'protocol.version=2'] })
        .attempt([
          'fetch',
          '--quiet',
          '--no-tags',
          '--no-write-fetch-head',
          '--no-prune',
          '.',
          `${commit}:refs/heads/${target}`,
        ]));
  if (ok) return { kind: 'accepted' };
  if ((await tipOf(git, target)) !== base) return { kind: 'not-yet', reason: `${target} has moved` };
  return { kind: 'refused', reason: `git would not move ${target}: ${oneLine(stderr, 600)}` };
}
