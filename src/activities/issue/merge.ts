// Follows an open change, and merges or lands it.

import { fastForward, type Landing } from '../../adapters/git/fast-forward.js';
import type { Forge } from '../../adapters/platforms/common/forge.js';
import { requestText } from '../../adapters/platforms/common/review-comments.js';
import type { Change, Complaint, MergeReply } from '../../domain/delivery/change.js';
import type { Naming } from '../../domain/delivery/commit-message.js';
import { heardIdOf, requestIdOf } from '../../domain/loop/sequel.js';
import { exclusive } from '../../system/exclusive.js';
import { workspaceOf } from '../run/context.js';
import { mergeOnto } from '../workspace/commits.js';
import { forgeOf, type IssueContext } from './context.js';
import { fetchTarget } from './prepare.js';
import { messageOn } from './squash.js';
import { isIssueWanted } from './tracking.js';

/** Under a watch, a writer's comment on the change is a request. One that an earlier run has had is left out. */
async function commentsOn({ request }: IssueContext, forge: Forge, change: Change): Promise<Complaint[]> {
  const told = request.resume?.carry?.delivery.requests ?? {};
  const comments = (request.batch?.isWatch && (await forge.commentsOn?.(change))) || [];
  return comments
    .filter(({ id }) => !(requestIdOf(id) in told || request.heard?.replies.includes(heardIdOf(id))))
    .map(({ id, text }) => ({ id: requestIdOf(id), text: requestText(null, [text]) }));
}

/** A forge may tell of a conflict that the last push has ended, or while it checks the change against a new tip. */
async function hasConflict(context: IssueContext, forge: Forge, commit: string, target: string): Promise<boolean> {
  const other = await fetchTarget(forge, target);
  return (await mergeOnto(context, { from: commit, other, at: Date.now() })).conflicts.length > 0;
}

export async function inspectChange(
  context: IssueContext,
  change: Change,
  ours: { commit: string; base: string; target: string; isLanding: boolean },
) {
  const { commit, base, target, isLanding } = ours;
  const forge = await forgeOf(context);
  // In this order, an issue that the merge itself has closed is never taken for one that a person closed.
  const issueIsOpen = await isIssueWanted(context);
  const state = await forge.inspect(change, commit, {
    base,
    isLanding,
    ignored: context.request.settings.ignoreChecks,
  });
  if (state.state !== 'open') return { issueIsOpen, state };
  // As with threads, reading the comments can wait for CI.
  const isDue = state.head === commit && (state.checks !== 'pending' || isLanding);
  const comments = isDue ? await commentsOn(context, forge, change) : [];
  const conflicts = state.conflicts && (await hasConflict(context, forge, commit, target));
  return { issueIsOpen, state: { ...state, conflicts, comments } };
}

/** `base` is the target's tip with which the commit has passed its gates, or null where a merge queue takes any. */
export async function mergeChange(
  context: IssueContext,
  change: Change,
  input: { commit: string; base: string | null; target: string; naming: Naming },
): Promise<MergeReply> {
  const forge = await forgeOf(context);
  // Checked at every attempt, since an outage can put a long time between two.
  if (input.base && (await fetchTarget(forge, input.target)) !== input.base) {
    const state = await forge.inspect(change, input.commit, { isLanding: true });
    if (state.state === 'open' && !state.queued) return { kind: 'not-yet', reason: `${input.target} has moved` };
  }
  return forge.merge(change, { ...input, message: await messageOn(context, input.commit, input.naming) });
}

/** Returns a note, if the change was in a merge queue. */
export async function leaveQueue(context: IssueContext, change: Change | null | undefined): Promise<string | null> {
  const wasQueued = change && (await (await forgeOf(context)).withdraw?.(change));
  return wasQueued ? 'The change was taken out of the merge queue.' : null;
}

export async function deleteBranch(context: IssueContext, commit: string): Promise<void> {
  await (await forgeOf(context)).deleteBranch(workspaceOf(context).branch, commit);
}

/** With no forge: moves the local target to the change. */
export function landChange({ repository }: IssueContext, landing: Landing): Promise<MergeReply> {
  return exclusive(`land in ${repository.dir}`, () => fastForward(repository, landing));
}
