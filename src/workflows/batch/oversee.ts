// What a batch and a watch do alike: start what is ready, pass on signals, and stop their children at the end.
import { condition } from '@temporalio/workflow';
import { isWatch, readinessOf } from '../../domain/batch/board.js';
import { SIGNALS } from '../../domain/run/protocol.js';
import type { Ending } from '../../domain/run/result.js';
import { whyDayIsOver } from '../../domain/state/watch.js';
import { endingOf } from '../run/ending.js';
import { historyIsLong, LONGEST_OPENING, LONGEST_STOP } from '../run/policies.js';
import type { Children } from './children.js';
import type { BatchRun } from './run.js';

const STOPPED_WITH_BATCH: Ending = { status: 'aborted', reason: 'stopped by a person', isInterrupted: true };

/**
 * The order puts prerequisites first, so one pass settles a whole chain of blocked dependants. What a batch gives up
 * on, a watch leaves pending.
 */
function takeNext(run: BatchRun, children: Children): void {
  const { request } = run;
  const spent = isWatch(request) ? whyDayIsOver(run.state, request) : run.exhaustion;
  for (const item of run.work.pending.filter(({ id }) => !children.opening.has(id))) {
    const readiness = readinessOf(item, run.work, request);
    const hasTurn = readiness.kind === 'ready' && children.hasRoom;
    // No later issue may overtake it.
    if (hasTurn && children.isHeldBack(item)) return;
    if (hasTurn && !spent) void children.take(item, readiness.builtOn);
    else if (isWatch(request)) continue;
    else if (readiness.kind === 'blocked') children.decline(item, 'blocked', readiness.reason);
    else if (hasTurn) children.decline(item, 'blocked', `not started: ${spent}`);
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

async function workThrough(run: BatchRun, children: Children, endingNow: () => Ending | null): Promise<Ending> {
  for (const active of run.work.active) children.followAgain(active);
  for (;;) {
    await passOnSignals(run, children);
    const seen = children.changes;
    if (historyIsLong()) {
      await condition(() => children.opening.size === 0, LONGEST_OPENING);
      await children.close();
      await run.continueAsNew();
    }
    takeNext(run, children);
    const ending = endingNow();
    if (ending) return ending;
    const isSignalled = () => run.state.pause !== null || run.state.guidance.length > 0;
    await condition(() => children.changes !== seen || isSignalled() || historyIsLong());
  }
}

/** Stops the children, and gives a result to each issue that has begun and still has none. */
async function stopChildren(run: BatchRun, children: Children): Promise<void> {
  await children.close();
  const areStopped = () => !run.work.active.some(({ isChild }) => isChild);
  for (const active of run.work.active) if (active.isChild) children.followAgain(active);
  await children.tell(SIGNALS.stop, STOPPED_WITH_BATCH);
  if (!areStopped()) await condition(areStopped, LONGEST_STOP);
  for (const { item, isChild } of run.work.active) {
    const reason = isChild ? 'it stops when its host answers' : 'its own run goes on';
    children.decline(item, 'aborted', `the batch stopped following it; ${reason}`);
  }
}

/** Works on the board's issues until it is aborted, or `endingNow`, which is asked after each change, gives an ending. */
export async function oversee(run: BatchRun, children: Children, endingNow: () => Ending | null): Promise<Ending> {
  const ending = await workThrough(run, children, endingNow).catch(endingOf);
  await run.uninterrupted(() => stopChildren(run, children));
  return ending;
}
