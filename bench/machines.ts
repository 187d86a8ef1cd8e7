import { readFileSync } from 'node:fs';
import { randomExponential, randomNormal } from 'd3-random';
import { wobblesIn } from '../src/domain/experiment/noise.js';
import { estimate, median } from '../src/domain/experiment/statistics.js';

/** Gives, for one run, the factor by which each reading in turn differs from the truth. */
export type Machine = (random: () => number) => () => number;

export const normal =
  (noise: number): Machine =>
  (random) =>
    randomNormal.source(random)(1, noise);

/** An exponential tail of 3%, and one reading in ten is 1.3 to 3 times slower. */
const skewed: Machine = (random) => {
  const tail = randomExponential.source(random)(1 / 0.03);
  return () => (0.97 + tail()) * (random() < 0.1 ? 1.3 + 1.7 * random() : 1);
};

/** Swings slowly by 15%, and every 25 readings or so jumps to a speed up to 40% slower than its best. */
const drifting =
  (steady: Machine): Machine =>
  (random) => {
    const next = steady(random);
    let [phase, level] = [2 * Math.PI * random(), 1];
    return () => {
      phase += 0.05;
      if (random() < 0.04) level = 1 + 0.4 * random();
      return next() * level * (1 + 0.15 * Math.sin(phase));
    };
  };

const TIMINGS = readFileSync(new URL('timings.txt', import.meta.url), 'utf8')
  .split('\n')
  .filter((line) => line && !line.startsWith('#'))
  .map(Number);
const typical = median(TIMINGS);
const LOGS = TIMINGS.map((ms) => Math.log(ms / typical));

/** Each as a standard deviation of the logarithm. */
export const RECORDED = {
  count: TIMINGS.length,
  overall: estimate(LOGS).spread,
  /** From the median step between neighbours, which leaves drift and outliers out. */
  local: median(wobblesIn(LOGS)) / 0.6745 / Math.SQRT2,
};

/** In their recorded order, from a random start, with the logarithms times `shrink`. */
const recorded =
  (shrink: number): Machine =>
  (random) => {
    let at = Math.floor(random() * LOGS.length);
    return () => Math.exp(shrink * LOGS[at++ % LOGS.length]);
  };

/** Those with 3% noise, for which there are targets. */
export const MACHINES: Record<string, Machine> = {
  normal: normal(0.03),
  'skewed, with outliers': skewed,
  drifting: drifting(normal(0.03)),
  'skewed and drifting': drifting(skewed),
  'recorded, scaled to 3%': recorded(0.03 / RECORDED.overall),
  'recorded, scaled to 3% between neighbours': recorded(0.03 / RECORDED.local),
};

/** Its noise is far above 3%, so no share of gains is promised. */
export const ROUGH_MACHINES: Record<string, Machine> = {
  'as recorded': recorded(1),
};
