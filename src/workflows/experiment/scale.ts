import type { Gain } from '../../domain/experiment/gain.js';
import type { Rating, Version } from '../../domain/experiment/rating.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import type { ExperimentRun } from './run.js';

/** A change, as the commit that holds it on top of the version that it is weighed against. */
export interface Challenger {
  iteration: number;
  commit: string;
  /** Who wrote it, and so may not judge it. */
  author: string;
  /** Lines added less lines removed. */
  netLines: number;
}

/** `why` and `notes` go into the log and the next prompts, so they hold nothing of what is held out. */
interface Scored {
  why: string;
  metric: number | null;
  notes: string[];
}

export type Winning = Scored & { status: 'keep'; rating: Rating };
export type Weighed = Winning | (Scored & { status: 'discard' | 'crash'; breakage?: Breakage });

/** A way of scoring versions: by an evaluator, or by a rubric. */
export interface Scale {
  /** Measures the baseline, in the `units` of the run that this one goes on from. `runs` is how many measurements that took. */
  calibrate(
    run: ExperimentRun,
    commit: string,
    units: Rating['units'],
  ): Promise<{ rating: Rating; notes: string[]; runs: number } | Breakage>;
  /** For a version that an earlier run has measured, since the target may have changed. */
  meetsTarget(run: ExperimentRun, rating: Rating): boolean;
  /** By what the agents can see. */
  weigh(run: ExperimentRun, challenger: Challenger, best: Version): Promise<Weighed>;
  /** By what is held out, for a change that has won so far. */
  weighUnseen(run: ExperimentRun, challenger: Challenger, best: Version, won: Winning): Promise<Weighed>;
  /** The final measurement, from fresh readings of both versions. */
  confirm(run: ExperimentRun, baseline: string, best: Version): Promise<Gain | Breakage>;
  /** How many measurements `confirm` is likely to take, of both versions together. */
  runsToConfirm(run: ExperimentRun, best: Rating): number;
}

export const discard = (why: string, measured?: Pick<Scored, 'metric' | 'notes'>): Weighed => ({
  status: 'discard',
  why,
  metric: measured?.metric ?? null,
  notes: measured?.notes ?? [],
});

export const crash = (breakage: Breakage): Weighed => ({ ...discard(breakage.why), status: 'crash', breakage });

export function stageOf(iteration: number): string {
  return iteration === 0 ? 'baseline' : `iteration ${iteration}`;
}
