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

async function writeComments(run: WatchRun, due: IssueComment[]): Promise<void> {
  if (due.length === 0 || !isHosted(run.request.source)) return;
  const count = await activities('comment on the issues').writeComments(run.key, due);
  // A run that has started meanwhile has the comment now.
  const comments = due.slice(0, count).filter(({ id }) => !run.work.active.some(({ item }) => item.id === id));
  run.apply({ type: 'comments-written', comments });
}

/** Gives how long the tracker has asked to be left alone. */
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
  const waits = waitsOf(run.state, run.request);
  const due = commentsDue(run.work, waits).filter(({ id }) => !children.opening.has(id));
  await writeComments(run, due);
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
  const farewells = Object.keys(watchingOf(run.work).shown).map((id) => ({ id, markdown: NOT_WATCHED }));
  await run.withForge(() => writeComments(run, farewells)).catch(() => {});
  return ending;
}

/** A batch that surveys its tracker again and again, until it is aborted. */
export async function WatchWorkflow(input: Signed<BatchRequest>, carried?: BatchState): Promise<BatchTotals> {
  return batchTotalsOf(await conduct(WATCH_RULES, steps, input, carried));
}
