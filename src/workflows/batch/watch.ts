import { condition, sleep } from '@temporalio/workflow';
import type { BatchRequest, Board } from '../../domain/batch/board.js';
import { commentsDue, type IssueComment, NOT_WATCHED } from '../../domain/batch/comments.js';
import { type BatchTotals, type BatchView, batchTotalsOf } from '../../domain/batch/view.js';
import { endingAfter, watchingOf } from '../../domain/batch/watch.js';
import { isHosted, type Signed } from '../../domain/run/request.js';
import type { Ending } from '../../domain/run/result.js';
import type { BatchEvent, BatchState } from '../../domain/state/batch.js';
import { WATCH_RULES, type WatchEvent, waitsOf } from '../../domain/state/watch.js';
import { conduct } from '../run/conduct.js';
import { endingOf } from '../run/ending.js';
import { activities } from '../run/policies.js';
import type { Run } from '../run/run.js';
import { Children } from './children.js';
import { oversee } from './oversee.js';

type WatchRun = Run<BatchRequest, BatchView, Board, BatchEvent | WatchEvent>;

/** A forge limits how fast comments may be written, so the rest wait for the next survey. */
const COMMENTS_AT_ONCE = 20;

/** False in an outage. */
async function writeComment(run: WatchRun, comment: IssueComment): Promise<boolean> {
  const isWritten = await activities(`comment on issue ${comment.id}`).writeComment(run.key, comment);
  if (isWritten) run.apply({ type: 'comment-written', comment });
  return isWritten;
}

/** An issue does not start while its comment is written, or that could replace what its run has said. */
async function updateComments(run: WatchRun, children: Children): Promise<void> {
  for (let written = 0; written < COMMENTS_AT_ONCE; written++) {
    const comment = commentsDue(run.work, waitsOf(run.state, run.request)).find(({ id }) => !children.opening.has(id));
    if (!comment || !(await children.holdingBack(comment.id, () => writeComment(run, comment)))) return;
  }
}

async function sayFarewell(run: WatchRun): Promise<void> {
  for (const id of Object.keys(watchingOf(run.work).shown))
    if (!(await writeComment(run, { id, markdown: NOT_WATCHED }))) return;
}

/** Returns how long the tracker has asked to be left alone. */
async function survey(run: WatchRun, children: Children): Promise<number> {
  const known = [...run.work.active.map(({ item }) => item.id), ...Object.keys(run.work.ended)];
  const found = await activities('list the issues').surveyAgain(run.key, watchingOf(run.work).digest, known);
  run.apply({ type: 'surveyed-again', survey: found });
  children.reconsider();
  if (found.kind === 'failed') return found.afterMs;
  for (const departure of found.departures) {
    const ending = endingAfter(departure, run.work);
    if (ending) await children.stop(departure.id, ending);
  }
  if (isHosted(run.request.source)) await updateComments(run, children);
  return 0;
}

async function keepSurveying(run: WatchRun, children: Children): Promise<never> {
  for (;;) {
    await condition(() => run.state.pause === null);
    await sleep(Math.max(await survey(run, children), run.request.selection.everyMs ?? 0));
  }
}

async function steps(run: WatchRun): Promise<Ending> {
  if (!run.state.work) run.apply({ type: 'surveyed', items: [], whySkipped: [] });
  const children = new Children(run);
  // A survey reports the tracker's troubles and goes on. It ends the watch only when the project itself is gone.
  let fatal: Ending | null = null;
  keepSurveying(run, children).catch((error) => {
    fatal = endingOf(error);
    children.reconsider();
  });
  let published = '';
  const ending = await oversee(run, children, () => {
    const view = JSON.stringify(run.view);
    if (view !== published) run.record(null);
    published = view;
    return fatal;
  });
  await run.withForge(() => sayFarewell(run)).catch(() => {});
  return ending;
}

/** A batch that surveys its tracker again and again, until it is aborted. */
export async function WatchWorkflow(input: Signed<BatchRequest>, carried?: BatchState): Promise<BatchTotals> {
  return batchTotalsOf(await conduct(WATCH_RULES, steps, input, carried));
}
