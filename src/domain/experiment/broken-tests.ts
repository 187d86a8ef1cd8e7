// Each test that passed on the base must pass again. A guard's exit code does not tell: the code may skip or exit early.
import { failuresOf, idOf, isWholeGate, newFailures, type Outcome, resultsOf, unpaired } from '../evidence/outcome.js';
import { lostTests, newcomers } from '../evidence/regressions.js';
import { NESTING, type TestResult } from '../evidence/test-result.js';

export interface TestSources {
  /** The paths that differ from the base. */
  changed: Set<string>;
  /** The base's files that declare tests, by path. */
  texts: Map<string | undefined, string>;
}

const groupOf = ({ group }: TestResult) => group;

/** Less a known failure under a new name, and a test that a green guard has itself tried again with success. */
function failedTests(now: Outcome, onBase: Outcome): TestResult[] {
  const [before, results] = [resultsOf(onBase), resultsOf(now)];
  const retried = newcomers(onBase, now).flatMap((test) =>
    now.exitCode === 0 && test.status === 'passed'
      ? idOf({ ...test, title: test.title?.replace(/ \(\d+\)$/, '') ?? null })
      : [],
  );
  const failed = newFailures(now, onBase).filter((test) => !retried.includes(idOf(test)));
  const isStranger = (test: TestResult) => test.title !== null && !before.has(idOf(test));
  const gone = failuresOf(onBase).filter((test) => test.title !== null && !results.has(idOf(test)));
  return [...failed.filter((test) => !isStranger(test)), ...unpaired(failed.filter(isStranger), gone, groupOf)];
}

/** Its name is not written in its file, as with one test for each row of a table. */
function isGenerated({ title, path, mark }: TestResult, { texts }: TestSources): boolean {
  const [name, text] = [title?.split(NESTING).at(-1) ?? '', texts.get(path)];
  return text === undefined ? mark !== undefined && !name.endsWith(mark) : !text.includes(name);
}

/** The tests that passed on the base, and are skipped or give no result, whatever their names are now. */
export function missingTests(now: Outcome, onBase: Outcome): TestResult[] {
  return lostTests({ base: onBase, head: now }, () => null).filter(({ status }) => status === 'passed');
}

/** A test may go with the changed file that held it, or with the row that it was made from, while the others run on. */
function hasReasonToGo(now: Outcome, onBase: Outcome, sources: TestSources): (test: TestResult) => boolean {
  const [before, results] = [resultsOf(onBase), resultsOf(now)];
  const tests = now.tests ?? [];
  const running = new Set(tests.filter(({ status, title }) => status === 'passed' && title !== null).map(groupOf));
  const skipping = new Set(tests.filter((test) => test.status === 'skipped' && !before.has(idOf(test))).map(groupOf));
  return (test) => {
    if (results.has(idOf(test)) || skipping.has(test.group)) return false;
    if (sources.changed.has(test.path ?? '')) return running.size > 0;
    return running.has(test.group) && isGenerated(test, sources);
  };
}

/** The gate as a whole is among them only if it was red on the base too, so that its exit code tells nothing. */
export function brokenTests(now: Outcome, onBase: Outcome, sources: TestSources): TestResult[] {
  const failed = failedTests(now, onBase).filter((test) => onBase.exitCode !== 0 || !isWholeGate(test));
  if (failed.length > 0 || (onBase.exitCode === 0 && now.exitCode !== 0)) return failed;
  const mayGo = hasReasonToGo(now, onBase, sources);
  return missingTests(now, onBase).filter((test) => !mayGo(test));
}
