// What one gate made of one tree.
import { failedSteps } from '../shell/strict.js';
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

export const outcomeNamed = (outcomes: Outcome[], name: string) => outcomes.find((outcome) => outcome.name === name);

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

export const isRed = (outcome: Outcome) => failuresOf(outcome).length > 0;

/** Takes out of `tests` one for each of `others` with the same key. */
export function unpaired(tests: TestResult[], others: TestResult[], keyOf: (test: TestResult) => string): TestResult[] {
  const spare = new Map<string, number>();
  for (const key of others.map(keyOf)) spare.set(key, (spare.get(key) ?? 0) + 1);
  return tests.filter((test) => {
    const left = spare.get(keyOf(test)) ?? 0;
    spare.set(keyOf(test), left - 1);
    return left <= 0;
  });
}

/** The failures that `earlier` did not have. One that has only moved to another file is not among them. */
export function newFailures(outcome: Outcome, earlier: Outcome | undefined): TestResult[] {
  const [before, now] = [resultsOf(earlier), resultsOf(outcome)];
  const failures = failuresOf(outcome);
  const arrived = failures.filter((test) => !before.has(idOf(test)));
  const left = failuresOf(earlier).filter((test) => test.title !== null && !now.has(idOf(test)));
  const unmoved = new Set(unpaired(arrived, left, ({ title }) => title ?? ''));
  const fresh = failures.filter((test) =>
    before.has(idOf(test)) ? !hasFailed(before.get(idOf(test))) : unmoved.has(test),
  );
  if (fresh.length > 0 || failures.length === 0) return fresh;
  // No test tells of a timeout, or of another line of the gate's command.
  const steps = failedSteps(earlier?.output ?? '');
  const hasNewStep = steps.length > 0 && failedSteps(outcome.output).some((step) => !steps.includes(step));
  const endsOtherwise = failures.some(isWholeGate) && hasTimedOut(outcome) !== hasTimedOut(earlier);
  return hasNewStep || endsOtherwise ? [{ ...WHOLE, status: 'failed', output: outcome.output }] : [];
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
