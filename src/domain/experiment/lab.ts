import type { Gates } from '../evidence/gate.js';
import type { Amounts } from '../run/budget.js';
import { branchOf, type RunRequest } from '../run/request.js';
import { clip } from '../text/text.js';
import type { Gain } from './gain.js';
import { gainOver } from './keep.js';
import type { Rating } from './rating.js';
import type { Metric, Research, Row } from './research.js';
import type { Proposal } from './trial.js';

/** The state of the experiment loop. It is bounded, and outlives the run for `-c`. */
export interface Lab extends Rating {
  /** The commit that the kept ones start from. */
  base: string;
  /** The user's HEAD when the evaluator's files were last taken from it. */
  head: string;
  /** Changes when the way of scoring does. */
  fingerprint: string;
  /** The tip of the branch with every attempt. Between iterations its tree is the best one. */
  tip: string;
  /** The tip of the branch with only the kept commits. */
  bestCommit: string;
  tree: string;
  /** The commands that must pass before a keep, by name. */
  guards: Gates;
  /** How many measurements the noise was first judged by. */
  baselineRuns: number;
  baseline: number;
  /** The commit that `baseline` was measured on. Null where that is not known. */
  baselineCommit: string | null;
  keptSinceBaseline: number;
  /** What one measurement takes, going by the baseline's. */
  measurementCost: Amounts;
  /** From the final measurement, until the next keep. */
  gain: Gain | null;
  /** The changes that are paid for and not yet judged. */
  pending: Proposal[];
  /** The least time that a wave's agents have taken in this run. */
  quickestWaveMs?: number;
  iteration: number;
  kept: number;
  /** Iterations since the last keep. */
  misses: number;
  /** Crashes in a row. */
  crashes: number;
  /** How often misses have moved the agents on to the next of `STRATEGIES`. */
  strategy: number;
  recent: Lesson[];
  nearMisses: Lesson[];
  /** The last attempt, as a range of commits. */
  lastChange: { from: string; to: string } | null;
  /** This run and those that it goes on from, whose rows the report covers. */
  keys: string[];
}

/** A row as agents see it. Its notes never hold a holdout's figures. */
export type Lesson = Pick<Row, 'iteration' | 'metric' | 'status' | 'description' | 'notes'>;

export interface ExperimentRequest extends RunRequest {
  research: Research;
  resume: { lab: Lab | null } | null;
}

export const isExperiment = (request: RunRequest): request is ExperimentRequest => 'research' in request;

const RECENT = 12;
const NEAR_MISSES = 3;
const MISSES_PER_STRATEGY = 3;
export const CRASHES_BEFORE_HANDOFF = 5;

const STRATEGIES = [
  'Tune parameters: adjust a constant or setting where the evidence points.',
  'Swap a component: replace one algorithm, structure or section with another.',
  'Simplify: remove something, and see whether it was needed.',
  'Combine near misses: put together changes that almost worked.',
  'Rethink: question an assumption that all the attempts so far have shared.',
];

/** Agents that work at once each take another, by their `lane`. */
export function approachOf({ strategy, iteration }: Lab, lane: number): string {
  return iteration === 0 && strategy === 0 && lane === 0
    ? 'Start with the change that you expect to gain most.'
    : (STRATEGIES[(strategy + lane) % STRATEGIES.length] ?? '');
}

export function strategyOf(lab: Lab, lane: number): string {
  const [{ misses }, current] = [lab, approachOf(lab, lane)];
  if (misses >= 5)
    return `The last ${misses} attempts all failed. You must take a fundamentally different approach from each of them. ${current}`;
  return `${misses >= 2 ? `Warning: the last ${misses} attempts were not kept. ` : ''}${current}`;
}

/** What an iteration's row changes in the lab's memory. A cheat scores well, but is no near miss to build on. */
export function learn(lab: Lab, metric: Metric, row: Row, isCheat: boolean): Partial<Lab> {
  const { iteration, status, description, notes } = row;
  // The log has all of the evaluator's numbers. A prompt has the first of them.
  const lesson = { iteration, metric: row.metric, status, description, notes: clip(notes, 1500) };
  const misses = status === 'keep' ? 0 : lab.misses + 1;
  const missed = status === 'discard' && row.metric !== null && !isCheat ? [lesson, ...lab.nearMisses] : lab.nearMisses;
  return {
    misses,
    kept: lab.kept + Number(status === 'keep'),
    keptSinceBaseline: lab.keptSinceBaseline + Number(status === 'keep'),
    crashes: status === 'crash' ? lab.crashes + 1 : 0,
    strategy: lab.strategy + Number(misses > 0 && misses % MISSES_PER_STRATEGY === 0),
    recent: [...lab.recent, lesson].slice(-RECENT),
    nearMisses: missed.toSorted((a, b) => gainOver(metric, a.metric ?? 0, b.metric ?? 0)).slice(0, NEAR_MISSES),
  };
}

/** With a rubric the last agent judges, and never writes: one judge keeps scores comparable. */
export function judgeAndAuthors({ settings, research }: Pick<ExperimentRequest, 'settings' | 'research'>) {
  const names = settings.agents.map(({ name }) => name);
  const judge = research.scorer.kind === 'rubric' ? (names.at(-1) ?? null) : null;
  return { judge, authors: names.length > 1 ? names.filter((name) => name !== judge) : names };
}

/** The judge if there is one, or else the agent after the author. */
export function auditorOf(request: ExperimentRequest, author: string): string {
  const { judge, authors } = judgeAndAuthors(request);
  return judge ?? authors[(authors.indexOf(author) + 1) % authors.length] ?? author;
}

export function experimentBranches({ settings, research: { tag } }: Pick<ExperimentRequest, 'settings' | 'research'>) {
  return { all: branchOf(settings, tag), best: branchOf(settings, `${tag}-best`) };
}

export function experimentName(tag: string): string {
  return `optimize-${tag}`;
}
