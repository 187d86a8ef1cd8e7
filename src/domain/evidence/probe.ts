// A reviewer's own tests, which catch code that is fitted to the author's.
import { folderOf } from '../text/folders.js';
import type { Flow } from '../ui/flow.js';
import type { PlayedFlow, Screenshot, UiReport } from '../ui/report.js';
import { isInTestFolder, isRunnerSetup, isSettings, isTestFile } from './exam/paths.js';
import { idOf, isWholeGate, newFailures, type Outcome, resultsOf } from './outcome.js';

export interface Probe {
  file: string;
  content: string;
  result: 'passed' | 'failed' | 'not run' | 'failed earlier';
  /** Its output, or why it was not run. */
  detail: string;
  /** Where it is a flow and no file: how that went. `file` is then its title, and `content` its steps as JSON. */
  played?: { flow: PlayedFlow; screenshots: Screenshot[] };
}

export const MOST_PROBES = 3;
export const LONGEST_PROBE = 10_000;

/** Why a probe may not be put among `files`, or null if it may. */
export function refusalOf({ file, content }: Probe, files: string[]): string | null {
  if (content.length > LONGEST_PROBE) return `it has more than ${LONGEST_PROBE} characters`;
  if (/[\\\p{Cc}]/u.test(file) || file.split('/').some((part) => /^(\.|$)/.test(part)))
    return 'it leaves the test folders';
  // Some file systems ignore case. A path below a link or a file would replace that.
  const own = `${file.toLowerCase()}/`;
  const taken = files.map((path) => `${path.toLowerCase()}/`);
  if (taken.some((path) => path.startsWith(own) || own.startsWith(path))) return 'it would replace a file';
  if (isRunnerSetup(file) || isSettings(file)) return 'it is no test';
  const isBesideTests =
    file.endsWith('_test.go') || files.some((path) => isTestFile(path) && folderOf(path) === folderOf(file));
  return isInTestFolder(file) || (isTestFile(file) && isBesideTests) ? null : 'it leaves the test folders';
}

/** What the gates made of a probe, given what they made of the head without it. */
export function probeResult(probed: Outcome[], head: Outcome[]): Pick<Probe, 'result' | 'detail'> {
  const without = (outcome: Outcome) => head.find(({ name }) => name === outcome.name);
  const [failure] = probed.flatMap((outcome) =>
    newFailures(outcome, without(outcome)).map((test) => test.output || outcome.output),
  );
  if (failure !== undefined) return { result: 'failed', detail: failure };
  const reported = probed.filter(({ tests }) => tests);
  const hasRun = (reported.length > 0 ? reported : probed).some((outcome) => {
    const before = resultsOf(without(outcome));
    return [...resultsOf(outcome).values()].some(
      (test) => test.status === 'passed' && (isWholeGate(test) || !before.has(idOf(test))),
    );
  });
  return hasRun ? { result: 'passed', detail: '' } : { result: 'not run', detail: 'no gate gave a result for it' };
}

/** What the UI gate made of a reviewer's flow. */
export function flowProbe(
  { name, steps, problem }: Flow,
  { report, faults }: { report: UiReport; faults: string[] },
): Probe {
  const file = `flow ${name}`;
  const probe = { file, content: JSON.stringify(steps) };
  const flow = report.flows?.find((each) => each.name === name);
  if (problem || !flow) return { ...probe, result: 'not run', detail: problem ?? report.why ?? '' };
  const played = { flow, screenshots: report.screenshots.filter((shot) => shot.name === file) };
  if (flow.result !== 'failed') return { ...probe, played, result: 'passed', detail: '' };
  return {
    ...probe,
    played,
    result: 'failed',
    detail: faults.filter((fault) => fault.startsWith(`${file}: `)).join('\n\n'),
  };
}

export function describeProbe({ file, result, detail }: Omit<Probe, 'content'>): string {
  return `${file}: ${result}${result === 'not run' && detail ? `, because ${detail}` : ''}`;
}
