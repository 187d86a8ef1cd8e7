import { CancellationScope, condition } from '@temporalio/workflow';
import type { Membership } from '../../domain/run/request.js';
import { type Allotment, allot, type CallKind, type Share } from '../../domain/run/share.js';
import { addSpend } from '../../domain/run/spend.js';
import { spentInAll } from '../../domain/state/run.js';
import { RunEnded } from './ending.js';
import { ASK_BATCH_AGAIN_MS, activities, PROMPT_BATCH_ANSWER } from './policies.js';
import type { Run } from './run.js';

async function awaitAnswer(run: Run, batch: Membership, isSettled: () => boolean): Promise<void> {
  // A batch that is terminated tells nobody, and a later one may have taken its id.
  const awaitingEnd = new CancellationScope();
  const noticeEndOfBatch = async () => {
    await activities('wait for a share of the budget').awaitBatch(run.key, batch);
    run.apply({ type: 'batch-gone' });
  };
  // Under a watch the answer may come only tomorrow, so the run's own clock stands still.
  const isAnsweredInTime = async () => {
    const since = Date.now();
    const isAnswered = await condition(
      isSettled,
      batch.isWatch ? ASK_BATCH_AGAIN_MS : run.withinTime(ASK_BATCH_AGAIN_MS),
    );
    if (batch.isWatch) run.apply({ type: 'clock-stood-still', ms: Date.now() - since });
    return isAnswered;
  };
  awaitingEnd.run(noticeEndOfBatch).catch(() => {});
  try {
    do await run.tellBatch();
    while (!(await isAnsweredInTime()) && !run.exhaustion);
  } finally {
    awaitingEnd.cancel();
  }
}

async function askBatch(run: Run, batch: Membership, call: CallKind): Promise<Allotment | null> {
  const isSettled = () => !run.state.claim || run.state.claim.allotment !== null || run.state.pause !== null;
  run.apply({ type: 'share-claimed', call });
  await run.tellBatch();
  if (!(await condition(isSettled, PROMPT_BATCH_ANSWER))) {
    const share = batch.isWatch ? "a share of its watch's budget for the day" : "a share of its batch's budget";
    await run.waitingFor(run.state.aside ? `a free slot, and ${share}` : share, () =>
      awaitAnswer(run, batch, isSettled),
    );
  }
  return run.state.claim?.allotment ?? null;
}

/** Waits until the run's other calls leave enough. */
async function takeShare(run: Run, call: CallKind, lanes: number): Promise<Allotment | null> {
  const offer = () => {
    const { peaks, held, heldBack } = run.state;
    const rivals = lanes > 1 ? Math.max(0, lanes - held.length - 1) : null;
    return allot(call, { spent: addSpend(spentInAll(run.state), heldBack), peaks, held, rivals }, run.request.settings);
  };
  while (!run.exhaustion) {
    const allotment = offer();
    if (allotment?.kind === 'share') run.apply({ type: 'share-taken', share: allotment.share });
    if (allotment) return allotment;
    const { held } = run.state;
    await condition(() => run.state.held !== held);
  }
  return null;
}

/** What the call may spend, as one of so many `lanes`. Null where something has come up meanwhile, such as a pause. */
export async function reserve(run: Run, call: CallKind, lanes = 1): Promise<Share | null> {
  const { batch } = run.request;
  const allotment = await (batch && !run.state.isOrphan ? askBatch(run, batch, call) : takeShare(run, call, lanes));
  if (allotment?.kind !== 'refused') return allotment?.share ?? null;
  run.apply({ type: 'call-refused', reason: allotment.reason });
  throw new RunEnded({ status: 'blocked', reason: allotment.reason });
}

/** Gives back the share of a call that has ended, or that will not be made. */
export function releaseShare(run: Run, share: Share | null): Promise<void> {
  run.apply({ type: 'share-released', share });
  return run.tellBatch();
}
