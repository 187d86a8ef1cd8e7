import type { Reading, Rubric } from './research.js';
import { estimate } from './statistics.js';

/** One case's output, judged. */
export interface JudgedCase {
  name: string;
  /** For a veto, `passed` means that the bad thing is absent. */
  checks: { id: number; passed: boolean; evidence: string }[];
  readerScores: number[];
}

/** A reading, with what only a rubric can add. */
export interface Scored extends Reading {
  vetoed?: boolean;
  verdict?: 'PASS' | 'REVISE' | 'REWRITE';
  /** The failed checks, for the next author. */
  feedback?: string[];
}

const CHECKS_WEIGHT = 0.6;
const MOST_FEEDBACK = 8;

const mean = (values: number[]) => estimate(values).mean;

function verdictOf(total: number): NonNullable<Scored['verdict']> {
  if (total >= 0.8) return 'PASS';
  return total >= 0.5 ? 'REVISE' : 'REWRITE';
}

/** A rubric with only one of the two layers is scored by that layer alone. */
function totalOf(rubric: Rubric, judged: JudgedCase): number {
  const checks = judged.checks.filter(({ id }) => rubric.checks.some((check) => check.id === id && !check.veto));
  const passed = mean(checks.map(({ passed }) => Number(passed)));
  const liked = mean(judged.readerScores) / 10;
  if (checks.length === 0) return judged.readerScores.length === 0 ? 1 : liked;
  return judged.readerScores.length === 0 ? passed : CHECKS_WEIGHT * passed + (1 - CHECKS_WEIGHT) * liked;
}

export function scoreRubric(rubric: Rubric, cases: JudgedCase[]): Scored {
  const totals = cases.map((judged) => totalOf(rubric, judged));
  const failed = cases.flatMap(({ name, checks }) =>
    rubric.checks.flatMap((check) =>
      checks
        .filter(({ id, passed }) => id === check.id && !passed)
        .map(({ evidence }) => ({ ...check, name, evidence })),
    ),
  );
  const vetoed = failed.some(({ veto }) => veto);
  const total = rubric.combine === 'min' ? Math.min(...totals) : mean(totals);
  // A vetoed baseline scores nothing, so that the first sound version beats it.
  const value = vetoed ? 0 : Math.round(total * 1e6) / 1e6;
  const feedback = failed
    .toSorted((a, b) => Number(b.veto) - Number(a.veto))
    .slice(0, MOST_FEEDBACK)
    .map(({ name, veto, text, evidence }) => `${name}: ${veto ? 'veto' : 'failed'} "${text}" ${evidence}`.trim());
  return { value, pass: verdictOf(value) === 'PASS', others: {}, vetoed, verdict: verdictOf(value), feedback };
}

/** What the next author is told of a version: the last of its readings speaks for it. */
export function feedbackOf(readings: Scored[]): string[] {
  const { verdict, feedback = [] } = readings.at(-1) ?? {};
  return verdict ? [`The verdict on it is ${verdict}.`, ...feedback] : [];
}
