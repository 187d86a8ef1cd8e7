import { endOfExperiment } from '../../domain/experiment/end.js';
import type { ExperimentRequest } from '../../domain/experiment/lab.js';
import { type ExperimentResult, experimentResultOf } from '../../domain/experiment/view.js';
import type { Signed } from '../../domain/run/request.js';
import type { Ending } from '../../domain/run/result.js';
import { EXPERIMENT_RULES, type ExperimentState } from '../../domain/state/experiment.js';
import { conduct } from '../run/conduct.js';
import { historyIsLong } from '../run/policies.js';
import { openLab } from './baseline.js';
import { confirmGain } from './confirm.js';
import type { ExperimentRun } from './run.js';
import { searchOneWave } from './wave.js';

async function search(run: ExperimentRun): Promise<Ending> {
  let cutShort: Ending | null = null;
  for (;;) {
    const ending = endOfExperiment(run.request, run.work, cutShort ? null : run.exhaustion) ?? cutShort;
    if (ending) return ending;
    if (historyIsLong()) await run.continueAsNew();
    cutShort = await searchOneWave(run);
  }
}

async function optimize(run: ExperimentRun): Promise<Ending> {
  if (!run.state.work) await openLab(run);
  const ending = await search(run);
  await confirmGain(run);
  return ending;
}

export async function ExperimentWorkflow(
  input: Signed<ExperimentRequest>,
  carried?: ExperimentState,
): Promise<ExperimentResult> {
  return experimentResultOf(await conduct(EXPERIMENT_RULES, optimize, input, carried));
}
