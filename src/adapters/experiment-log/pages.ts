import { describeGain, type Gain } from '../../domain/experiment/gain.js';
import type { Research, Row, Units } from '../../domain/experiment/research.js';
import type { CaseChange } from '../../domain/experiment/rubric-record.js';
import { boundText, targetIn } from '../../domain/experiment/units.js';
import { describeSpend, type Spend } from '../../domain/run/spend.js';
import { chartSvg } from '../../domain/text/chart.js';
import { inertMarkdown } from '../../domain/text/inert-text.js';
import { bullets, count, excerpt, fenced } from '../../domain/text/text.js';
import { casesSection } from './cases.js';
import { INCOMPARABLE, shown, signed } from './marks.js';

export interface Handoff {
  run: string;
  rows: Row[];
  /** What the last crash printed. */
  output: string;
}

export interface Report {
  /** Those that the rows were recorded under: one for the run, and one for each that it went on from. */
  keys: string[];
  status: string;
  reason: string | null;
  branch: string;
  bestBranch: string;
  baseline: number | null;
  best: number | null;
  units?: Units;
  gain: Gain | null;
  /** A rubric's. */
  cases?: CaseChange[];
  spend: Spend;
  notes: string[];
}

const page = (...blocks: string[]) => `${blocks.filter(Boolean).join('\n\n')}\n`;
const section = (title: string, body: string) => body && `## ${title}\n\n${body}`;
const isComparable = (row: Row) => !row.notes.includes(`(${INCOMPARABLE})`);

function table(rows: Row[], metric: string): string {
  if (rows.length === 0) return '';
  const lines = rows.map((row) => [
    row.iteration,
    row.commit.slice(0, 7),
    shown(row.metric),
    signed(row.delta),
    inertMarkdown(row.description, 200),
    inertMarkdown(row.notes, 300),
  ]);
  const header = ['#', 'Commit', inertMarkdown(metric, 60), 'Delta', 'Change', 'Notes'];
  return [header, header.map(() => '---'), ...lines].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function logEntry({ metric }: Research, row: Row): string {
  const title = row.status === 'baseline' ? 'Baseline' : `Iteration ${row.iteration}: ${row.status}`;
  const delta = row.delta === null ? '' : ` (${signed(row.delta)})`;
  const facts = [
    row.status === 'baseline' ? '' : `Hypothesis: ${inertMarkdown(row.description, 1000)}`,
    `${inertMarkdown(metric.name, 60)}: ${row.metric === null ? 'no value' : shown(row.metric)}${delta}`,
    row.notes && `Notes: ${inertMarkdown(row.notes, 1000)}`,
    row.commit && `Commit: ${row.commit.slice(0, 7)}`,
    `Time: ${row.timestamp}`,
  ];
  return `## ${title}\n\n${bullets(facts.filter(Boolean))}`;
}

export function handoffPage({ metric, tag }: Research, { run, rows, output }: Handoff): string {
  return page(
    `# Handoff: ${tag}`,
    'The run paused, because one experiment after another crashed. It spends nothing until it is resumed, and what it has kept is safe.',
    section('What was tried', table(rows, metric.name)),
    section('The last output', output.trim() && fenced(excerpt(output, 6000))),
    '## What to do',
    'If the cause is on the machine, such as a full disk or a missing tool, mend it. If the agent is on the wrong track, steer it. Then resume:',
    fenced(`autoresearch steer ${run} "what to try, or to leave alone"\nautoresearch resume ${run}`, 'sh'),
    `To change the evaluator or the settings, end the run with \`autoresearch abort ${run}\`, make the change, and repeat your \`optimize\` command with \`-c\`.`,
  );
}

function outcome({ baseline, best, gain }: Report): string {
  if (baseline === null || best === null) return 'no baseline was measured';
  if (best === baseline && !gain) return `still at the baseline, ${shown(baseline)}`;
  return `${shown(baseline)} → ${shown(best)}`;
}

export function reportPage(research: Research, report: Report, rows: Row[], chartFile: string): string {
  const { metric } = research;
  const having = (status: Row['status']) => rows.filter((row) => row.status === status);
  const [kept, discarded, crashed] = [having('keep'), having('discard'), having('crash')];
  const failed = rows.filter((row) => row.status === 'discard' || row.status === 'crash');
  const target = metric.target ? `; the target is \`${boundText(metric.target)}\`` : '';
  const stale = rows.filter((row) => !isComparable(row)).length;
  const staleNote = `The chart leaves out ${count(stale, 'row')} scored by another evaluator or rubric.`;
  return page(
    `# Final report: ${research.tag}`,
    inertMarkdown(research.goal, 1000),
    bullets([
      `Status: ${report.status}${report.reason ? `, ${inertMarkdown(report.reason, 500)}` : ''}`,
      `${inertMarkdown(metric.name, 60)}: ${outcome(report)}${target}`,
      ...(report.gain ? [`Gain: ${describeGain(report.gain, inertMarkdown(metric.name, 60))}`] : []),
      ...(!report.gain && report.best !== report.baseline
        ? ['These figures are from the search. No final measurement has confirmed them.']
        : []),
      `${count(kept.length + failed.length, 'iteration')}: ${kept.length} kept, ${discarded.length} discarded, ${crashed.length} crashed`,
      `Spent: ${describeSpend(report.spend)}`,
      `The kept commits are on \`${report.bestBranch}\`, and every attempt is on \`${report.branch}\`.`,
    ]),
    `![The metric by iteration](${chartFile})`,
    section('Kept', table(kept, metric.name)),
    section(failed.length > 20 ? 'The last 20 that were not kept' : 'Not kept', table(failed.slice(-20), metric.name)),
    section('Cases', casesSection(report.cases ?? [])),
    section(
      'Notes',
      bullets([...report.notes, ...(stale > 0 ? [staleNote] : [])].map((note) => inertMarkdown(note, 500))),
    ),
  );
}

export function reportChart(research: Research, report: Report, rows: Row[]): string {
  const { name, direction } = research.metric;
  return chartSvg({
    title: `${name}: ${outcome(report)}`,
    xLabel: 'Iteration',
    yLabel: `${name} (${direction === 'minimize' ? 'lower' : 'higher'} is better)`,
    target: targetIn(research.metric, report.units)?.value ?? null,
    legend: { kept: 'baseline or kept', other: 'discarded', missing: 'crashed or not measured' },
    points: rows.filter(isComparable).map((row) => ({
      x: row.iteration,
      y: row.metric,
      kept: row.status === 'baseline' || row.status === 'keep',
      title: `${row.iteration}. ${row.status} ${shown(row.metric)}: ${row.description}`,
    })),
  });
}
