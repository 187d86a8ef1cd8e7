// Which readings a rubric's baseline and final measurement take, and what they cost.
import { type Gain, INTERVAL_TAIL } from './gain.js';
import type { Research, Rubric } from './research.js';
import { splitOf } from './rubric-cases.js';
import {
  countOf,
  expectedNoise,
  fewestOf,
  pooled,
  type RubricRating,
  type Scatter,
  scoreOf,
  type Tallies,
  varianceOf,
} from './rubric-readings.js';
import { rounded } from './rubric-score.js';
import { criticalT } from './statistics.js';

export type RubricRule = Pick<
  Research,
  'metric' | 'keepPolicy' | 'minDelta' | 'simplicity' | 'noiseRuns' | 'parallel'
> & {
  rubric: Rubric;
};

/** The two versions that are compared. In the final measurement the baseline is the `rival`. */
export type RubricSide = 'rival' | 'candidate';

/** The readings so far of both versions. */
export interface Sheets extends Record<RubricSide, Tallies> {
  /** From the readings of all other versions. */
  noise: Scatter;
}

/** One reading to take. */
export interface Ask {
  side: RubricSide;
  index: number;
}

/** A reading is some 25 events in a history that holds 50,000, and a wave may weigh each of its changes twice. */
const MOST_READINGS = { ofVersion: 100, ofWave: 600 };
/** With this many degrees of freedom, readings that have all agreed are taken to be free of noise. */
const STEADY_DEGREES = 6;

export const asksFor = (side: RubricSide, sheets: Sheets, cases: number[], wanted: number): Ask[] =>
  cases.filter((index) => countOf(sheets[side], index) < wanted).map((index) => ({ side, index }));

/** Of each case of a version: those wanted, as far as history has room for them. */
export function withinHistory({ rubric, parallel }: RubricRule, wanted: number): number {
  const room = Math.min(MOST_READINGS.ofVersion, MOST_READINGS.ofWave / parallel) / rubric.cases.length;
  return Math.min(wanted, Math.max(2, Math.floor(room)));
}

/** How many readings of each case the owner has asked for. */
export const leastReadings = (rule: RubricRule) => withinHistory(rule, rule.noiseRuns ?? 1);

export function baselineRounds(rule: RubricRule): number {
  if (rule.noiseRuns !== null) return leastReadings(rule);
  return rule.rubric.cases.length === 1 ? 3 : 2;
}

/** The baseline is the `candidate`. */
export function baselineAsks(rule: RubricRule, sheets: Sheets): Ask[] {
  return asksFor('candidate', sheets, splitOf(rule.rubric).all, baselineRounds(rule));
}

/** One round of both versions will do, since the run has measured the noise already. */
export function finalAsks(rule: RubricRule, sheets: Sheets, best: RubricRating): Ask[] {
  const isNoiseKnown = rule.noiseRuns === 1 || pooled(best.noise, best.tallies).degrees >= 2;
  const rounds = Math.max(leastReadings(rule), isNoiseKnown ? 1 : 2);
  return splitOf(rule.rubric).all.flatMap((index) =>
    (['rival', 'candidate'] as const).flatMap((side) => {
      // A veto takes the whole score, so no single answer decides it.
      const isInDoubt = rule.noiseRuns !== 1 && (sheets[side][index]?.vetoed ?? 0) > 0;
      return asksFor(side, sheets, [index], Math.max(rounds, isInDoubt ? 2 : 1));
    }),
  );
}

/** Fresh readings give the scores. Earlier ones only help to tell the noise. */
export function finalGain({ rubric }: RubricRule, { rival, candidate }: Sheets, best: RubricRating): Gain {
  const { all } = splitOf(rubric);
  const [baseline, score] = [scoreOf(rubric.combine, rival, all), scoreOf(rubric.combine, candidate, all)];
  const seen = pooled(best.noise, best.tallies, rival, candidate);
  for (const index of all) {
    const [earlier, fresh] = [best.tallies[index], candidate[index]];
    if (!earlier || !fresh) continue;
    seen.squares += (earlier.mean - fresh.mean) ** 2 / (1 / earlier.count + 1 / fresh.count);
    seen.degrees++;
  }
  const { spread, degrees } = expectedNoise(rubric, seen);
  const error = spread * Math.sqrt(varianceOf(rubric.combine, rival, all) + varianceOf(rubric.combine, candidate, all));
  const margin = seen.squares === 0 && seen.degrees >= STEADY_DEGREES ? 0 : criticalT(INTERVAL_TAIL, degrees) * error;
  const estimate = rounded(score - baseline);
  const amount = {
    estimate,
    low: rounded(Math.max(-1, estimate - margin)),
    high: rounded(Math.min(1, estimate + margin)),
  };
  return { baseline, best: score, amount, percent: null, runs: fewestOf(rival, all) + fewestOf(candidate, all) };
}

export const isJudgeNeeded = ({ checks, readerQuestions }: Rubric) =>
  readerQuestions.length > 0 || checks.some(({ command }) => command === null);

/** The calls that produce and judge, where the answers are clear. */
export function scoringCalls(rule: RubricRule) {
  const { all, open } = splitOf(rule.rubric);
  const each = isJudgeNeeded(rule.rubric) ? 2 : 1;
  return {
    baseline: each * all.length * baselineRounds(rule),
    discarded: each * open.length,
    kept: each * all.length * leastReadings(rule),
    final: 2 * each * all.length * leastReadings(rule),
  };
}
