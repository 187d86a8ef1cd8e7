import { upsertMemo } from '@temporalio/workflow';
import { type ExperimentRequest, experimentBranches, type Lab } from '../../domain/experiment/lab.js';
import type { ExperimentView } from '../../domain/experiment/view.js';
import type { Run } from '../run/run.js';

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
