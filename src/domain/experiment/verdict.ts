// The sequential test: whether a duel shows a gain, shows none, or needs more readings.
import { type Duel, gainsOf, isExact, summaryOf, wobblesOfBoth } from './duel.js';
import { isTicksApart, type Noise } from './noise.js';
import { chanceAbove, estimate, median, tidy } from './statistics.js';

export type Verdict = 'gain' | 'none' | 'open';

export interface Demand {
  /** The least gain that counts. */
  least: number;
  /** Under noise, a gain takes at least this many pairs. */
  pairs: number;
}

/** The usual end counts pairs without outliers. Only a sizeable gain that is likely, but unproven, is followed beyond it. */
const PAIRS = { usualEnd: 16, most: 50 };
const LIKELY = 0.2;
/** The chances of error allowed at each look. They are set so that all looks together meet the rates in bench/noise.ts. */
const FALSE_GAIN = 0.002;
const MISSED_GAIN = 0.02;
/** Noise changes over a run, so however long it has been watched, it is known no better than this. */
const MOST_FREEDOM = 16;
/** A gap this many times the largest that noise has made needs no test. */
const OBVIOUS = 6;
/** How often readings must have repeated themselves before one alone is believed, and before its last digit is. */
const REPEATS = { usually: 2, forLastDigit: 6 };

export function isEnough(gain: number, { least }: Demand): boolean {
  return gain > 0 && tidy(gain) >= tidy(least);
}

function judgeExact(duel: Duel, demand: Demand): Verdict {
  const { gain } = summaryOf(duel);
  const isGain = isEnough(gain, demand);
  // A coarse timer repeats itself by chance, and then seems to gain a tick or two.
  const mayBeTicks = isGain && isTicksApart(duel.known.mean, median(duel.candidate));
  if (wobblesOfBoth(duel).length < (mayBeTicks ? REPEATS.forLastDigit : REPEATS.usually)) return 'open';
  return isGain ? 'gain' : 'none';
}

/** How many pairs it takes before it is this unlikely that an outlier struck the same side of each. */
function pairsToTrust({ outlierShare }: Noise, chance: number): number {
  return Math.log(chance) / Math.log(outlierShare / 2);
}

function judgeNoisy(duel: Duel, demand: Demand): Verdict {
  const summary = summaryOf(duel);
  const { gains, gain, standardError, sigma } = summary;
  const chanceOf = (distance: number) => chanceAbove(distance / standardError, Math.min(summary.freedom, MOST_FREEDOM));
  const pairs = duel.candidate.length;
  const shift = Math.abs(median(duel.best) - duel.known.mean);
  // Each verdict must hold without the pair that speaks most for it.
  const [atLeast, atMost] = [estimate(gains.slice(0, -1)).mean, estimate(gains.slice(1)).mean];

  const wobbles = wobblesOfBoth(duel);
  // The fewer wobbles there are, the less their largest says.
  const obvious = OBVIOUS * (1 + 4 / wobbles.length) * Math.max(shift, sigma, ...wobbles);
  const isProven = gains.length >= Math.max(3, pairsToTrust(summary, 0.001)) && chanceOf(atLeast) < FALSE_GAIN;
  const deviation = sigma / Math.SQRT2;
  // What the test sets out to find: three standard deviations, or 10% where that is less.
  const sizeable = Math.min(3 * deviation, Math.abs(duel.known.mean) / 10);
  const isPromising = !isProven && gain > sizeable / 2 && chanceOf(gain) < LIKELY;
  const isLast = pairs >= demand.pairs && (pairs >= PAIRS.most || (gains.length >= PAIRS.usualEnd && !isPromising));
  const worst = Math.min(...gainsOf(duel));
  const isReal =
    (isProven && isEnough(isLast ? gain : atLeast, demand)) || (worst > obvious && isEnough(worst, demand));
  if (isReal && pairs >= demand.pairs) return 'gain';

  // Once the noise is well known, a gain too small to prove by the usual end must show some promise.
  const sought = Math.max(demand.least, sizeable, pairs > PAIRS.usualEnd / 2 ? 1.5 * deviation : 0);
  const isRuledOut =
    !isPromising &&
    (duel.best.length > 1 || shift <= 2 * sigma) &&
    gains.length >= Math.max(2, pairsToTrust(summary, 0.02)) &&
    chanceOf(sought - atMost) < MISSED_GAIN &&
    atMost < Math.max(demand.least, sought / 2);
  return isRuledOut || isLast ? 'none' : 'open';
}

export function judgeDuel(duel: Duel, demand: Demand): Verdict {
  if (isExact(duel)) return judgeExact(duel, demand);
  const [ofBest, ofCandidate] = [duel.best.length, duel.candidate.length];
  // After three readings, the best's earlier figure backs up its only fresh one. Later, only whole pairs are judged.
  const isReady = ofCandidate === 2 ? ofBest > 0 : ofCandidate > 2 && ofCandidate === ofBest;
  return isReady ? judgeNoisy(duel, demand) : 'open';
}
