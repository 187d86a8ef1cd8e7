import picomatch from 'picomatch';
import { agentOf } from '../../adapters/agents/registry.js';
import { commitTree } from '../../adapters/git/commits.js';
import { commitEdits } from '../../adapters/git/overlay.js';
import { snapshotWorktree } from '../../adapters/git/snapshot.js';
import { unlockBranch } from '../../adapters/git/worktree.js';
import type { Snapshot } from '../../domain/loop/candidate.js';
import type { Withheld } from '../../domain/loop/withheld.js';
import type { Attempt } from '../../domain/run/call.js';
import { globMatcher } from '../../domain/text/globs.js';
import { isCopy } from '../../project/copies.js';
import { detectProject } from '../../project/index.js';
import { gitIn, type RunContext, workspaceOf } from '../run/context.js';
import { writeExcludes } from '../workspace/checkouts.js';
import { keptRef } from '../workspace/prepare.js';
import { seatOf } from './call.js';

export interface Committed extends Snapshot {
  /** The first of the paths that differ from the starting commit. Empty when nothing does. */
  changed: string[];
  /** Paths that the agent changed, and that were put back. */
  undone: string[];
  /** Edits to protected files, which were put back and kept aside. */
  withheld: Withheld[];
}

const MOST_PATHS = 20;
const MOST_WITHHELD = 50;

/** Commits what an agent left in the worktree. Repeating it gives the same commit. Unfinished work is kept off the branch. */
export async function commitAgentWork(
  context: RunContext,
  attempt: Attempt,
  work: {
    message: string;
    at: number;
    isProtected(path: string): boolean;
    isKept?(path: string): boolean;
    unfinished?: boolean;
  },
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
  const edits = undone.filter(({ path }) => !isNoise(path));
  const kept = edits.filter(({ path }) => work.isKept?.(path)).slice(0, MOST_WITHHELD);
  const dropped = edits.flatMap((edit) => (kept.includes(edit) ? [] : edit.path));
  const paths = { changed: changed.slice(0, MOST_PATHS), undone: dropped.slice(0, MOST_PATHS) };
  if (changed.length + kept.length === 0) return { commit: attempt.from, tree, ...paths, withheld: [] };
  const details = { message: work.message, by: identity, at: work.at };
  const commit = await commitTree(git, { ...details, tree, parents: [attempt.from] });
  const aside =
    kept.length > 0 &&
    (await commitEdits(
      git,
      commit,
      kept.map(({ path, after }) => ({ path, ...after })),
      { ...details, scratchDir: folder.dir },
    ));
  unlockBranch(folder.work, branch);
  await git.setRefs({
    [keptRef(context, attempt.step)]: aside ? aside.commit : commit,
    ...(work.unfinished ? {} : { [`refs/heads/${branch}`]: commit }),
  });
  const withheld = aside
    ? kept.map(({ path, after }) => ({ path, commit: aside.commit, hash: after?.id ?? null }))
    : [];
  return { commit, tree, ...paths, withheld };
}
