/** An estimate with its 95% interval. */
export interface Interval {
  estimate: number;
  low: number;
  high: number;
}

/** What fresh measurements of the baseline and the best version have shown. More is better, whatever the direction. */
export interface Gain {
  baseline: number;
  best: number;
  /** In the metric's own unit. */
  amount: Interval;
  /** Of the baseline. Null where a share of it means nothing, as at zero or for a rubric's score. */
  percent: Interval | null;
  /** How many measurements it rests on, of both versions together. */
  runs: number;
}
