// How much an evaluator's readings vary. A wobble is the distance from one reading of a version to its next.
import { type Estimate, estimate, median, tidy } from './statistics.js';

/** What is known of one number that an evaluator prints. `mean` and `spread` leave outliers out. */
export interface Track extends Estimate {
  /** The latest ones. 0.1.0 and rubrics store none. */
  wobbles?: number[];
}

export interface Noise {
  /** The standard deviation of the difference between two ordinary readings. */
  sigma: number;
  /** The degrees of freedom of `sigma`. */
  freedom: number;
  /** The share of wobbles that came from an outlier. */
  outlierShare: number;
}

const MOST_WOBBLES = 30;
const NEIGHBOURS = 2;
/** A normal deviation's median size, in standard deviations. */
const MEDIAN_DEVIATION = 0.6745;
/** Beyond this many standard deviations lies an outlier. */
const OUTLYING = 3;
/** Neighbouring wobbles share a reading, so each is worth less than a degree of freedom. */
const FREEDOM_PER_WOBBLE = 2 / 3;

export function wobblesIn(values: number[]): number[] {
  return values.slice(1).map((value, index) => Math.abs(value - (values[index] ?? value)));
}

export function wobblesOf({ wobbles, spread }: Track): number[] {
  return wobbles ?? [spread * Math.SQRT2, spread * Math.SQRT2];
}

export function isRepeatable(wobbles: number[]): boolean {
  return wobbles.every((wobble) => wobble === 0);
}

/** `gaps` are other differences between readings, which may show how fine the evaluator's steps are. */
export function noiseOf(wobbles: number[], gaps: number[] = []): Noise {
  if (isRepeatable(wobbles)) return { sigma: 0, freedom: Math.max(1, wobbles.length), outlierShare: 0 };
  // Readings that now agree and now differ come in steps, and rounding hides up to a step of noise.
  const step = wobbles.includes(0) ? Math.min(...[...wobbles, ...gaps].map(Math.abs).filter(Boolean)) : 0;
  const clip = (sorted: number[]) => {
    const typical = Math.max(sorted[Math.floor((sorted.length - 1) / 2)] ?? 0, step / 2) / MEDIAN_DEVIATION;
    // A few wobbles tell the typical one poorly, so the limit is wider for them.
    return sorted.filter((wobble) => wobble <= typical * (OUTLYING + 6 / sorted.length));
  };
  // Twice, since many outliers raise the median itself.
  const ordinary = clip(clip(wobbles.toSorted((a, b) => a - b)));
  return {
    sigma: Math.max(step / 2, Math.hypot(...ordinary) / Math.sqrt(ordinary.length)),
    freedom: Math.max(1, FREEDOM_PER_WOBBLE * ordinary.length),
    outlierShare: 1 - ordinary.length / wobbles.length,
  };
}

/** The values that are no outliers, in rising order. Where they scatter more than `sigma`, their own scatter judges. */
export function ordinaryOf(values: number[], sigma: number): number[] {
  const middle = median(values);
  const scatter = median(values.map((value) => Math.abs(value - middle))) / MEDIAN_DEVIATION;
  const limit = OUTLYING * Math.max(sigma, scatter);
  return values.filter((value) => Math.abs(value - middle) <= limit).sort((a, b) => a - b);
}

/** Whether a reading is far worse than one of the nearest of the same version. `sign` is 1 where more is better. */
export function isFarWorse(values: number[], index: number, sign: number, sigma: number): boolean {
  const nearest = values.slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS + 1);
  return nearest.some((other) => sign * (other - (values[index] ?? other)) > OUTLYING * sigma);
}

export function levelOf(values: number[], sigma: number): number {
  const { mean, spread } = estimate(ordinaryOf(values, sigma / Math.SQRT2));
  return spread === 0 ? mean : tidy(mean);
}

export function trackOf(mean: number, wobbles: number[]): Track {
  const latest = wobbles.slice(-MOST_WOBBLES).map((wobble) => Number(wobble.toPrecision(4)));
  return { mean, spread: tidy(noiseOf(latest).sigma / Math.SQRT2), wobbles: latest };
}

/** One unit of the last digit that any of the values shows: 0.01 for 1.5 and 1.25, and 1 for whole numbers. */
function lastDigitOf(values: number[]): number {
  const isShownBy = (places: number) => values.every((value) => tidy(Number(value.toFixed(places))) === tidy(value));
  let places = 0;
  while (places < 15 && !isShownBy(places)) places++;
  return 10 ** -places;
}

/** Whether a coarse evaluator could get from one to the other in a tick or two: 12 to 11, or 0.8 to 0.85. */
export function isTicksApart(from: number, to: number): boolean {
  const digit = lastDigitOf([from, to]);
  const [start, distance] = [Math.round(from / digit), Math.round(Math.abs(to - from) / digit)];
  return distance <= 2 || (distance === 5 && start % 5 === 0);
}
