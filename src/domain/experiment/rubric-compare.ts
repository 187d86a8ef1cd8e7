// Whether two versions differ on a group of cases by more than the judge's noise. It asks for readings until that is clear.
import type { Rubric } from './research.js';
import { type Ask, asksFor, leastReadings, type RubricRule, type Sheets, withinHistory } from './rubric-plan.js';
import { expectedNoise, fewestOf, pooled, scoreOf, varianceOf } from './rubric-readings.js';
import { rounded } from './rubric-score.js';
import { criticalT } from './statistics.js';

export type MoreReadings = { kind: 'measure'; asks: Ask[] };
/** `level` is a tie, or a gain that noise could explain. `behind` is a loss that noise could explain. */
export type Comparison = MoreReadings | { kind: 'gain' | 'level' | 'behind' | 'loss'; gain: number };

export interface Group {
  cases: number[];
  combine: Rubric['combine'];
}

interface Question {
  /** What the other group of cases has gained. Null where this group must show the gain by itself. */
  otherGain: number | null;
  /** A tie would count, so a first reading that is not ahead does not settle it. */
  mayTie: boolean;
}

/** How likely noise may be to give a gain: where both groups show much the same one, and otherwise. */
const CHANCE = { ofBoth: 0.02, alone: 0.002 };
const USUAL_MOST_READINGS = 4;

export const moreReadings = (asks: Ask[]): MoreReadings => ({ kind: 'measure', asks });

/** Zero until both versions have been read on all its cases. */
export function gainOn({ cases, combine }: Group, { rival, candidate }: Sheets): number {
  if (fewestOf(rival, cases) === 0 || fewestOf(candidate, cases) === 0) return 0;
  return rounded(scoreOf(combine, candidate, cases) - scoreOf(combine, rival, cases));
}

export function compareOn(rule: RubricRule, sheets: Sheets, group: Group, { otherGain, mayTie }: Question): Comparison {
  const { cases, combine } = group;
  const { rival, candidate } = sheets;
  const [ours, theirs] = [fewestOf(candidate, cases), fewestOf(rival, cases)];
  const fewest = Math.min(ours, theirs);
  const readOn = moreReadings(asksFor(ours <= theirs ? 'candidate' : 'rival', sheets, cases, fewest + 1));
  if (fewest === 0) return readOn;
  const gain = gainOn(group, sheets);
  const seen = pooled(sheets.noise, rival, candidate);
  const least = leastReadings(rule);
  if (rule.noiseRuns === 1 || (seen.squares === 0 && fewest >= Math.max(2, least)))
    return { kind: gain > 0 ? 'gain' : gain === 0 ? 'level' : 'loss', gain };

  const { spread, degrees } = expectedNoise(rule.rubric, seen);
  const errors = gain / (spread * Math.sqrt(varianceOf(combine, rival, cases) + varianceOf(combine, candidate, cases)));
  const errorsAt = (chance: number) => criticalT(chance, degrees);
  // A change that is fitted to the other group gains much more there, and needs only a little luck here.
  const isAlone = otherGain === null || gain < otherGain / 2;
  const needed = errorsAt(isAlone ? CHANCE.alone : CHANCE.ofBoth);
  if (errors >= needed && fewest >= least) return { kind: 'gain', gain };
  if (errors <= -errorsAt(CHANCE.ofBoth)) return { kind: 'loss', gain };
  // The more readings a change has had, the nearer to a real gain it must be to earn another.
  const most = Math.max(least, withinHistory(rule, USUAL_MOST_READINGS));
  const isHopeful = errors > (needed * (fewest - 1)) / most || (mayTie && fewest < Math.max(2, least));
  return isHopeful && fewest < most ? readOn : { kind: gain >= 0 ? 'level' : 'behind', gain };
}
