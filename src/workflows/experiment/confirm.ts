// The final measurement, and the part of the budget that is kept for it.
import { describeGain } from '../../domain/experiment/gain.js';
import { heldBackFor } from '../../domain/experiment/hold-back.js';
import { ratingOf } from '../../domain/experiment/rating.js';
import { NOTHING } from '../../domain/run/budget.js';
import { asEnding } from '../run/ending.js';
import type { ExperimentRun } from './run.js';
import { scaleOf } from './weigh.js';

/** Keeps the search from spending what the final measurement and so many audits need. */
export function holdBack(run: ExperimentRun, audits: number): void {
  const measurements = scaleOf(run).runsToConfirm(run, run.work);
  const stillToPay = { measurements, each: run.work.measurementCost, audits };
  run.apply({ type: 'held-back', amounts: heldBackFor(stillToPay, run.state.peaks, run.request.settings.budget) });
}

/** The readings that got a change kept flatter it, so the reported gain comes from new ones. */
export async function confirmGain(run: ExperimentRun): Promise<void> {
  const { gain, baselineCommit, tip, keptSinceBaseline } = run.work;
  if (gain || keptSinceBaseline === 0) return;
  run.apply({ type: 'held-back', amounts: NOTHING });
  const best = { commit: tip, rating: ratingOf(run.work) };
  const measured = baselineCommit
    ? await scaleOf(run)
        .confirm(run, baselineCommit, best)
        .catch((error) => ({ why: asEnding(error).reason }))
    : { why: 'the commit of its baseline is not known' };
  if ('why' in measured) return run.note(`The gain is not confirmed by a final measurement: ${measured.why}.`);
  run.apply({ type: 'gain-measured', gain: measured });
  run.log(`Final measurement: ${describeGain(measured, run.request.research.metric.name)}`);
}
