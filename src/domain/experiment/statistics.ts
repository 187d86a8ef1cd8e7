import jStat from 'jstat';

export interface Estimate {
  mean: number;
  /** The standard deviation; exactly zero when all values agree. */
  spread: number;
}

/** Without the error that binary fractions leave: 0.3 − 0.2 is 0.1. */
export function tidy(value: number): number {
  return Number(value.toPrecision(10));
}

export function estimate(values: number[]): Estimate {
  const [first = Number.NaN] = values;
  if (values.every((value) => value === first)) return { mean: first, spread: 0 };
  return { mean: jStat.mean(values), spread: jStat.stdev(values, true) };
}

export interface Comparison {
  /** How far the second sample's mean lies above the first's. */
  gain: number;
  standardError: number;
  /** By a one-sided two-sample t-test at 1%. */
  isSignificant: boolean;
}

const SIGNIFICANCE = 0.01;

/** Compares two samples of the same size. */
export function compare(before: number[], after: number[]): Comparison {
  const [a, b] = [estimate(before), estimate(after)];
  const gain = b.mean - a.mean;
  const standardError = Math.sqrt((a.spread ** 2 + b.spread ** 2) / before.length);
  if (standardError === 0) return { gain, standardError, isSignificant: gain > 0 };
  const chance = 1 - jStat.studentt.cdf(gain / standardError, 2 * before.length - 2);
  return { gain, standardError, isSignificant: chance < SIGNIFICANCE };
}
