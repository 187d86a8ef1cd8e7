import { count, oneLine } from '../text/text.js';

/** Shell commands by name, in the order they run. */
export type Gates = Record<string, string>;

export interface GateRun {
  name: string;
  command: string;
  passed: boolean;
  /** Null when it was stopped at its deadline or by a signal. */
  exitCode: number | null;
  durationMs: number;
  failingTests: number | null;
  /** An excerpt, for a red gate only. */
  output: string;
  logFile: string;
}

export interface Weakening {
  path: string;
  problem: string;
}

/** What the browser made of a tree. Unless it is `not checked`, the runs also hold one named `ui`. */
export interface UiReport {
  state: 'passed' | 'failed' | 'not checked';
  why: string | null;
  /** PNG files in the run's attachments folder. */
  screenshots: { name: string; path: string }[];
}

/** The hard gate's evidence about one tree. */
export interface GateReport {
  empty: boolean;
  runs: GateRun[];
  weakenings: Weakening[];
  /** For the reviewer's eyes; never red. */
  remarks: string[];
  /** What else makes the tree red: failed CI, a maintainer's request, a merge conflict. The first line names it. */
  objections: string[];
  /** Absent when the UI gate is off. */
  ui?: UiReport;
}

export const BLANK_REPORT: GateReport = { empty: false, runs: [], weakenings: [], remarks: [], objections: [] };

export function redRuns(report: GateReport): GateRun[] {
  return report.runs.filter(({ passed }) => !passed);
}

export function isGreen(report: GateReport): boolean {
  return !report.empty && redRuns(report).length === 0 && report.weakenings.length + report.objections.length === 0;
}

/** `none` when the project has no gate, which must never read as "tests passed". */
export type GateState = 'green' | 'red' | 'none' | 'not run';

export function gateStateOf(report: GateReport | null, hardGate: boolean): GateState {
  if (!report || report.empty || !hardGate) return 'not run';
  if (!isGreen(report)) return 'red';
  return report.runs.length > 0 ? 'green' : 'none';
}

export function describeWeakening({ path, problem }: Weakening): string {
  return `${path}: ${problem}`;
}

export function headline(objection: string): string {
  return oneLine(objection.split('\n')[0] ?? '', 120);
}

export function describeGate(report: GateReport): string {
  if (report.empty) return 'red: nothing was changed';
  const runs = report.runs.map(({ name, passed }) => `${name} ${passed ? 'passed' : 'failed'}`);
  const exam = report.weakenings.length > 0 ? [`${count(report.weakenings.length, 'weakening')} of the exam`] : [];
  const parts = [...runs, ...exam, ...report.objections.map(headline)];
  const unchecked = report.ui?.state === 'not checked' ? '; ui not checked' : '';
  if (parts.length === 0) return `no gate command was run${unchecked}`;
  return `${isGreen(report) ? 'green' : 'red'}: ${parts.join(', ')}${unchecked}`;
}
