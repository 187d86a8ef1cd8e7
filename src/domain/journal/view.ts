import { type BatchView, batchResultOf, batchTotalsOf } from '../batch/view.js';
import { type ExperimentView, experimentResultOf } from '../experiment/view.js';
import { type IssueView, resultOf } from '../loop/view.js';
import { type PrdView, prdResultOf } from '../prd/run.js';
import type { EndStatus, News } from '../run/result.js';

export type View = IssueView | ExperimentView | BatchView | PrdView;
export type EndedView = View & { status: EndStatus };

function singleResultOf(view: Exclude<View, BatchView>) {
  if (view.kind === 'prd') return prdResultOf(view);
  return view.kind === 'issue' ? resultOf(view) : experimentResultOf(view);
}

/** What `--json` prints for any kind of run. */
export function jsonOf(view: View): object {
  if (view.kind === 'issue' && view.changeState) return { ...resultOf(view), changeState: view.changeState };
  return view.kind === 'batch' ? batchResultOf(view) : singleResultOf(view);
}

/** What the webhook is told of a run's end. A batch's results are not in its view, so it gives its totals. */
export function newsOf(view: View): News {
  return view.kind === 'batch' ? batchTotalsOf(view) : singleResultOf(view);
}
