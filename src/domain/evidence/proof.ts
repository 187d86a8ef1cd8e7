import { count, oneLine } from '../text/text.js';
import { failuresOf, hasFailed, hasTimedOut, idOf, isWholeGate, nameOf, resultsOf } from './outcome.js';
import type { Locate, Runs } from './regressions.js';
import type { TestResult } from './test-result.js';

/** A test that fails on the base's code and passes on the new. */
export interface ProvingTest {
  test: string;
  /** On the base's code it could not be imported, compiled or started, so its assertions were never seen to fail. */
  weak: boolean;
}

export interface Proof {
  /** The first of them, the strong before the weak. */
  tests: ProvingTest[];
  total: number;
  /** Code has changed and the gates give per-test results, yet there is no such test. */
  isMissing: boolean;
}

export const NO_PROOF: Proof = { tests: [], total: 0, isMissing: false };

const MOST_KEPT = 20;
const CANNOT_LOAD =
  /Cannot find (module|package)|does not provide an export|ModuleNotFoundError|ImportError|could not compile|\[build failed\]|COMPILATION ERROR|Compilation failed|undefined reference|No rule to make target/;

function provingTests({ head, base, failFirst }: Runs, locate: Locate): ProvingTest[] {
  const first = failFirst ?? base;
  if (!first) return [];
  const [before, onBase] = [resultsOf(first), resultsOf(base)];
  const passing = [...resultsOf(head).values()].filter(({ status }) => status === 'passed');
  const isFlaky = (test: TestResult) => [head, base, first].some((each) => each?.flaky.includes(nameOf(test, head)));
  const failed = passing.filter((test) => hasFailed(before.get(idOf(test))) && !isFlaky(test));
  // Where a test was stopped while it ran, the later ones have only not been reached.
  const isCutShort = hasTimedOut(first) && failed.length > 0;
  const unrun =
    !isCutShort && (first.tests || failuresOf(first).length > 0)
      ? passing.filter((test) => !isWholeGate(test) && !before.has(idOf(test)))
      : [];
  const fresh = unrun.filter((test) => locate(test) && !onBase.has(idOf(test))).map((test) => nameOf(test, head));
  // One test can keep many others from loading, and then only their file or package can be named.
  const edited = unrun.flatMap((test) => locate(test) ?? []);
  const mended = failuresOf(first).length > 0 ? unrun.filter((test) => !onBase.has(idOf(test))) : [];
  const unloaded = [fresh, edited, mended.map(({ group }) => group || `the ${head.name} gate`)].find(
    (names) => names.length > 0,
  );
  return [
    ...failed.map((test) => ({
      test: nameOf(test, head),
      weak: CANNOT_LOAD.test(before.get(idOf(test))?.output ?? ''),
    })),
    ...[...new Set(unloaded)].map((test) => ({ test, weak: true })),
  ];
}

export function proofOf(testGates: Runs[], locate: Locate, hasCodeChanged: boolean, flows: ProvingTest[] = []): Proof {
  const all = [...flows, ...testGates.flatMap((runs) => provingTests(runs, locate))].sort(
    (a, b) => Number(a.weak) - Number(b.weak),
  );
  return {
    tests: all.slice(0, MOST_KEPT).map(({ test, weak }) => ({ test: oneLine(test, 200), weak })),
    total: all.length,
    isMissing: all.length === 0 && hasCodeChanged && testGates.some(({ head }) => head.tests?.length),
  };
}

function describeProvingTest({ test, weak }: ProvingTest): string {
  return weak ? `${test} (weaker: it failed only to import, compile or start)` : test;
}

export function describeProof({ tests, total }: Pick<Proof, 'tests' | 'total'>): string[] {
  const rest = total > tests.length ? [`and ${count(total - tests.length, 'more test')}`] : [];
  return [...tests.map(describeProvingTest), ...rest];
}
