import { condition, continueAsNew, defineSignal, setHandler } from '@temporalio/workflow';
import { type BatchRequest, type Board, endOfBatch, readinessOf } from '../../domain/batch/board.js';
import {
  type BatchTotals,
  type BatchView,
  batchTotalsOf,
  describeSkipped,
  firstBatchView,
} from '../../domain/batch/view.js';
import { SIGNALS } from '../../domain/run/protocol.js';
import type { Membership, Signed } from '../../domain/run/request.js';
import type { Ending } from '../../domain/run/result.js';
import { clip, count } from '../../domain/text/text.js';
import { admit } from '../run/admit.js';
import { activities, historyIsLong, LONGEST_OPENING, LONGEST_STOP } from '../run/policies.js';
import { firstState, Run, type RunState } from '../run/run.js';
import { Children } from './children.js';
import type { BatchRun } from './hosts.js';

interface Continued {
  state: RunState<BatchView>;
  board: Board;
}

async function survey(run: BatchRun, board: Board): Promise<void> {
  const { items, skipped } = await activities('list the issues').surveyBatch(run.key);
  board.pending = items;
  run.update({ total: items.length });
  if (skipped.length > 0) run.remark(clip(describeSkipped(skipped), 2000));
  if (items.length > 0) run.say(clip(`${count(items.length, 'issue')}: ${items.map(({ id }) => id).join(', ')}`, 400));
}

function hearChildren(run: BatchRun, board: Board, children: Children): void {
  setHandler(defineSignal<[string, Membership]>(SIGNALS.spent), (id, news) => {
    const active = board.active.find((each) => each.run === id);
    if (news?.key !== run.key) return;
    if (active) active.spend = news.others;
    run.holdBack(news.limitedUntil);
    children.share();
  });
}

/** The order puts prerequisites first, so one pass settles a whole chain of blocked dependants. */
function takeNext(run: BatchRun, board: Board, children: Children): void {
  for (const item of board.pending.filter(({ id }) => !children.opening.has(id))) {
    const readiness = readinessOf(item, board, run.request);
    if (readiness.kind === 'blocked') children.decline(item, 'blocked', readiness.reason);
    if (readiness.kind !== 'ready' || children.busy >= run.request.settings.concurrency) continue;
    if (run.exhaustion) children.decline(item, 'blocked', `not started: ${run.exhaustion}`);
    else void children.take(item, readiness.builtOn);
  }
}

async function passOnSignals(run: BatchRun, children: Children): Promise<void> {
  for (const text of run.state.guidance.splice(0)) await children.tell(SIGNALS.steer, text);
  if (!run.state.paused) return;
  await children.setPaused(true);
  await run.checkpoint();
  await children.setPaused(false);
}

async function workThrough(run: BatchRun, board: Board, children: Children): Promise<Ending | Continued> {
  for (const active of board.active) children.watch(active);
  for (;;) {
    await passOnSignals(run, children);
    const seen = children.changes;
    if (historyIsLong()) {
      await condition(() => children.opening.size === 0, LONGEST_OPENING);
      await children.close();
      return { state: run.state, board };
    }
    takeNext(run, board, children);
    if (board.pending.length + board.active.length === 0) return endOfBatch(board);
    await condition(
      () => children.changes !== seen || run.state.paused || run.state.guidance.length > 0 || historyIsLong(),
    );
  }
}

function finish(run: BatchRun, board: Board, children: Children, ending: Ending): Promise<BatchTotals> {
  return run.uninterrupted(async () => {
    await children.close();
    const areStopped = () => !board.active.some(({ isChild }) => isChild);
    for (const active of board.active) if (active.isChild) children.watch(active);
    await children.tell(SIGNALS.abort);
    if (!areStopped()) await condition(areStopped, LONGEST_STOP);
    for (const { item, isChild } of board.active) {
      const reason = isChild ? 'it stops when its host answers' : 'its own run goes on';
      children.decline(item, 'aborted', `the batch stopped following it; ${reason}`);
    }
    for (const item of board.pending) children.decline(item, 'aborted', 'not started: the batch was stopped');
    await run.end(ending, 'close the batch', (steps) => steps.closeBatch(run.key));
    return batchTotalsOf(run.view);
  });
}

export async function BatchWorkflow(input: Signed<BatchRequest>, carried?: Continued): Promise<BatchTotals> {
  const continued = await admit(input, carried);
  const run = new Run(input.request, continued?.state ?? firstState(firstBatchView(input.request)));
  const board = continued?.board ?? { pending: [], active: [], ended: {} };
  const children = new Children(input, run, board);
  hearChildren(run, board, children);
  const next = await run.abortable(async () => {
    if (!continued) await survey(run, board);
    return workThrough(run, board, children);
  });
  return 'status' in next ? finish(run, board, children, next) : continueAsNew<typeof BatchWorkflow>(input, next);
}
