import { dirname } from 'node:path';
import type { WatchView } from '../../domain/batch/view.js';
import { describeProbe } from '../../domain/evidence/probe.js';
import { describeFinding } from '../../domain/evidence/review.js';
import { describeAnswer, describeFlow } from '../../domain/evidence/summary.js';
import { describeGain } from '../../domain/experiment/gain.js';
import type { ExperimentView } from '../../domain/experiment/view.js';
import { jsonOf, type View } from '../../domain/journal/view.js';
import { type IssueView, lifetimeOf, nextCommandOf } from '../../domain/loop/view.js';
import type { PrdView } from '../../domain/prd/run.js';
import { describeStatus, isOpen } from '../../domain/run/result.js';
import { describeSpend, dollars } from '../../domain/run/spend.js';
import { count, duration, figure, oneLine } from '../../domain/text/text.js';
import { commandLine, withProjectFlag } from './command-line.js';
import { printable } from './printable.js';

type Line = [name: string, value: string | number | null];

const GATES = {
  green: 'passed',
  red: 'red',
  'known failures': 'red, but only as on the base',
  none: 'none in this project',
  'not run': 'not run',
};

const STATES = { merged: 'merged', waiting: 'waiting to be merged', gone: 'gone', stale: 'stale' };

function branchLine({ branch, commit }: IssueView | ExperimentView): Line {
  return ['Branch', branch && `${branch}${commit ? ` at ${commit.slice(0, 8)}` : ''}`];
}

function proofLine({ proof, provenTests, flows }: IssueView): Line {
  const played = proof.filter(({ test }) => flows.some(({ name }) => test === `flow ${name}`)).length;
  const kinds = [provenTests > played && count(provenTests - played, 'test'), played > 0 && count(played, 'flow')];
  return ['Proof', provenTests > 0 ? `${kinds.filter(Boolean).join(' and ')} went from failing to passing` : null];
}

/** Flows that pass with and without the change share a line. */
function browserLines({ flows, pictures, issue }: IssueView): Line[] {
  const passed = flows.filter(({ result }) => result === 'passed').map(({ name }) => name);
  const folders = [...new Set(pictures.map(({ path }) => dirname(path)))].join(' and ');
  return [
    ...flows
      .filter(({ result }) => result !== 'passed')
      .map((flow): Line => ['Flow', describeFlow(flow) + (flow.why ? `: ${oneLine(flow.why, 200)}` : '')]),
    ['Flows', passed.length > 0 ? oneLine(`${passed.length} passed: ${passed.join(', ')}`, 200) : null],
    ['Seen', folders ? `${count(pictures.length, 'picture')} in ${folders}` : null],
    ['Report', folders ? commandLine(['report', issue]) : null],
  ];
}

function describeIssue(view: IssueView) {
  const lines: Line[] = [
    branchLine(view),
    ['Change', view.changeUrl],
    ['State', view.changeState ? STATES[view.changeState] : (view.merged && STATES.merged) || null],
    ['Gates', GATES[view.gates]],
    proofLine(view),
    ...browserLines(view),
    ...view.doubts.map((doubt): Line => ['Doubt', oneLine(`${doubt.summary}. Answer: ${describeAnswer(doubt)}`, 400)]),
    ...view.probes.map((probe): Line => ['Probe', describeProbe(probe)]),
    ...view.decisions.map((decision): Line => ['Chose', decision]),
    ...view.findings.map((finding): Line => ['Finding', describeFinding(finding)]),
    ['Score', view.score],
    ['Rounds', view.rounds],
  ];
  const next = nextCommandOf(view);
  return { name: `Issue ${view.issue}`, lines, next: next && withProjectFlag(next, view.project) };
}

function describeExperiment(view: ExperimentView) {
  const { name, baseline, best } = view.metric;
  const lines: Line[] = [
    branchLine(view),
    ['Metric', baseline === null || best === null ? name : `${name}: ${figure(baseline)} → ${figure(best)}`],
    ['Gain', view.gain && describeGain(view.gain, name)],
    ['Kept', `${view.kept} of ${view.iterations}`],
    ['Report', view.commit && !isOpen(view.status) ? 'final_report.md, beside the research' : null],
  ];
  return {
    name: 'Experiment',
    lines,
    next: isOpen(view.status)
      ? null
      : `the same command with -c ${best === null ? 'tries again' : 'goes on from the best'}`,
  };
}

function describePrd({ role, file, status }: PrdView) {
  const lines: Line[] = [['PRD', file]];
  return {
    name: role === 'prd' ? 'PRD' : 'Split',
    lines,
    next: file && status === 'completed' ? commandLine(['split', file]) : null,
  };
}

function describeWatch({ label, everyMs, today, waiting }: WatchView, hasEnded: boolean) {
  const lines: Line[] = [
    ['Label', `${label}, looked for every ${duration(everyMs)}`],
    ...(hasEnded ? [] : waiting).map(
      ({ issue, title, why }): Line => ['Waits', `Issue ${issue}, ${oneLine(title, 30)}: ${why}`],
    ),
    ['Today', today.costUsd === null ? null : dollars(today.costUsd)],
  ];
  return { name: 'Watch', lines, next: hasEnded ? commandLine(['watch', '--label', label]) : null };
}

function describe(view: View): { name: string; lines: Line[]; next: string | null } {
  if (view.kind === 'issue') return describeIssue(view);
  if (view.kind === 'prd') return describePrd(view);
  if (view.kind === 'experiment') return describeExperiment(view);
  if (view.watch) return describeWatch(view.watch, !isOpen(view.status));
  return {
    name: 'Batch',
    lines: [['Issues', `${view.completed} of ${view.total} completed`]],
    next: view.next ?? null,
  };
}

export async function printRun(view: View, { json }: { json?: boolean }): Promise<void> {
  if (json) {
    console.log(JSON.stringify(jsonOf(view)));
    return;
  }
  if (view.kind === 'batch' && view.outcomes.length > 0) {
    const { outcomeTable } = await import('./batch.js');
    console.log(`${printable(outcomeTable(view.outcomes))}\n`);
  }
  const { name, lines, next } = describe(view);
  const notes = view.notes.map((note): Line => ['Note', note]);
  const all: Line[] = [
    ['Run', view.run],
    ['Now', view.phase],
    ...lines,
    ['Spent', describeSpend(view)],
    ['In all', view.kind === 'issue' && view.earlier.agentCalls > 0 ? describeSpend(lifetimeOf(view)) : null],
    ...notes,
    ['Next', next],
  ];
  const rows = all.flatMap(([label, value]) => (value === null ? [] : `  ${label.padEnd(8)}${value}`));
  console.log(printable([`${name}: ${describeStatus(view)}`, ...rows].join('\n')));
}
