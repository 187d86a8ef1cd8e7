import { condition } from '@temporalio/workflow';
import { type BatchRequest, endOfBatch, readinessOf } from '../../domain/batch/board.js';
import { type BatchTotals, batchTotalsOf } from '../../domain/batch/view.js';
import { SIGNALS } from '../../domain/run/protocol.js';
import type { Signed } from '../../domain/run/request.js';
import type { Ending } from '../../domain/run/result.js';
import { BATCH_RULES, type BatchState } from '../../domain/state/batch.js';
import { clip, count } from '../../domain/text/text.js';
import { conduct } from '../run/conduct.js';
import { endingOf } from '../run/ending.js';
import { activities, historyIsLong, LONGEST_OPENING, LONGEST_STOP } from '../run/policies.js';
import { Children } from './children.js';
import type { BatchRun } from './run.js';

const STOPPED_WITH_BATCH: Ending = { status: 'aborted', reason: 'stopped by a person', isInterrupted: true };

async function survey(run: BatchRun): Promise<void> {
  const { items, whySkipped } = await activities('list the issues').surveyBatch(run.key);
  run.apply({ type: 'surveyed', items, whySkipped });
  if (items.length > 0) run.log(clip(`${count(items.length, 'issue')}: ${items.map(({ id }) => id).join(', ')}`, 400));
}

/** The order puts prerequisites first, so one pass settles a whole chain of blocked dependants. */
function takeNext(run: BatchRun, children: Children): void {
  for (const item of run.work.pending.filter(({ id }) => !children.opening.has(id))) {
    const readiness = readinessOf(item, run.work, run.request);
    if (readiness.kind === 'blocked') children.decline(item, 'blocked', readiness.reason);
    if (readiness.kind !== 'ready' || !children.hasRoom) continue;
    if (run.exhaustion) children.decline(item, 'blocked', `not started: ${run.exhaustion}`);
    else void children.take(item, readiness.builtOn);
  }
}

async function passOnSignals(run: BatchRun, children: Children): Promise<void> {
  for (const text of run.state.guidance) {
    run.apply({ type: 'guidance-passed-on' });
    await children.tell(SIGNALS.steer, text);
  }
  if (run.state.pause !== null) await children.setPaused(true);
  await run.heedPause();
  if (run.work.childrenArePaused) await children.setPaused(false);
}

async function workThrough(run: BatchRun, children: Children): Promise<Ending> {
  for (const active of run.work.active) children.watch(active);
  for (;;) {
    await passOnSignals(run, children);
    const seen = children.changes;
    if (historyIsLong()) {
      await condition(() => children.opening.size === 0, LONGEST_OPENING);
      await children.close();
      await run.continueAsNew();
    }
    takeNext(run, children);
    if (run.work.pending.length + run.work.active.length === 0) return endOfBatch(run.work);
    const isSignalled = () => run.state.pause !== null || run.state.guidance.length > 0;
    await condition(() => children.changes !== seen || isSignalled() || historyIsLong());
  }
}

/** Gives every issue that has no result yet one. */
async function stopChildren(run: BatchRun, children: Children): Promise<void> {
  await children.close();
  const areStopped = () => !run.work.active.some(({ isChild }) => isChild);
  for (const active of run.work.active) if (active.isChild) children.watch(active);
  await children.tell(SIGNALS.stop, STOPPED_WITH_BATCH);
  if (!areStopped()) await condition(areStopped, LONGEST_STOP);
  for (const { item, isChild } of run.work.active) {
    const reason = isChild ? 'it stops when its host answers' : 'its own run goes on';
    children.decline(item, 'aborted', `the batch stopped following it; ${reason}`);
  }
  for (const item of run.work.pending) children.decline(item, 'aborted', 'not started: the batch was stopped');
}

async function steps(run: BatchRun): Promise<Ending> {
  if (!run.state.work) await survey(run);
  const children = new Children(run);
  const ending = await workThrough(run, children).catch(endingOf);
  await run.uninterrupted(() => stopChildren(run, children));
  return ending;
}

export async function BatchWorkflow(input: Signed<BatchRequest>, carried?: BatchState): Promise<BatchTotals> {
  return batchTotalsOf(await conduct(BATCH_RULES, steps, input, carried));
}
