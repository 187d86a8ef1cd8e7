// Shares a batch's budget out among its children's calls.
import { type Item, isWatch, runningSpend } from '../../domain/batch/board.js';
import { nextAllotment } from '../../domain/batch/shares.js';
import { SIGNALS } from '../../domain/run/protocol.js';
import type { Grant, Membership } from '../../domain/run/request.js';
import { addSpend } from '../../domain/run/spend.js';
import { spentOfBudget, whyDayIsOver } from '../../domain/state/watch.js';
import type { BatchRun } from './run.js';
import { tellChild } from './tell-child.js';

export function membershipOf({ request, state, view, work }: BatchRun, { id }: Item): Membership {
  const batch = { id: request.id, key: request.key, limitedUntil: state.roster.limitedUntil };
  // Only the watch keeps the day's budget, so that its end does not end a run.
  if (isWatch(request)) return { ...batch, siblingsSpend: { tokens: null, costUsd: null }, isWatch: true };
  const { tokens, costUsd } = addSpend(view, runningSpend(work, id));
  return { ...batch, siblingsSpend: { tokens, costUsd } };
}

/** Tells a child what it has been allotted, what the others have spent, and which agents are rate-limited. */
export function answerClaim(run: BatchRun, id: string): void {
  const active = run.work.active.find((each) => each.run === id);
  if (!active?.claim?.allotment) return;
  const grant: Grant = { ...membershipOf(run, active.item), claim: active.claim };
  void tellChild(active, SIGNALS.share, grant);
}

/**
 * Answers as many claims as the budget allows now. The others wait for a call or a run to end. `opening` is how many
 * issues are about to start.
 */
export function shareOut(run: BatchRun, opening: number): void {
  // A watch refuses no call. What today's budget does not cover waits for tomorrow's.
  const defersCalls = isWatch(run.request);
  while (!(defersCalls && whyDayIsOver(run.state, run.request))) {
    const balance = { spent: spentOfBudget(run.state), peaks: run.state.peaks };
    const next = nextAllotment(run.work, balance, run.request.settings, opening);
    if (!next) return;
    const { to, allotment } = next;
    if (defersCalls && allotment.kind === 'refused') run.apply({ type: 'call-refused', reason: allotment.reason });
    else run.apply({ type: 'share-allotted', run: to.run, allotment });
    answerClaim(run, to.run);
  }
}
