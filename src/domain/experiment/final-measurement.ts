// The reported gain: the best against the baseline, from fresh readings.
import { nextSide, type Side, summaryOf } from './duel.js';
import { type Gain, INTERVAL_TAIL, type Interval } from './gain.js';
import type { Inquiry } from './inquiry.js';
import type { KeepRule } from './keep.js';
import { levelOf, noiseOf, type Track, trackOf, wobblesIn, wobblesOf } from './noise.js';
import { signOf } from './profile.js';
import { criticalT, estimate, median, tidy } from './statistics.js';

/** What the run has on record, which tells how many pairs are needed but is no part of the estimate. */
export interface Recorded {
  baseline: number;
  best: Track;
}

export type Values = Record<'baseline' | 'best', number[]>;

const PAIRS = { least: 3, most: 5, spare: 5 };
/** The interval should reach about this share of the gain to either side. */
const PRECISION = 0.2;
/** One pair is enough where noise, and each reading's distance from the record, is under this share of the gain. */
const NEGLIGIBLE = 0.05;

function plannedPairs({ noiseRuns }: KeepRule, { baseline, best }: Recorded, isOffRecord: boolean): number {
  if (noiseRuns === 1) return 1;
  const { sigma } = noiseOf(wobblesOf(best));
  const gain = Math.abs(best.mean - baseline);
  if (!isOffRecord && (sigma === 0 || (noiseRuns === null && sigma <= NEGLIGIBLE * gain))) return 1;
  const wanted = sigma === 0 ? 0 : Math.ceil(((2 * sigma) / (PRECISION * gain)) ** 2);
  return Math.max(noiseRuns ?? 0, PAIRS.least, Math.min(PAIRS.most, wanted));
}

/** How many runs the final measurement takes, if no reading is an outlier. */
export function runsForGain(rule: KeepRule, recorded: Recorded): number {
  return 2 * plannedPairs(rule, recorded, false);
}

/** Positive readings are compared by ratio, which a machine's speed does not change. */
function compare(rule: KeepRule, values: Values, recorded: Recorded) {
  const all = [recorded.baseline, recorded.best.mean, ...values.baseline, ...values.best];
  // What is this small beside the rest is zero but for rounding.
  const byRatio = Math.min(...all) > 1e-9 * Math.max(...all.map(Math.abs));
  const scaled = (value: number) => (byRatio ? Math.log(value) : value);
  const [baseline, best] = [values.baseline.map(scaled), values.best.map(scaled)];
  const earlier = wobblesOf(recorded.best).map((wobble) => (byRatio ? wobble / recorded.best.mean : wobble));
  // A single pair shows its noise only in how far it lies from the record.
  const offsets =
    best.length > 1
      ? []
      : [...wobblesIn([scaled(recorded.baseline), ...baseline]), ...wobblesIn([scaled(recorded.best.mean), ...best])];
  const known = trackOf(baseline[0] ?? 0, [...earlier, ...offsets]);
  const { gain, gains, standardError, freedom } = summaryOf({
    known,
    best: baseline,
    candidate: best,
    sign: signOf(rule.metric),
  });
  const ownError = estimate(gains).spread / Math.sqrt(gains.length);
  // Pairs that scatter more than the record says are judged by their own scatter, which is less sure.
  const isOwn = gains.length > 1 && ownError >= standardError;
  const margin = criticalT(INTERVAL_TAIL, isOwn ? gains.length - 1 : freedom) * Math.max(standardError, ...offsets);
  return { byRatio, gain, margin, pairs: gains.length };
}

/** From the whole pairs among the readings. There must be one. */
export function gainOf(rule: KeepRule, taken: Values, recorded: Recorded): Gain {
  const values = {
    baseline: taken.baseline.slice(0, taken.best.length),
    best: taken.best.slice(0, taken.baseline.length),
  };
  const { byRatio, gain, margin } = compare(rule, values, recorded);
  const baseline = levelOf(values.baseline, noiseOf(wobblesIn(values.baseline)).sigma);
  const change = (difference: number) => (byRatio ? baseline * Math.expm1(difference) : difference);
  const sign = signOf(rule.metric);
  const mean = sign * gain;
  const interval = (unit: number): Interval => {
    const at = (difference: number) => tidy((sign * change(difference)) / unit) + 0;
    return { estimate: at(mean), low: at(mean - sign * margin), high: at(mean + sign * margin) };
  };
  // A share of the baseline means something only while noise is small beside it.
  const hasShare = byRatio || Math.abs(baseline) > 5 * margin;
  return {
    baseline,
    best: margin === 0 ? median(values.best) : tidy(baseline + change(mean)),
    amount: interval(1),
    percent: hasShare ? interval(Math.abs(baseline) / 100) : null,
    runs: values.baseline.length + values.best.length,
  };
}

/** In this duel the baseline stands where the best usually does, and the best is the candidate. */
const VERSIONS: Record<Side, keyof Values> = { candidate: 'best', best: 'baseline' };

/** Fresh pairs of the best and the baseline. They are added to `values`, so that a run out of time can use those it has. */
export function* measureGain(rule: KeepRule, recorded: Recorded, values: Values): Inquiry<keyof Values, Gain> {
  const allowed = NEGLIGIBLE * Math.abs(recorded.best.mean - recorded.baseline);
  const isOff = (readings: number[], from: number) => readings.some((value) => Math.abs(value - from) > allowed);
  for (let pairs = 1; ; pairs++) {
    for (const taken of [2 * pairs - 2, 2 * pairs - 1]) {
      const version = VERSIONS[nextSide(taken)];
      values[version].push((yield version).value);
    }
    const isOffRecord = isOff(values.baseline, recorded.baseline) || isOff(values.best, recorded.best.mean);
    const planned = plannedPairs(rule, recorded, isOffRecord);
    // A pair that is lost to an outlier is made up for.
    if (pairs >= planned && (pairs >= planned + PAIRS.spare || compare(rule, values, recorded).pairs >= planned))
      return gainOf(rule, values, recorded);
  }
}
