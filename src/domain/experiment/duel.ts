// What interleaved readings of two versions say.
import {
  isFarWorse,
  isRepeatable,
  levelOf,
  type Noise,
  noiseOf,
  ordinaryOf,
  type Track,
  trackOf,
  wobblesIn,
  wobblesOf,
} from './noise.js';
import { estimate, tidy } from './statistics.js';

export type Side = 'best' | 'candidate';

/** Fresh, interleaved readings of one number, for two versions. */
export interface Duel extends Record<Side, number[]> {
  /** What was known of the best beforehand. */
  known: Track;
  /** 1 where more is better, and -1 where less is. */
  sign: number;
  /** Turns the question round, so that "gain" means the best's over the candidate. */
  isReversed?: boolean;
}

/** Of each pair, who goes first. The order is irregular, so that neither a trend nor a rhythm favours a side. */
const LEADERS: Side[] = ['candidate', 'candidate', 'best', 'best', 'candidate', 'best', 'best', 'candidate'];

/** Whose turn it is after so many readings. */
export function nextSide(taken: number): Side {
  const leads = LEADERS[Math.floor(taken / 2) % LEADERS.length] === 'candidate';
  return leads === (taken % 2 === 0) ? 'candidate' : 'best';
}

/** A figure from earlier shows drift as well as noise, so it is compared only with readings that should repeat it. */
function wobblesOfBest({ known, best }: Duel): number[] {
  const earlier = wobblesOf(known);
  return [...earlier, ...wobblesIn(isRepeatable(earlier) ? [known.mean, ...best] : best)];
}

export function wobblesOfBoth(duel: Duel): number[] {
  return [...wobblesOfBest(duel), ...wobblesIn(duel.candidate)];
}

/** The gain in each pair. A reading that has no partner yet takes the best's last. */
export function gainsOf({ known, best, candidate, sign, isReversed }: Duel): number[] {
  return candidate.map(
    (value, index) => (isReversed ? -sign : sign) * (value - (best[index] ?? best.at(-1) ?? known.mean)),
  );
}

interface Summary extends Noise {
  /** Of the pairs without outliers, in rising order. */
  gains: number[];
  gain: number;
  standardError: number;
}

export function summaryOf(duel: Duel): Summary {
  const all = gainsOf(duel);
  const noise = noiseOf(wobblesOfBoth(duel), all);
  const clean = all.filter(
    (_, index) => ![duel.best, duel.candidate].some((values) => isFarWorse(values, index, duel.sign, noise.sigma)),
  );
  const gains = ordinaryOf(clean.length > 0 ? clean : all, noise.sigma);
  const { mean, spread } = estimate(gains);
  // The machine may be noisier now than it has been.
  const standardError = Math.max(noise.sigma, spread) / Math.sqrt(gains.length);
  return { ...noise, gains, gain: mean, standardError };
}

export function isExact(duel: Duel): boolean {
  return isRepeatable(wobblesOfBoth(duel));
}

/** The candidate's figure, as it would have been when the best's was taken. */
export function figureOf(duel: Duel): number {
  const { known, best, candidate, sign } = duel;
  const { gain, sigma } = summaryOf(duel);
  const level = levelOf(candidate, sigma);
  if (best.length === 0 || isExact(duel)) return level;
  const bestNow = level - sign * gain;
  const hasDrifted = Math.abs(bestNow - known.mean) > sigma || sign * (level - known.mean) * gain < 0;
  if (!hasDrifted) return level;
  const isPositive = Math.min(known.mean, bestNow, level) > 0;
  const figure = isPositive ? (level * known.mean) / bestNow : known.mean + sign * gain;
  // A share or a percentage must not be corrected past its ceiling.
  const ceiling = sign > 0 ? [1, 100].find((top) => Math.max(known.mean, ...best, ...candidate) <= top) : undefined;
  return tidy(Math.min(figure, ceiling ?? figure));
}

/** What is known of both afterwards. Each takes on what the other's readings have shown of the noise. */
export function tracksAfter(duel: Duel, figure: number): Record<Side, Track> {
  const { mean } = duel.known;
  const [ofBest, ofCandidate] = [wobblesOfBest(duel), wobblesIn(duel.candidate)];
  // Noise mostly grows with the level, but what was seen at a very different level says little.
  const lent = (wobbles: number[], growth: number, own: number[]) => {
    if (growth > 0.5 && growth < 2) return wobbles.map((wobble) => wobble * growth);
    return isRepeatable(own) ? wobbles : [];
  };
  return {
    best: trackOf(mean, [...ofBest, ...lent(ofCandidate, mean / figure, ofBest)]),
    candidate: trackOf(figure, [...lent(ofBest, figure / mean, ofCandidate), ...ofCandidate]),
  };
}
