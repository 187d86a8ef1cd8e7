import type { Gain } from '../experiment/gain.js';
import { type ExperimentRequest, experimentBranches, type Lab, learn } from '../experiment/lab.js';
import type { Rating } from '../experiment/rating.js';
import type { Metric, Row } from '../experiment/research.js';
import type { Proposal } from '../experiment/trial.js';
import { type ExperimentView, firstExperimentView } from '../experiment/view.js';
import { type RunState, withView, workOf } from './run.js';
import { applyToRun, type Rules, type RunEvent } from './run-events.js';

export type ExperimentState = RunState<ExperimentView, Lab>;

export interface Iterated {
  type: 'iterated';
  row: Row;
  /** The audit has refused it. */
  isCheat: boolean;
  /** What was tried, as a range of commits. */
  change: { from: string; to: string };
  /** The proposals that are left. */
  pending: Proposal[];
  tips: Pick<Lab, 'tip' | 'bestCommit' | 'tree'>;
  /** That of the new best, if it was kept. */
  rating: Rating | null;
}

export type ExperimentEvent =
  | { type: 'lab-opened'; lab: Lab }
  | { type: 'proposals-changed'; pending: Proposal[] }
  | { type: 'best-read-again'; learned: Partial<Pick<Rating, 'best' | 'holdout' | 'rubric'>> }
  | { type: 'quickest-wave-seen'; ms: number }
  | Iterated
  | { type: 'handed-off'; why: string }
  | { type: 'gain-measured'; gain: Gain };

export function withLab(state: ExperimentState, lab: Lab, { research, settings }: ExperimentRequest): ExperimentState {
  const { base, tip, kept, keys, gain, baselineCommit } = lab;
  return withView(
    { ...state, work: lab },
    {
      ...{ base, tip, kept, keys, gain, baselineCommit },
      branch: experimentBranches({ research, settings }).best,
      commit: lab.bestCommit,
      iterations: lab.iteration,
      units: lab.units?.evaluator,
      metric: {
        name: research.metric.name,
        baseline: gain?.baseline ?? lab.baseline,
        best: gain?.best ?? lab.best.mean,
      },
    },
  );
}

function afterIteration(before: Lab, metric: Metric, { row, isCheat, change, pending, tips, rating }: Iterated): Lab {
  const kept = rating && { ...rating, gain: null };
  return {
    ...before,
    ...tips,
    ...learn(before, metric, row, isCheat),
    ...kept,
    iteration: row.iteration,
    lastChange: change,
    pending,
  };
}

function applyToExperiment(
  state: ExperimentState,
  event: RunEvent | ExperimentEvent,
  request: ExperimentRequest,
): ExperimentState {
  switch (event.type) {
    case 'lab-opened':
      return withLab(state, event.lab, request);
    case 'proposals-changed':
      return withLab(state, { ...workOf(state), pending: event.pending }, request);
    case 'best-read-again':
      return withLab(state, { ...workOf(state), ...event.learned }, request);
    case 'quickest-wave-seen':
      return withLab(state, { ...workOf(state), quickestWaveMs: event.ms }, request);
    case 'step-named': {
      // A run that was carried over may take other readings than before, and still come to the repair that it has paid for.
      const next = state.begun.findIndex(({ kind }) => kind === 'call');
      return { ...applyToRun(state, event, request), begun: next < 0 ? [] : state.begun.slice(next) };
    }
    case 'call-begun':
      return { ...applyToRun(state, event, request), begun: [] };
    case 'gain-measured':
      return withLab(state, { ...workOf(state), gain: event.gain }, request);
    case 'iterated':
      return withLab({ ...state, begun: [] }, afterIteration(workOf(state), request.research.metric, event), request);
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
