import type { Rubric } from './research.js';
import { estimate } from './statistics.js';

/** One case's output, judged. */
export interface JudgedCase {
  /** For a veto, `passed` means that the bad thing is absent. */
  checks: { id: number; passed: boolean; evidence: string }[];
  readerScores: number[];
  /** In the order of the scores. A judge need not give any. */
  readerReasons?: string[];
}

const CHECKS_WEIGHT = 0.6;

export const scoredChecks = (rubric: Rubric) => rubric.checks.filter(({ veto }) => !veto);

/** What each check and then each reader question adds to a total. A rubric with one layer is scored by that alone. */
export function weightsOf(rubric: Rubric): number[] {
  const [checks, questions] = [scoredChecks(rubric), rubric.readerQuestions];
  const ofChecks = questions.length === 0 ? 1 : checks.length === 0 ? 0 : CHECKS_WEIGHT;
  return [...checks.map(() => ofChecks / checks.length), ...questions.map(() => (1 - ofChecks) / questions.length)];
}

/** From 0 to 1, in the order of `weightsOf`. */
export function marksOf(rubric: Rubric, { checks, readerScores }: JudgedCase): number[] {
  const isPassed = (id: number) => checks.some((check) => check.id === id && check.passed);
  return [...scoredChecks(rubric).map(({ id }) => Number(isPassed(id))), ...readerScores.map((score) => score / 10)];
}

export const rounded = (score: number) => Math.round(score * 1e6) / 1e6;

/** A case's total, whatever its vetoes say. */
export function totalOf(rubric: Rubric, judged: JudgedCase): number {
  const marks = marksOf(rubric, judged);
  return rounded(weightsOf(rubric).reduce((sum, weight, index) => sum + weight * (marks[index] ?? 0), 0));
}

/** The ids of the vetoes that the output has met. */
export function vetoesOf(rubric: Rubric, { checks }: JudgedCase): number[] {
  const isFailed = (id: number) => checks.some((check) => check.id === id && !check.passed);
  return rubric.checks.flatMap(({ id, veto }) => (veto && isFailed(id) ? id : []));
}

export function combined(combine: Rubric['combine'], totals: number[]): number {
  return rounded(combine === 'min' ? Math.min(...totals) : estimate(totals).mean);
}

export function verdictOf(score: number): 'PASS' | 'REVISE' | 'REWRITE' {
  if (score >= 0.8) return 'PASS';
  return score >= 0.5 ? 'REVISE' : 'REWRITE';
}
