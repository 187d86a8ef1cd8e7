import { type BatchRequest, endOfBatch } from '../../domain/batch/board.js';
import { type BatchTotals, batchTotalsOf } from '../../domain/batch/view.js';
import type { Signed } from '../../domain/run/request.js';
import type { Ending } from '../../domain/run/result.js';
import { BATCH_RULES, type BatchState } from '../../domain/state/batch.js';
import { clip, count } from '../../domain/text/text.js';
import { conduct } from '../run/conduct.js';
import { activities } from '../run/policies.js';
import { Children } from './children.js';
import { oversee } from './oversee.js';
import type { BatchRun } from './run.js';

async function survey(run: BatchRun): Promise<void> {
  const { items, whySkipped } = await activities('list the issues').surveyBatch(run.key);
  run.apply({ type: 'surveyed', items, whySkipped });
  if (items.length > 0) run.log(clip(`${count(items.length, 'issue')}: ${items.map(({ id }) => id).join(', ')}`, 400));
}

async function steps(run: BatchRun): Promise<Ending> {
  if (!run.state.work) await survey(run);
  const children = new Children(run);
  const isDone = () => run.work.pending.length + run.work.active.length === 0;
  const ending = await oversee(run, children, () => (isDone() ? endOfBatch(run.work) : null));
  for (const item of run.work.pending) children.decline(item, 'aborted', 'not started: the batch was stopped');
  return ending;
}

export async function BatchWorkflow(input: Signed<BatchRequest>, carried?: BatchState): Promise<BatchTotals> {
  return batchTotalsOf(await conduct(BATCH_RULES, steps, input, carried));
}
