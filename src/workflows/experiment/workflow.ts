import { continueAsNew } from '@temporalio/workflow';
import type { ExperimentRequest, Lab } from '../../domain/experiment/lab.js';
import {
  type ExperimentResult,
  type ExperimentView,
  experimentResultOf,
  firstExperimentView,
} from '../../domain/experiment/view.js';
import type { Signed } from '../../domain/request.js';
import { admit } from '../admit.js';
import { causeOf, type Ending } from '../ending.js';
import { activities, historyIsLong } from '../policies.js';
import { firstState, Run, type RunState } from '../run.js';
import { openLab } from './baseline.js';
import { iterate, lastIterationOf } from './iterate.js';
import { type ExperimentRun, publish } from './lab.js';

interface Continued {
  state: RunState<ExperimentView>;
  lab: Lab;
}

/** With no cap and no budget, this is what ends a search that has run dry. */
const MOST_MISSES = 50;

function endOf(run: ExperimentRun, lab: Lab): Ending | null {
  const { research, settings, resume } = run.request;
  if (lab.targetMet) return { status: 'completed', reason: 'the target is met' };
  if (lab.iteration >= lastIterationOf(run))
    return { status: 'completed', reason: `the cap of ${research.maxIterations} iterations is reached` };
  if (run.exhaustion) return { status: 'completed', reason: run.exhaustion };
  const isUnbounded =
    research.maxIterations === null && Object.values(settings.budget).every((limit) => limit === null);
  const misses = Math.min(lab.misses, lab.iteration - (resume?.lab?.iteration ?? 0));
  return isUnbounded && misses >= MOST_MISSES
    ? { status: 'blocked', reason: `nothing was kept in ${misses} iterations` }
    : null;
}

async function optimize(run: ExperimentRun, continued: Continued | null): Promise<Ending | Continued> {
  const lab = continued?.lab ?? (await openLab(run));
  publish(run, lab);
  for (;;) {
    const ending = endOf(run, lab);
    if (ending) return ending;
    if (historyIsLong()) return { state: run.state, lab };
    await iterate(run, lab);
  }
}

function finish(run: ExperimentRun, ending: Ending): Promise<ExperimentResult> {
  // A budget that runs out in mid-iteration is the same ordinary end as one that runs out between two.
  const status = ending.status === 'blocked' && run.exhaustion && run.view.commit ? 'completed' : ending.status;
  return run.uninterrupted(async () => {
    await run.announce({ ...experimentResultOf(run.view), ...ending, status });
    await activities('write the report')
      .closeExperiment(run.key, { ...run.view, ...ending, status })
      .catch((error) => run.remark(`Could not write the report: ${causeOf(error)}`));
    run.end({ ...ending, status });
    return experimentResultOf(run.view);
  });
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
