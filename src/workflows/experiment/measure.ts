import type { Measured } from '../../activities/types.js';
import { brokenLimit } from '../../domain/experiment/limits.js';
import type { Units } from '../../domain/experiment/research.js';
import { usableReading } from '../../domain/experiment/usable-reading.js';
import { activities } from '../run/policies.js';
import type { ExperimentRun } from './run.js';

/** What to run, and on which commit. */
export interface Measurement {
  /** Starts the step's label, as in "iteration 2". */
  stage: string;
  commit: string;
  which: 'evaluator' | 'holdout';
  /** The baseline's, to which the reading is converted. Absent for the very first reading. */
  units?: Units;
}

/**
 * One run of the evaluator or the holdout, as a reading that can be compared with the baseline's. Only the first of a
 * series is announced.
 */
export async function measure(run: ExperimentRun, measurement: Measurement, announce = true): Promise<Measured> {
  await run.heedPause();
  // Measuring costs no money, so it may finish after that is spent, but it does cost time.
  if (run.isOutOfTime) run.requireBudget();
  const { stage, commit, which, units } = measurement;
  const label = `${stage} · ${which}`;
  const step = announce ? run.beginJob(label, { commit }) : run.nextStep(label, commit);
  const measured = await activities(label).evaluate(run.key, { step, commit }, which);
  if (measured.kind !== 'reading') return measured;

  const { metric, minDelta } = run.request.research;
  const lab = run.state.work;
  const isOpen = which === 'evaluator';
  const limits = isOpen ? run.request.research.limits : [];
  const baseline = isOpen ? { value: lab?.baseline, passes: lab?.baselinePasses } : { value: lab?.holdout?.mean };
  const habits = commit === lab?.baselineCommit ? undefined : lab?.habits?.[which];
  const usable = usableReading({ metric, minDelta, limits }, measured.reading, { ...baseline, units, habits });
  if (usable.kind === 'crash') return { ...usable, output: '', isAboutFigures: true };
  // Getting within the limit may be part of the task, so the run goes on.
  const broken = !lab && announce && brokenLimit(limits, [usable.reading]);
  if (broken) run.note(`On the baseline, ${broken}. Only a gain that is within the limit will be kept.`);
  return usable;
}
