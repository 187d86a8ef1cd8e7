import { endOfExperiment } from '../../domain/experiment/end.js';
import type { ExperimentRequest } from '../../domain/experiment/lab.js';
import { type ExperimentResult, experimentResultOf } from '../../domain/experiment/view.js';
import type { Signed } from '../../domain/run/request.js';
import type { Ending } from '../../domain/run/result.js';
import { EXPERIMENT_RULES, type ExperimentState } from '../../domain/state/experiment.js';
import { conduct } from '../run/conduct.js';
import { endingOf } from '../run/ending.js';
import { historyIsLong } from '../run/policies.js';
import { openLab } from './baseline.js';
import { iterate } from './iterate.js';
import type { ExperimentRun } from './run.js';

async function optimize(run: ExperimentRun): Promise<Ending> {
  if (!run.state.work) await openLab(run);
  for (;;) {
    const ending = endOfExperiment(run.request, run.work, run.exhaustion);
    if (ending) return ending;
    if (historyIsLong()) await run.continueAsNew();
    await iterate(run);
  }
}

async function steps(run: ExperimentRun): Promise<Ending> {
  const ending = await optimize(run).catch(endingOf);
  // A budget that runs out in mid-iteration is the same ordinary end as one that runs out between two.
  const isSpent = ending.status === 'blocked' && run.exhaustion && run.view.commit;
  return isSpent ? { ...ending, status: 'completed' } : ending;
}

export async function ExperimentWorkflow(
  input: Signed<ExperimentRequest>,
  carried?: ExperimentState,
): Promise<ExperimentResult> {
  return experimentResultOf(await conduct(EXPERIMENT_RULES, steps, input, carried));
}
