import { totalsOf } from '../run/spend.js';
import { type BaseView, firstView } from '../run/view.js';
import type { Gain } from './gain.js';
import type { ExperimentRequest } from './lab.js';
import type { Metric, Units } from './research.js';

export interface ExperimentView extends BaseView {
  kind: 'experiment';
  /** The branch with only the kept commits, and its tip. */
  branch: string | null;
  commit: string | null;
  /** The commit that the kept ones start from. */
  base: string | null;
  /** The commit that the baseline was measured on, where that is known. */
  baselineCommit?: string | null;
  /** The tip of the branch with every attempt. */
  tip: string | null;
  metric: { name: string; baseline: number | null; best: number | null };
  /** From the final measurement. Null until then, and where nothing was kept or it could not be made. */
  gain: Gain | null;
  direction: Metric['direction'];
  /** Those that the evaluator's numbers are in. */
  units?: Units;
  iterations: number;
  kept: number;
  keys: string[];
}

export function firstExperimentView(request: ExperimentRequest): ExperimentView {
  const { name, direction } = request.research.metric;
  const nothing = { branch: null, commit: null, base: null, tip: null, iterations: 0, kept: 0, keys: [] };
  return {
    ...firstView(request),
    kind: 'experiment',
    metric: { name, baseline: null, best: null },
    gain: null,
    direction,
    ...nothing,
  };
}

/** Exactly the fields that `--json` promises. */
export function experimentResultOf(view: ExperimentView) {
  const { run, status, reason, branch, commit, metric, gain, iterations, kept } = view;
  return { run, status, reason, branch, commit, metric, gain, iterations, kept, ...totalsOf(view) };
}

export type ExperimentResult = ReturnType<typeof experimentResultOf>;
