import type { Metric, Reading, Research } from './research.js';
import { compare, type Estimate, estimate, tidy } from './statistics.js';
import { isWithin, leastGain, targetIn } from './units.js';

/** What is known of one commit's metric, and of the resources that its evaluator reports. */
export interface Profile extends Estimate {
  resources: Record<string, Estimate>;
}

export interface Pair {
  best: Reading;
  candidate: Reading;
}

export interface Evidence {
  best: Profile;
  first: Reading;
  /** One fresh measurement of the best, once `decideKeep` has asked for it. */
  control?: number;
  /** Fresh, interleaved measurements of both, once `decideKeep` has asked for them. */
  pairs: Pair[];
  /** Lines added less lines removed. */
  netLines: number;
}

export type KeepDecision =
  { kind: 'keep' | 'discard'; why: string } | { kind: 'measure-pairs' } | { kind: 'measure-best' };
export type KeepRule = Pick<Research, 'metric' | 'keepPolicy' | 'minDelta' | 'simplicity' | 'noiseRuns'>;

/** Of an evaluator's other numbers, these are the ones of which less is surely better. */
const RESOURCE =
  /mem|v?ram(_|$)|rss|heap|bytes|size|time|seconds|latency|cpu|cost|alloc|(^|_)([kmg]i?b|[mnu]?s|tokens|usd)$/i;
const RATE = /per|rate|speed|throughput|batch|free|avail|stamp/i;
/** A first reading within this many standard deviations of the best may be a tie. */
const NEAR = 2;

export function baselineRuns({ noiseRuns }: KeepRule): number {
  return noiseRuns === 1 ? 1 : Math.max(3, noiseRuns ?? 3);
}

export function pairsToMeasure({ noiseRuns }: KeepRule): number {
  return Math.max(2, noiseRuns ?? 5);
}

/** With a single reading, the noise is taken to be what it was for the `earlier` best. */
export function profileOf(readings: Reading[], earlier?: Profile): Profile {
  const of = (values: number[], before?: Estimate) => {
    const { mean, spread } = estimate(values);
    return { mean, spread: spread || (before?.spread ?? 0) };
  };
  const isResource = (name: string) =>
    RESOURCE.test(name) && !RATE.test(name) && readings.every(({ others }) => name in others);
  const resources = Object.keys(readings[0]?.others ?? {})
    .filter(isResource)
    .map((name) => [
      name,
      of(
        readings.map(({ others }) => others[name] ?? 0),
        earlier?.resources[name],
      ),
    ]);
  return {
    ...of(
      readings.map(({ value }) => value),
      earlier,
    ),
    resources: Object.fromEntries(resources),
  };
}

/** The value with its sign set so that more is better. */
function merit(metric: Metric, value: number): number {
  return metric.direction === 'maximize' ? value : -value;
}

export function gainOver(metric: Metric, best: number, value: number): number {
  return merit(metric, value) - merit(metric, best);
}

/** The research's own target decides; without one, the evaluator's `pass` does. */
export function meetsTarget(metric: Metric, readings: Reading[]): boolean {
  const target = targetIn(metric, readings[0]?.units);
  if (!target) return readings.every(({ pass }) => pass === true);
  return isWithin(estimate(readings.map(({ value }) => value)).mean, target);
}

function comparePairs(pairs: Pair[], meritOf: (reading: Reading) => number) {
  return compare(
    pairs.map(({ best }) => meritOf(best)),
    pairs.map(({ candidate }) => meritOf(candidate)),
  );
}

/** A holdout contradicts a change when it is worse by more than its own noise. */
export function isLoss(metric: Metric, pairs: Pair[]): boolean {
  const { gain, standardError } = comparePairs(pairs, ({ value }) => merit(metric, value));
  return gain < -standardError;
}

function judgeGain(rule: KeepRule, { best, netLines }: Evidence, gain: number): KeepDecision {
  const isTiny = gain < (Math.abs(best.mean) * rule.simplicity.percent) / 100 && netLines >= rule.simplicity.lines;
  return isTiny
    ? { kind: 'discard', why: `a tiny gain for ${netLines} more lines` }
    : { kind: 'keep', why: 'a real gain' };
}

function judgeTie({ best, first, pairs, netLines }: Evidence): KeepDecision {
  if (netLines < 0) return { kind: 'keep', why: 'as good, with less code' };
  const lower = Object.entries(best.resources).filter(([name, { mean }]) => (first.others[name] ?? mean) < mean);
  if (pairs.length === 0 && lower.length > 0 && lower.every(([, { spread }]) => spread > 0))
    return { kind: 'measure-pairs' };
  const isSaving = ([name, { spread }]: [string, Estimate]) =>
    pairs.length === 0
      ? spread === 0
      : comparePairs(pairs, ({ others }) => -(others[name] ?? Number.NaN)).isSignificant;
  const [saved] = lower.find(isSaving) ?? [];
  return saved ? { kind: 'keep', why: `as good, with less ${saved}` } : { kind: 'discard', why: 'no real gain' };
}

function decideByScore(rule: KeepRule, evidence: Evidence): KeepDecision {
  const { best, first, control, pairs, netLines } = evidence;
  const least = leastGain(rule, best.mean, first.units);
  const firstGain = gainOver(rule.metric, best.mean, first.value);
  if (best.spread > 0 && pairs.length === 0) {
    const mayWinTie = netLines < 0 || judgeTie(evidence).kind !== 'discard';
    if (firstGain > 0 || (mayWinTie && firstGain >= -NEAR * best.spread)) return { kind: 'measure-pairs' };
    // The machine may have slowed since the best was measured, which would hide every gain from then on.
    if (control === undefined) return { kind: 'measure-best' };
    const hasDrifted = gainOver(rule.metric, best.mean, control) < -NEAR * best.spread;
    return hasDrifted && gainOver(rule.metric, control, first.value) > 0
      ? { kind: 'measure-pairs' }
      : { kind: 'discard', why: 'no better than the best' };
  }
  // The first reading got the candidate this far because it was good, so only the fresh pairs count.
  const { gain, isSignificant } =
    pairs.length > 0
      ? comparePairs(pairs, ({ value }) => merit(rule.metric, value))
      : { gain: firstGain, isSignificant: firstGain > 0 };
  if (isSignificant && tidy(gain) >= tidy(least)) return judgeGain(rule, evidence, gain);
  // Allowing for noise on the side of a loss would let a run of simplifications slide downhill.
  return gain >= 0 ? judgeTie(evidence) : { kind: 'discard', why: 'worse than the best' };
}

/** Under `human_review`, a keep means that the person is asked. */
export function decideKeep(rule: KeepRule, evidence: Evidence): KeepDecision {
  if (rule.keepPolicy === 'score_improvement') return decideByScore(rule, evidence);
  if (rule.keepPolicy !== 'pass_only') return { kind: 'keep', why: rule.keepPolicy };
  const { best, first, pairs } = evidence;
  const readings = pairs.length > 0 ? pairs.map(({ candidate }) => candidate) : [first];
  if (!meetsTarget(rule.metric, readings)) return { kind: 'discard', why: 'it does not pass' };
  return best.spread > 0 && pairs.length === 0 ? { kind: 'measure-pairs' } : { kind: 'keep', why: 'it passes' };
}
