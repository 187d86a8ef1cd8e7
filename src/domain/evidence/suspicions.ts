// What the runs turn up short of a red gate, before it is grouped into doubts.
import { duration, excerpt } from '../text/text.js';
import type { Suspicion } from './doubt.js';
import { isTestFile } from './exam/paths.js';
import {
  failuresOf,
  hasFailed,
  hasTimedOut,
  idOf,
  isWholeGate,
  nameOf,
  newFailures,
  resultsOf,
  unpaired,
} from './outcome.js';
import { type Locate, lostTests, newcomers, type Runs, silencedBySource } from './regressions.js';
import { NESTING, type TestResult } from './test-result.js';

const LONGEST_OUTPUT = 700;

const shown = (output = '') => excerpt(output.trim(), LONGEST_OUTPUT);

/** Of a gate that counts as one test. Long outputs are cut, and a new failure could hide in what is left out. */
function outputsOf({ head, base, oldExam }: Runs): string {
  const before = new Set(base?.output.split('\n'));
  const added = head.output.split('\n').filter((line) => !before.has(line));
  return [
    `On the base:\n${shown(base?.output)}`,
    `Now:\n${shown(head.output)}`,
    head.output.length > LONGEST_OUTPUT && `Lines that are new:\n${shown(added.join('\n')) || '(none)'}`,
    oldExam && oldExam.output !== head.output && `Now, with the base's tests:\n${shown(oldExam.output)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function knownFailures(runs: Runs): Suspicion[] {
  const { head, base } = runs;
  const fresh = new Set(newFailures(head, base).map(idOf));
  const known = failuresOf(head).filter((test) => !fresh.has(idOf(test)));
  return known.map((test) => ({
    kind: 'known-failure',
    path: test.path ?? null,
    subject:
      hasTimedOut(head) && isWholeGate(test)
        ? `the ${head.name} gate (timeout after ${duration(head.durationMs)})`
        : nameOf(test, head),
    detail: isWholeGate(test) ? outputsOf(runs) : shown(test.output),
  }));
}

/** The base's tests that fail on the new code, each with what it did on the base. */
function failingInOldExam({ head, base, oldExam }: Runs): { test: TestResult; wasRed: boolean; output?: string }[] {
  const failures = oldExam ? newFailures(oldExam, head) : [];
  if (!base || failures.length === 0) return [];
  const [before, now, old] = [resultsOf(base), resultsOf(head), resultsOf(oldExam)];
  const crashes = new Map(failures.filter(({ title }) => title === null).map((crash) => [crash.group, crash]));
  const kept = [...before.values()].filter((test) => hasFailed(test) && !hasFailed(now.get(idOf(test))));
  // A red test that the old exam could not even load has not been satisfied either.
  const unloaded = kept.flatMap((test) => {
    const crash = !old.has(idOf(test)) && (crashes.get(test.group) ?? crashes.get(''));
    return crash ? { test, wasRed: true, output: crash.output } : [];
  });
  const crashedBefore = new Set(failuresOf(base).flatMap(({ group, title }) => (title === null ? group : [])));
  const failing = failures.map((test) => {
    const earlier = before.get(idOf(test));
    const wasRed = earlier ? hasFailed(earlier) : crashedBefore.has(test.group) || crashedBefore.has('');
    return { test, wasRed, output: test.output };
  });
  return [...unloaded, ...failing];
}

const leafOf = ({ title, group }: TestResult) =>
  title?.split(new RegExp(`${NESTING}|::`)).at(-1) ?? group.split('/').at(-1) ?? '';

/** `movedTo` are the tests that are new in any gate. */
function ofGate(runs: Runs, locate: Locate, movedTo: TestResult[]): Suspicion[] {
  const { head } = runs;
  const bySource = new Set(silencedBySource(runs, locate));
  const pathOf = (test: TestResult) => locate(test) ?? test.path ?? null;
  const lost = new Set(unpaired(lostTests(runs, locate), movedTo, leafOf));
  const lostIds = new Set([...lost].map(idOf));
  const failing = failingInOldExam(runs);
  const failingIds = new Set(failing.map(({ test }) => idOf(test)));
  const [now, old] = [resultsOf(head), resultsOf(runs.oldExam)];
  const fate = (test: TestResult) => (now.has(idOf(test)) ? ' (skipped)' : ' (removed)');
  return [
    ...failing.map(
      ({ test, wasRed, output }): Suspicion => ({
        kind: wasRed ? 'unsatisfied' : 'broken',
        path: pathOf(test),
        subject: nameOf(test, head) + (lostIds.has(idOf(test)) ? fate(test) : ''),
        detail: shown(output),
      }),
    ),
    ...[...lost]
      .filter((test) => !failingIds.has(idOf(test)))
      .map(
        (test): Suspicion => ({
          kind: hasFailed(test) && old.get(idOf(test))?.status !== 'passed' ? 'unsatisfied' : 'removed',
          path: pathOf(test),
          subject: nameOf(test, head) + fate(test),
          isBySource: bySource.has(test),
          detail:
            old.get(idOf(test))?.status === 'passed' ? 'As it was on the base, it still passes on the new code.' : '',
        }),
      ),
  ];
}

/** New tests, and those that the base could not load, have no earlier result that they could lose. */
function neverRun({ head, base, failFirst }: Runs, locate: Locate): Suspicion[] {
  if (!base || !head.tests) return [];
  const [before, now] = [resultsOf(base), resultsOf(head)];
  const gone = base.tests?.filter((test) => !now.has(idOf(test))) ?? [];
  const arrived = head.tests.filter((test) => test.status === 'skipped' && !before.has(idOf(test)));
  const skipped = unpaired(
    arrived,
    gone.filter(({ status }) => status === 'skipped'),
    leafOf,
  );
  const heard = new Set([...head.tests, ...(base.tests ?? [])].map(({ path }) => path));
  const silent = failFirst?.tests?.flatMap(({ path }) => (path && isTestFile(path) && !heard.has(path) ? path : []));
  return [
    ...skipped.map((test) => ({ path: locate(test) ?? test.path ?? null, subject: `${nameOf(test, head)} (skipped)` })),
    ...[...new Set(silent)].map((path) => ({ path, subject: `${path} (gives no result on the new code)` })),
  ].map((each) => ({ ...each, kind: 'removed', detail: '' }));
}

export function suspicionsOf(gates: Runs[], locate: Locate): Suspicion[] {
  const movedTo = gates.flatMap(({ base, head }) => [
    ...newcomers(base, head),
    ...(head.tests?.filter((test) => test.title === null && locate(test)) ?? []),
  ]);
  return gates.flatMap((runs) => [...ofGate(runs, locate, movedTo), ...neverRun(runs, locate)]);
}
