import { CancellationScope, condition } from '@temporalio/workflow';
import type { Membership } from '../../domain/run/request.js';
import { type Allotment, allot, type CallKind, type Share } from '../../domain/run/share.js';
import { RunEnded } from './ending.js';
import { activities } from './policies.js';
import type { Run } from './run.js';

/** A batch that has money free answers sooner than this. */
const PROMPT_ANSWER = '5s';
const ASK_AGAIN_MS = 5 * 60_000;

async function awaitAnswer(run: Run, batch: Membership, isSettled: () => boolean): Promise<void> {
  // A batch that is terminated tells nobody, and a later one may have taken its id.
  const watch = new CancellationScope();
  const watchBatch = async () => {
    await activities('wait for a share of the budget').awaitBatch(run.key, batch);
    run.apply({ type: 'batch-gone' });
  };
  watch.run(watchBatch).catch(() => {});
  try {
    while (!(await condition(isSettled, run.withinTime(ASK_AGAIN_MS))) && !run.exhaustion) await run.tellBatch();
  } finally {
    watch.cancel();
  }
}

async function askBatch(run: Run, batch: Membership, call: CallKind): Promise<Allotment | null> {
  const isSettled = () => !run.state.claim || run.state.claim.allotment !== null || run.state.pause !== null;
  run.apply({ type: 'share-claimed', call });
  await run.tellBatch();
  if (!(await condition(isSettled, PROMPT_ANSWER))) {
    await run.waitingFor("a share of its batch's budget", () => awaitAnswer(run, batch, isSettled));
  }
  return run.state.claim?.allotment ?? null;
}

/** What the call may spend. Null where something has come up meanwhile, such as a pause. */
export async function reserve(run: Run, call: CallKind): Promise<Share | null> {
  const { batch, settings } = run.request;
  const allotment =
    batch && !run.state.isOrphan
      ? await askBatch(run, batch, call)
      : allot(call, { spent: run.spentInAll, peaks: run.state.peaks, held: [], rivals: null }, settings);
  if (allotment?.kind !== 'refused') return allotment?.share ?? null;
  run.apply({ type: 'call-refused', reason: allotment.reason });
  throw new RunEnded({ status: 'blocked', reason: allotment.reason });
}

/** Gives back the share of a call that has ended, or that will not be made. */
export function release(run: Run): Promise<void> {
  run.apply({ type: 'share-released' });
  return run.tellBatch();
}
