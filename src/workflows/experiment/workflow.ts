import { continueAsNew } from '@temporalio/workflow';
import { endOfExperiment } from '../../domain/experiment/end.js';
import type { ExperimentRequest, Lab } from '../../domain/experiment/lab.js';
import {
  type ExperimentResult,
  type ExperimentView,
  experimentResultOf,
  firstExperimentView,
} from '../../domain/experiment/view.js';
import type { Signed } from '../../domain/run/request.js';
import type { Ending } from '../../domain/run/result.js';
import { admit } from '../run/admit.js';
import { historyIsLong } from '../run/policies.js';
import { firstState, Run, type RunState } from '../run/run.js';
import { openLab } from './baseline.js';
import { iterate } from './iterate.js';
import { type ExperimentRun, publish } from './lab.js';

interface Continued {
  state: RunState<ExperimentView>;
  lab: Lab;
}

async function optimize(run: ExperimentRun, continued: Continued | null): Promise<Ending | Continued> {
  const lab = continued?.lab ?? (await openLab(run));
  publish(run, lab);
  for (;;) {
    const ending = endOfExperiment(run.request, lab, run.exhaustion);
    if (ending) return ending;
    if (historyIsLong()) return { state: run.state, lab };
    await iterate(run, lab);
  }
}

async function finish(run: ExperimentRun, stop: Ending): Promise<ExperimentResult> {
  // A budget that runs out in mid-iteration is the same ordinary end as one that runs out between two.
  const isSpent = stop.status === 'blocked' && run.exhaustion && run.view.commit;
  const ending: Ending = isSpent ? { ...stop, status: 'completed' } : stop;
  await run.end(ending, 'write the report', (steps) => steps.closeExperiment(run.key, { ...run.view, ...ending }));
  return experimentResultOf(run.view);
}

export async function ExperimentWorkflow(
  input: Signed<ExperimentRequest>,
  carried?: Continued,
): Promise<ExperimentResult> {
  const continued = await admit(input, carried);
  const run = new Run(input.request, continued?.state ?? firstState(firstExperimentView(input.request)));
  const next = await run.abortable(() => optimize(run, continued));
  return 'status' in next ? finish(run, next) : continueAsNew<typeof ExperimentWorkflow>(input, next);
}
