// The rules that take readings until they know. They are pure: whoever follows one does the measuring.
import { type Duel, nextSide, type Side, summaryOf } from './duel.js';
import type { Readings } from './profile.js';
import type { Reading, Research } from './research.js';
import { type Demand, isEnough, judgeDuel } from './verdict.js';

/** Names the version to measure next, is given the reading, and in the end returns its conclusion. */
export type Inquiry<Version, Conclusion> = Generator<Version, Conclusion, Reading>;

export function* measureWhile(readings: Readings, isOpen: () => boolean): Inquiry<Side, void> {
  while (isOpen()) {
    const side = nextSide(readings.best.length + readings.candidate.length);
    readings[side].push(yield side);
  }
}

/** Adds to `readings` until it is clear whether their duel shows a gain. `Noise runs: 1` believes the first reading. */
export function* showsGain(
  { noiseRuns }: Pick<Research, 'noiseRuns'>,
  readings: Readings,
  duel: () => Duel,
  demand: () => Demand,
): Inquiry<Side, boolean> {
  if (noiseRuns === 1) return isEnough(summaryOf(duel()).gain, demand());
  const verdict = () => judgeDuel(duel(), { ...demand(), pairs: Math.max(demand().pairs, noiseRuns ?? 0) });
  yield* measureWhile(readings, () => verdict() === 'open');
  return verdict() === 'gain';
}
