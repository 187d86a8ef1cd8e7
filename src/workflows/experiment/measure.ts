import type { Measured } from '../../activities/types.js';
import type { Units } from '../../domain/experiment/research.js';
import { activities } from '../run/policies.js';
import type { ExperimentRun } from './run.js';

export interface Subject {
  /** Starts the step's label, as in "iteration 2". */
  stage: string;
  commit: string;
  which: 'evaluator' | 'holdout';
  /** The baseline's, to which the reading is converted. Absent for the very first reading. */
  units?: Units;
}

/** One run of the evaluator or the holdout. Only the first of a series is announced. */
export async function measure(run: ExperimentRun, subject: Subject, announce = true): Promise<Measured> {
  await run.heedPause();
  // Measuring costs no money, so it may finish after that is spent, but it does cost time.
  if (run.isOutOfTime) run.requireBudget();
  const { stage, commit, which } = subject;
  const label = `${stage} · ${which}`;
  const step = announce ? run.beginJob(label, { commit }) : run.nextStep(label, commit);
  return activities(label).evaluate(run.key, { step, commit }, which);
}
