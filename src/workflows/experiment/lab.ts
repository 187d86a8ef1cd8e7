import { upsertMemo } from '@temporalio/workflow';
import { type ExperimentRequest, experimentBranches, type Lab } from '../../domain/experiment/lab.js';
import type { Scored } from '../../domain/experiment/rubric-score.js';
import type { ExperimentView } from '../../domain/experiment/view.js';
import type { Run } from '../run.js';

export type ExperimentRun = Run<ExperimentRequest, ExperimentView>;

/** Puts the lab in history, where `status`, `-c` and the sweep find it even after a Terminate. */
export function publish(run: ExperimentRun, lab: Lab): void {
  const { tag, metric } = run.request.research;
  const { tip, kept, keys } = lab;
  run.update({
    branch: experimentBranches(tag).best,
    commit: lab.bestCommit,
    base: lab.base,
    tip,
    iterations: lab.iteration,
    kept,
    keys,
  });
  run.update({ metric: { name: metric.name, baseline: lab.baseline, best: lab.best.mean } });
  upsertMemo({ lab });
}

export function feedbackOf({ verdict, feedback = [] }: Scored): string[] {
  return verdict ? [`The verdict on it is ${verdict}.`, ...feedback] : [];
}

/** With a rubric the last agent judges, and never writes: one judge keeps scores comparable. */
export function seatsOf({ request }: ExperimentRun) {
  const names = request.settings.agents.map(({ name }) => name);
  const judge = request.research.scorer.kind === 'rubric' ? (names.at(-1) ?? null) : null;
  return { judge, authors: names.length > 1 ? names.filter((name) => name !== judge) : names };
}
