// What is known of a version's cases. A reading is one case's output, produced and judged once.
import type { Rubric } from './research.js';
import {
  combined,
  type JudgedCase,
  marksOf,
  rounded,
  scoredChecks,
  totalOf,
  vetoesOf,
  weightsOf,
} from './rubric-score.js';
import { tidy } from './statistics.js';

/** One case's readings, summed up so that more of them take no more room. */
export interface Tally {
  count: number;
  mean: number;
  /** The sum of the totals' squared distances from their mean. */
  squares: number;
  /** The mean for each check and reader question. */
  marks: number[];
  /** How many readings met a veto, and the id of the last veto met. */
  vetoed: number;
  veto: number | null;
}

/** By case. Null where there is no reading yet. */
export type Tallies = (Tally | null)[];

/** How far repeated readings have differed, with the degrees of freedom that this rests on. */
export interface Scatter {
  squares: number;
  degrees: number;
}

/** The best version's readings, and what those of all other versions have shown of the noise. */
export interface RubricRating {
  tallies: Tallies;
  noise: Scatter;
  /** The agents that produced and judged. Readings by others cannot be compared with theirs. */
  readers?: string;
}

export const UNREAD: RubricRating = { tallies: [], noise: { squares: 0, degrees: 0 } };

export const countOf = (tallies: Tallies, index: number) => tallies[index]?.count ?? 0;
export const fewestOf = (tallies: Tallies, cases: number[]) => Math.min(...cases.map((at) => countOf(tallies, at)));
export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function withReading(rubric: Rubric, tallies: Tallies, index: number, judged: JudgedCase): Tallies {
  const before = tallies[index] ?? { count: 0, mean: 0, squares: 0, marks: [], vetoed: 0, veto: null };
  const count = before.count + 1;
  const including = (mean: number, value: number) => tidy(mean + (value - mean) / count);
  const total = totalOf(rubric, judged);
  const mean = including(before.mean, total);
  const [veto] = vetoesOf(rubric, judged);
  const tally = {
    count,
    mean,
    squares: before.squares + (total - before.mean) * (total - mean),
    marks: marksOf(rubric, judged).map((mark, at) => rounded(including(before.marks[at] ?? 0, mark))),
    vetoed: before.vetoed + Number(veto !== undefined),
    veto: veto ?? before.veto,
  };
  return rubric.cases.map((_, at) => (at === index ? tally : (tallies[at] ?? null)));
}

export function pooled(noise: Scatter, ...versions: Tallies[]): Scatter {
  const tallies = versions.flat().filter((tally) => tally !== null);
  return {
    squares: noise.squares + sum(tallies.map(({ squares }) => squares)),
    degrees: noise.degrees + sum(tallies.map(({ count }) => count - 1)),
  };
}

/** Most of a case's readings must agree, or one slip of the judge would let any change beat the version. */
export function isVetoed(tallies: Tallies, cases: number[]): boolean {
  return cases.some((index) => 2 * (tallies[index]?.vetoed ?? 0) > countOf(tallies, index));
}

/** A vetoed version scores nothing, so that the first sound one beats it. */
export function scoreOf(combine: Rubric['combine'], tallies: Tallies, cases: number[]): number {
  const means = cases.map((index) => tallies[index]?.mean ?? 0);
  return isVetoed(tallies, cases) ? 0 : combined(combine, means);
}

/** The variance of that score, in units of one reading's. */
export function varianceOf(combine: Rubric['combine'], tallies: Tallies, cases: number[]): number {
  const each = cases.map((index) => 1 / countOf(tallies, index));
  return combine === 'min' ? Math.max(...each) : sum(each) / cases.length ** 2;
}

const PRIOR_DEGREES = 2;

/** A few readings can agree by chance, so a judge is first taken to flip an answer now and then. */
export function expectedNoise(rubric: Rubric, seen: Scatter): { spread: number; degrees: number } {
  const scored = scoredChecks(rubric).length;
  const [heaviest = 0] = scored > 0 ? weightsOf(rubric) : [];
  const usual = Math.max(0.04, heaviest / 3);
  const degrees = seen.degrees + PRIOR_DEGREES;
  return { spread: Math.sqrt((seen.squares + PRIOR_DEGREES * usual ** 2) / degrees), degrees };
}
