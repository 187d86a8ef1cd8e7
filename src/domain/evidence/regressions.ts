// The head against the baseline: what is red with no review.
import { oneLine } from '../text/text.js';
import type { GateRun } from './gate.js';
import { failuresOf, idOf, isWholeGate, nameOf, newFailures, type Outcome, resultsOf, unpaired } from './outcome.js';
import type { TestResult } from './test-result.js';

/** One gate on each tree that it has run on. */
export interface Runs {
  head: Outcome;
  base?: Outcome;
  oldExam?: Outcome;
  failFirst?: Outcome;
}

/** The changed file that declares a test, or null where its file is unchanged. */
export type Locate = (test: TestResult) => string | null;

const MOST_NAMED = 10;

/** The tests that gave a result on the base, and give none or are skipped now. */
export function silenced(base: Outcome | undefined, now: Outcome): TestResult[] {
  if (!base?.tests || now.isUncollected || now.exitCode === null) return [];
  const results = resultsOf(now);
  const heardFrom = new Set(now.tests?.map(({ group }) => group));
  return base.tests.filter((test) => {
    if (test.status === 'skipped') return false;
    return test.title === null
      ? !heardFrom.has(test.group)
      : (results.get(idOf(test))?.status ?? 'skipped') === 'skipped';
  });
}

export function newcomers(base: Outcome | undefined, now: Outcome): TestResult[] {
  const before = resultsOf(base);
  return now.tests?.filter((test) => test.status !== 'skipped' && test.title !== null && !before.has(idOf(test))) ?? [];
}

/** A name that holds a time or a value from the source changes while its file does not. Such a test is not lost. */
export function lostTests({ base, head }: Runs, locate: Locate): TestResult[] {
  const [all, now] = [silenced(base, head), resultsOf(head)];
  const mayBeRenamed = (test: TestResult) => !locate(test) && !now.has(idOf(test));
  const strangers = newcomers(base, head).filter((test) => !locate(test));
  const keyOf = ({ group, mark = '' }: TestResult) => `${group} ${mark}`;
  return [...all.filter((test) => !mayBeRenamed(test)), ...unpaired(all.filter(mayBeRenamed), strangers, keyOf)];
}

/** The lost tests that no change to the exam accounts for: the source has exited early, say. */
export function silencedBySource(runs: Runs, locate: Locate): TestResult[] {
  const { base, oldExam } = runs;
  const lost = lostTests(runs, locate).filter((test) => !locate(test));
  if (!oldExam) return lost;
  const stillSilent = new Set(silenced(base, oldExam));
  // Where the old exam does not even compile, and the runner names no files, nothing can be told.
  const isUnclear = newFailures(oldExam, base).some(({ title }) => title === null);
  return lost.filter((test) => stillSilent.has(test) && !(isUnclear && !test.path));
}

/** `lost` are the silenced tests that make the gate red. */
export function gateRunOf({ head, base }: Runs, lost: TestResult[]): GateRun {
  const { name, command, exitCode, durationMs, logFile } = head;
  const [fresh, before] = [newFailures(head, base), resultsOf(base)];
  const isRed = fresh.length + lost.length > 0;
  const passed = !isRed && failuresOf(head).length === 0;
  const named = fresh.filter((test) => !isWholeGate(test));
  const failures = [
    ...named.map((test) => {
      const what = before.get(idOf(test))?.status === 'passed' ? 'It passed on the base, and fails now' : 'It fails';
      return `${nameOf(test, head)}: ${what}. ${oneLine(test.output ?? '', 300)}`.trim();
    }),
    ...lost.map(
      (test) =>
        `${nameOf(test, head)}: It ran on the base. Now it gives no result or is skipped, though its file is unchanged.`,
    ),
  ];
  return {
    ...{ name, command, exitCode, durationMs, logFile, passed },
    ...(isRed || passed ? {} : { isKnownFailure: true }),
    // Tests that never ran make any count too low, and would rank broken code above code that fails a test.
    failingTests: isRed && named.length === fresh.length ? named.length + silenced(base, head).length : null,
    failures: failures.slice(0, MOST_NAMED),
    output: passed ? '' : head.output,
  };
}
