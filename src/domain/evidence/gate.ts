import { count, oneLine } from '../text/text.js';
import type { UiReport } from '../ui/report.js';
import { type Doubt, isAsked } from './doubt.js';
import { NO_PROOF, type Proof } from './proof.js';

/** Shell commands by name, in the order they run. */
export type Gates = Record<string, string>;

export interface GateRun {
  name: string;
  command: string;
  passed: boolean;
  /** It has not passed, but fails only as it does on the base. */
  isKnownFailure?: true;
  /** Null when it was stopped at its deadline or by a signal. */
  exitCode: number | null;
  durationMs: number;
  failingTests: number | null;
  /** The first of the tests that make it red, each with why. */
  failures?: string[];
  /** An excerpt, for a red gate only. */
  output: string;
  logFile: string;
}

/** The hard gate's evidence about one tree. */
export interface GateReport {
  empty: boolean;
  /** Nothing was changed, and the gates ran all the same, since an agent says that the issue is done already. */
  isUnchanged?: true;
  runs: GateRun[];
  doubts: Doubt[];
  proof: Proof;
  /** Tests that both failed and passed on one tree. */
  flaky: string[];
  hasRunTests: boolean;
  /** For the reviewer's eyes; never red. */
  remarks: string[];
  /** What else makes the tree red: failed CI, a maintainer's request, a merge conflict. The first line names it. */
  objections: string[];
  /** Absent when the UI gate is off. */
  ui?: UiReport;
}

export const BLANK_REPORT: GateReport = {
  empty: false,
  runs: [],
  doubts: [],
  proof: NO_PROOF,
  flaky: [],
  hasRunTests: false,
  remarks: [],
  objections: [],
};

const CHECKS_TEXT = /lint|format|fmt|style|syntax|type|tsc|mypy|vet|clippy|ruff|audit|\bdocs?\b|spell|licen[cs]e/i;
const BUILDS = /build|compile|assemble|bundle|generate|codegen|prepare|setup|install|migrat/i;
const RUNS_TESTS =
  /(^|[;&\n]) *(npx |python3? -m |\.\/)?((npm|pnpm|yarn|bun|go|cargo|make|mvnw?|gradlew?)( run)? test|node --test|pytest|unittest|jest|vitest|mocha)\b|AUTORESEARCH_JUNIT/;

/** The name of a gate of another project in the repository. */
export const gateIn = (kind: string, folder: string) => `${kind} in ${folder || '.'}`;
const kindOf = (name: string) => name.replace(/ in .+/, '');
export const isOfAnotherProject = (name: string) => kindOf(name) !== name;
export const folderOfGate = (name: string) => / in (.+)/.exec(name)?.[1] ?? null;

/** Any gate runs tests, unless its name says that it does something else and its command does not say otherwise. */
export function isTestGate(name: string, command: string): boolean {
  const kind = kindOf(name);
  return /test|spec/i.test(kind) || RUNS_TESTS.test(command) || !(CHECKS_TEXT.test(kind) || BUILDS.test(kind));
}

export function testGatesOf(gates: Gates): string[] {
  return Object.entries(gates).flatMap(([name, command]) => (isTestGate(name, command) ? name : []));
}

/** The named gates, and the earlier ones whose output they may need. A linter has none. */
export function gatesNeededFor(gates: Gates, names: string[]): Gates {
  const all = Object.entries(gates);
  const upToLast = all.slice(0, all.findLastIndex(([name]) => names.includes(name)) + 1);
  const isLinter = (name: string, command: string) => !isTestGate(name, command) && !BUILDS.test(kindOf(name));
  return Object.fromEntries(upToLast.filter(([name, command]) => names.includes(name) || !isLinter(name, command)));
}

/** Those whose output an app may need. */
export function buildGatesOf(gates: Gates): Gates {
  const builds = Object.entries(gates).filter(
    ([name, command]) => !isTestGate(name, command) && BUILDS.test(kindOf(name)),
  );
  return Object.fromEntries(builds);
}

export const isRedRun = ({ passed, isKnownFailure }: GateRun) => !passed && !isKnownFailure;

export function redRuns(report: GateReport): GateRun[] {
  return report.runs.filter(isRedRun);
}

/** Nothing holds up a review. There may be doubts, known failures among them. */
export function isGreen(report: GateReport): boolean {
  return !report.empty && redRuns(report).length === 0 && report.objections.length === 0;
}

/** A UI check that could not run is no pass, though it is not red either. */
export const isUiUnchecked = ({ ui }: GateReport) => ui?.state === 'not checked';

/** `none` when the project has no gate, which must never read as "tests passed". */
export type GateState = 'green' | 'red' | 'known failures' | 'none' | 'not run';

export function gateStateOf(report: GateReport | null, hardGate: boolean): GateState {
  if (!report || report.empty || !hardGate) return 'not run';
  if (!isGreen(report)) return 'red';
  if (report.runs.some(({ isKnownFailure }) => isKnownFailure)) return 'known failures';
  return report.runs.length > 0 ? 'green' : 'none';
}

export function describeFlaky(name: string): string {
  return `This is flaky, as it both failed and passed on one tree: ${name}.`;
}

export function headline(objection: string): string {
  return oneLine(objection.split('\n')[0] ?? '', 120);
}

export function describeGate(report: GateReport): string {
  if (report.empty) return 'red: nothing was changed';
  const runs = report.runs.map(
    ({ name, passed, isKnownFailure }) =>
      `${name} ${passed ? 'passed' : `failed${isKnownFailure ? ' as on the base' : ''}`}`,
  );
  const parts = [...runs, ...report.objections.map(headline)];
  const asked = report.doubts.filter(isAsked).length;
  const doubts = asked > 0 && isGreen(report) ? `; ${count(asked, 'doubt')}` : '';
  const unchecked = isUiUnchecked(report) ? '; ui not checked' : '';
  if (parts.length === 0) return `no gate command was run${doubts}${unchecked}`;
  return `${gateStateOf(report, true)}: ${parts.join(', ')}${doubts}${unchecked}`;
}
