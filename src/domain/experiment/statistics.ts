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

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return estimate(sorted.slice(Math.floor(middle), Math.ceil(middle) + 1)).mean;
}

/** The chance that Student's t exceeds `t`. */
export function chanceAbove(t: number, freedom: number): number {
  return Number.isFinite(t) ? 1 - jStat.studentt.cdf(t, freedom) : Number(!(t > 0));
}

/** The value that Student's t exceeds with this chance. */
export function criticalT(chance: number, freedom: number): number {
  return jStat.studentt.inv(1 - chance, freedom);
}
