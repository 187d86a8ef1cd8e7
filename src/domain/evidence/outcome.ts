// What one gate made of one tree.
import { NESTING, type TestResult } from './test-result.js';

export interface Outcome {
  name: string;
  command: string;
  /** Null when it was stopped at its deadline or by a signal. */
  exitCode: number | null;
  durationMs: number;
  /** An excerpt. */
  output: string;
  logFile: string;
  /** Null where no runner reported any, so that the gate counts as one test. */
  tests: TestResult[] | null;
  /** What both failed and passed on this tree. It counts as passed. */
  flaky: string[];
  /** It is green only when no results are collected. */
  isUncollected?: true;
}

/** The gate as a whole. */
const WHOLE = { group: '', title: null };

export const idOf = ({ group, title }: Pick<TestResult, 'group' | 'title'>) => JSON.stringify([group, title]);
export const isWholeGate = ({ group, title }: TestResult) => group === '' && title === null;
export const hasFailed = (test: TestResult | undefined) => test?.status === 'failed';
const hasPassed = (test: TestResult | undefined) => test?.status === 'passed';
export const hasTimedOut = (outcome: Outcome | undefined) => outcome?.exitCode === null;

export function nameOf(test: TestResult, gate: Pick<Outcome, 'name'>): string {
  return isWholeGate(test) ? `the ${gate.name} gate` : [test.group, test.title].filter(Boolean).join(NESTING);
}

/** Gives each test a name of its own. */
export function numbered(tests: TestResult[]): TestResult[] {
  const seen = new Map<string, number>();
  return tests.map((test) => {
    const nth = (seen.get(idOf(test)) ?? 0) + 1;
    seen.set(idOf(test), nth);
    return nth > 1 && test.title !== null ? { ...test, title: `${test.title} (${nth})` } : test;
  });
}

/** The results by id. The gate itself is one, where it has no others or they do not explain why it is red. */
export function resultsOf(outcome: Outcome | undefined): Map<string, TestResult> {
  if (!outcome) return new Map();
  const { exitCode, output, tests } = outcome;
  const isExplained = tests && (exitCode === 0 || (exitCode !== null && tests.some(hasFailed)));
  const whole: TestResult = { ...WHOLE, status: exitCode === 0 ? 'passed' : 'failed', output };
  return new Map([...(tests ?? []), ...(isExplained ? [] : [whole])].map((test) => [idOf(test), test]));
}

export function failuresOf(outcome: Outcome | undefined): TestResult[] {
  return [...resultsOf(outcome).values()].filter(hasFailed);
}

/** The failures that `earlier` did not have. A timeout is not the same failure as any other. */
export function newFailures(outcome: Outcome, earlier: Outcome | undefined): TestResult[] {
  const before = resultsOf(earlier);
  const isNewTimeout = hasTimedOut(outcome) && !hasTimedOut(earlier);
  return failuresOf(outcome).filter(
    (test) => !hasFailed(before.get(idOf(test))) || (isNewTimeout && isWholeGate(test)),
  );
}

/** The tests that are skipped, and passed in `earlier`. */
export function newSkips(outcome: Outcome, earlier: Outcome | undefined): TestResult[] {
  const before = resultsOf(earlier);
  return outcome.tests?.filter((test) => test.status === 'skipped' && hasPassed(before.get(idOf(test)))) ?? [];
}

/** Two tries on one tree as one outcome: what passed in either has passed. */
export function reconciled(first: Outcome, second: Outcome): Outcome {
  const [before, now] = [resultsOf(first), resultsOf(second)];
  const isGreen = failuresOf(second).length === 0;
  const recovered = [...before.values()].filter(
    (test) => !hasPassed(test) && (hasPassed(now.get(idOf(test))) || (isGreen && hasFailed(test))),
  );
  const stumbled = new Set([...now.values()].filter((test) => !hasPassed(test) && hasPassed(before.get(idOf(test)))));
  return {
    ...second,
    tests: second.tests?.map((test) => (stumbled.has(test) ? { ...test, status: 'passed' } : test)) ?? null,
    flaky: [...first.flaky, ...[...recovered, ...stumbled].map((test) => nameOf(test, first))],
  };
}
