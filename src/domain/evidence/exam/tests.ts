import type { Weakening } from '../gate.js';
import type { ExamReport, FileChange, Side } from './change.js';
import type { Dialect } from './dialect.js';
import { go } from './dialect-go.js';
import { java } from './dialect-java.js';
import { javascript } from './dialect-javascript.js';
import { python } from './dialect-python.js';
import { moduleName, rust } from './dialect-rust.js';
import { scan } from './source.js';
import { countAssertions, isTestPath, readSuite, type Suite, type Test } from './suite.js';
import { absorbed, callsIn, pairTests } from './trace.js';

const DIALECTS = [javascript, python, go, rust, java];
const HELPER_NAME =
  /^_?(check|verify|ensure|must|should|require|validate|compare|run_?(test|case)|test|unwrap$|expect$)/i;
const HELPER_MODULE = /helper|util|support|common|conftest|testing|["']\.\//;

/** A helper in an unchanged file cannot be read, so a new call that looks like one gets the benefit of the doubt. */
function callsUnseenHelper(old: Test, test: Test, suite: Suite): boolean {
  const text = suite.files.find(({ path }) => path === test.path)?.source.text ?? '';
  const imports = text.match(/^\s*(import\s*\{[^}]*\}.*|(import|from|use)\b.*|.*\brequire\(.*)/gm) ?? [];
  const imported = imports.filter((line) => HELPER_MODULE.test(line)).flatMap((line) => line.split(/\W+/));
  const isHelper = (name: string) =>
    HELPER_NAME.test(name) ||
    imported.includes(name) ||
    [`${name}(t,`, `${name}(t)`, `self.${name}(`].some((call) => test.body.code.includes(call));
  const isUnseen = (name: string) => !suite.functions.some((known) => known.name === name);
  const isFramework = (name: string) =>
    /^(assert|require$)/.test(name) || (name === 'expect' && !test.path.endsWith('.rs'));
  return callsIn(test.body).some(
    (name) => !old.uses.has(name) && !isFramework(name) && isUnseen(name) && isHelper(name),
  );
}

function whatHappened(old: Test, test: Test | undefined, suite: Suite): string | null {
  if (!test) return 'was deleted, commented out or is no longer declared as a test';
  if (!test.isRun) return `is now in ${test.path}, where the runner does not look`;
  if (test.skips > old.skips) return 'is now skipped';
  return old.assertions && !test.assertions && !callsUnseenHelper(old, test, suite)
    ? 'was left with no assertion'
    : null;
}

function newFocuses(before: Suite, after: Suite): Weakening[] {
  const total = (files: Suite['files']) => files.reduce((sum, { focuses }) => sum + focuses, 0);
  if (total(after.files) <= total(before.files)) return [];
  return after.files
    .filter(({ path, focuses }) => isTestPath(path) && focuses > total(before.files.filter((old) => old.path === path)))
    .map(({ path }) => ({ path, problem: 'a test is focused, which keeps the others from running' }));
}

/** Ways to switch off tests in files that did not change. */
function switchedOff({ path, before, after }: FileChange, changes: FileChange[]): Weakening[] {
  if (path.endsWith('_test.go')) {
    const dropsResult = (text: string | null) => {
      const main = go.parse(scan(text ?? '', 'go'), '').functions.find(({ name }) => name === 'TestMain');
      return (
        main !== undefined && (!/\w\.Run\(\)|\(\w*,? ?m[,)]/.test(main.body.code) || /Exit\(0\)/.test(main.body.code))
      );
    };
    return dropsResult(after) && !dropsResult(before)
      ? [{ path, problem: 'TestMain does not report the result of the tests' }]
      : [];
  }
  if (!path.endsWith('.rs') || after === null) return [];
  const declared = (text: string | null) =>
    [...scan(text ?? '', 'rust').code.matchAll(/(#\[cfg\(test\)\]\s*)?(?:pub\s+)?\bmod\s+(\w+)\s*;/g)].flatMap(
      ([, mark, name = '']) => (mark || /(^|_)tests?($|_)/.test(name) ? [name] : []),
    );
  const isKept = (name: string) =>
    changes.some(
      (other) => declared(other.after).includes(name) || (other.after === null && moduleName(other.path) === name),
    );
  return declared(before)
    .filter((name) => !isKept(name))
    .map((name) => ({ path, problem: `the test module "${name}" is no longer compiled` }));
}

function inspectDialect(dialect: Dialect, changes: FileChange[], commands: Record<Side, string>): ExamReport {
  const all = readSuite(changes, 'before', dialect, commands.before);
  const before = { ...all, tests: all.tests.filter(({ isRun }) => isRun) };
  const after = readSuite(changes, 'after', dialect, commands.after);
  const pairs = pairTests(before.tests, after.tests);
  const dataFiles = changes.filter(({ path }) => isTestPath(path) && !DIALECTS.some(({ files }) => files.test(path)));
  const data = (side: Side) => dataFiles.map((change) => scan(change[side] ?? '', 'js'));
  const folded = absorbed(before, after, pairs, { before: data('before'), after: data('after') });

  const weakenings = before.tests.flatMap((old) => {
    const problem = folded.has(old) ? null : whatHappened(old, pairs.get(old), after);
    return problem ? [{ path: old.path, problem: `the test "${old.name}" ${problem}` }] : [];
  });
  const remarks = [...folded].map(
    ({ path, name }) => `${path}: the test "${name}" is gone, and seems to live on in others.`,
  );
  const paths = new Set([...before.tests, ...after.tests].map(({ path }) => path));
  const total = ({ files }: Suite) =>
    files
      .filter(({ path }) => paths.has(path) || isTestPath(path))
      .reduce((sum, { source }) => sum + countAssertions(source.code, dialect), 0);
  const thinner = [...pairs].filter(([old, test]) => test.assertions < old.assertions);
  for (const [old, test] of thinner) {
    remarks.push(
      `${test.path}: assertions in the test "${test.name}" went from ${old.assertions} to ${test.assertions}.`,
    );
  }
  if (!thinner.length && !weakenings.length && total(after) < total(before)) {
    remarks.push(`Assertions in the changed test files went from ${total(before)} to ${total(after)}.`);
  }
  return { weakenings: [...weakenings, ...newFocuses(before, after)], remarks };
}

/** Follows every test that ran at the base to what it has become. */
export function inspectTests(changes: FileChange[], commands: Record<Side, string>): ExamReport {
  const reports = DIALECTS.map((dialect) => inspectDialect(dialect, changes, commands));
  return {
    weakenings: [
      ...reports.flatMap(({ weakenings }) => weakenings),
      ...changes.flatMap((change) => switchedOff(change, changes)),
    ],
    remarks: reports.flatMap(({ remarks }) => remarks),
  };
}
