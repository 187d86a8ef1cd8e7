/** The chance that is left out on each side of a 95% interval. */
export const INTERVAL_TAIL = 0.025;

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

/** Such as "20.1% better (95% interval 18.9% to 21.3%), from 12 fresh runs". */
export function describeGain({ amount, percent, runs }: Gain, metricName: string): string {
  const { estimate, low, high } = percent ?? amount;
  const show = (value: number) => {
    const digits = Math.abs(value) >= 1 && percent ? value.toFixed(1) : value.toPrecision(percent ? 2 : 4);
    return `${Number(digits)}${percent ? '%' : ''}`;
  };
  const sign = estimate < 0 ? -1 : 1;
  const word = estimate < 0 ? 'worse' : 'better';
  const change = percent ? `${show(sign * estimate)} ${word}` : `${metricName} ${word} by ${show(sign * estimate)}`;
  const [from, to] = estimate < 0 ? [-high, -low] : [low, high];
  const interval = low === high ? 'the readings did not vary' : `95% interval ${show(from)} to ${show(to)}`;
  const doubt = low < high && low <= 0 && high >= 0 ? ', so it may be no change' : '';
  return `${estimate === 0 ? 'no change' : change} (${interval}${doubt}), from ${runs} fresh runs`;
}
