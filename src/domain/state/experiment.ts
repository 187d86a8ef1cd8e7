import { type ExperimentRequest, experimentBranches, type Lab, learn } from '../experiment/lab.js';
import type { Metric, Row } from '../experiment/research.js';
import type { Standing } from '../experiment/standing.js';
import { type ExperimentView, firstExperimentView } from '../experiment/view.js';
import { applyToRun, type Rules, type RunEvent, type RunState, withView, workOf } from './run.js';

export type ExperimentState = RunState<ExperimentView, Lab>;

export interface Iterated {
  type: 'iterated';
  row: Row;
  /** The commit that was tried. */
  trial: string;
  tips: Pick<Lab, 'tip' | 'bestCommit' | 'tree'>;
  /** That of the new best, if it was kept. */
  standing: Standing | null;
}

export type ExperimentEvent = { type: 'lab-opened'; lab: Lab } | Iterated | { type: 'handed-off'; why: string };

export function withLab(state: ExperimentState, lab: Lab, { research, settings }: ExperimentRequest): ExperimentState {
  const { base, tip, kept, keys } = lab;
  return withView(
    { ...state, work: lab },
    {
      ...{ base, tip, kept, keys },
      branch: experimentBranches({ research, settings }).best,
      commit: lab.bestCommit,
      iterations: lab.iteration,
      metric: { name: research.metric.name, baseline: lab.baseline, best: lab.best.mean },
    },
  );
}

function afterIteration(before: Lab, metric: Metric, { row, trial, tips, standing }: Iterated): Lab {
  const lastChange = { from: before.tip, to: trial };
  return { ...before, ...tips, ...learn(before, metric, row), ...standing, iteration: row.iteration, lastChange };
}

function applyToExperiment(
  state: ExperimentState,
  event: RunEvent | ExperimentEvent,
  request: ExperimentRequest,
): ExperimentState {
  switch (event.type) {
    case 'lab-opened':
      return withLab(state, event.lab, request);
    case 'iterated':
      return withLab(state, afterIteration(workOf(state), request.research.metric, event), request);
    case 'handed-off':
      return withLab({ ...state, pause: event.why }, { ...workOf(state), crashes: 0 }, request);
    default:
      return applyToRun(state, event, request);
  }
}

export const EXPERIMENT_RULES: Rules<ExperimentRequest, ExperimentView, Lab, ExperimentEvent> = {
  firstView: firstExperimentView,
  apply: applyToExperiment,
  checkpoint: ({ work }) => ({ lab: work }),
};
