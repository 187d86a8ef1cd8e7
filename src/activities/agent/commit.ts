import picomatch from 'picomatch';
import { agentOf } from '../../adapters/agents/registry.js';
import { commitTree } from '../../adapters/git/commits.js';
import { snapshotWorktree } from '../../adapters/git/snapshot.js';
import { unlockBranch } from '../../adapters/git/worktree.js';
import { globMatcher } from '../../domain/evidence/exam/protected.js';
import type { Snapshot } from '../../domain/loop/candidate.js';
import type { Attempt } from '../../domain/run/call.js';
import { isCopy } from '../../project/copies.js';
import { detectProject } from '../../project/index.js';
import { gitIn, type RunContext, workspaceOf } from '../run/context.js';
import { writeExcludes } from '../workspace/checkouts.js';
import { keptRef } from '../workspace/prepare.js';
import { seatOf } from './call.js';

export interface Committed extends Snapshot {
  /** The first of the paths that differ from the starting commit. Empty when nothing does, and no commit was made. */
  changed: string[];
  /** Protected paths that the agent changed, and that were put back. */
  undone: string[];
}

const MOST_PATHS = 20;

/** Commits what an agent left in the worktree. Repeating it gives the same commit. Unfinished work is kept off the branch. */
export async function commitAgentWork(
  context: RunContext,
  attempt: Attempt,
  work: { message: string; at: number; isProtected(path: string): boolean; unfinished?: boolean },
): Promise<Committed> {
  const { folder, request } = context;
  const { branch, identity, globalExcludes } = workspaceOf(context);
  const git = gitIn(context, folder.work);
  const isLitter = picomatch(agentOf(seatOf(context, attempt.agent).kind).litter, { dot: true });
  const isAllowed = globMatcher(request.settings.allow);
  const isNoise = (path: string) => isCopy(path, request.settings.copy) || (isLitter(path) && !isAllowed(path));
  writeExcludes(context, detectProject(folder.work, context.env), globalExcludes);
  const { tree, changed, undone } = await snapshotWorktree(
    git,
    attempt.from,
    (path) => isNoise(path) || work.isProtected(path),
  );
  const paths = {
    changed: changed.slice(0, MOST_PATHS),
    undone: undone.filter((path) => !isNoise(path)).slice(0, MOST_PATHS),
  };
  if (changed.length === 0) return { commit: attempt.from, tree, ...paths };
  const commit = await commitTree(git, {
    tree,
    parents: [attempt.from],
    message: work.message,
    by: identity,
    at: work.at,
  });
  unlockBranch(folder.work, branch);
  await git.setRefs({
    [keptRef(context, attempt.step)]: commit,
    ...(work.unfinished ? {} : { [`refs/heads/${branch}`]: commit }),
  });
  return { commit, tree, ...paths };
}
