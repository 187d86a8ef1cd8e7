import { type Lab, type Lesson, strategyOf } from '../experiment/lab.js';
import type { Research } from '../experiment/research.js';
import { bullets, clip, fenced, figure } from '../text/text.js';
import { type Attach, type Brief, section } from './frame.js';

/** What went wrong with a change that its author may repair. */
export interface Breakage {
  kind: 'crash' | 'guard';
  why: string;
  output: string;
  /** The change is not what broke. */
  isBeyondRepair?: boolean;
}

const LONGEST_DIFF = 4000;

const HYPOTHESIS_ANSWER = `End with one JSON object, and nothing after it:
{"hypothesis":"the change, and why it should move the metric, in one sentence"}`;

const quoted = (items: string[]) => items.map((item) => `\`${item}\``).join(', ');

function terms(research: Research): string[] {
  const { metric, scorer, allowed, forbidden, guard, dir } = research;
  const target = metric.target ? `, until it is ${metric.target.comparison} ${metric.target.value}` : '';
  const place = dir === '.' ? '' : ` in ${dir}`;
  const rules = [
    `You may change only: ${quoted(allowed)}`,
    ...(forbidden.length > 0 ? [`Never change: ${quoted(forbidden)}`] : []),
    scorer.kind === 'command'
      ? `It is measured by \`${scorer.command}\`${place}`
      : 'It is scored by judging what it produces on fixed cases',
    ...(guard ? [`This must keep passing: \`${guard}\`${place}`] : []),
    ...research.advice,
  ];
  return [
    ...section('Goal', `${research.goal}\n\nTo ${metric.direction}: ${metric.name}${target}.`),
    ...section('Rules', bullets(rules)),
  ];
}

function lessons(list: Lesson[]): string {
  const line = ({ iteration, status, metric, description, notes }: Lesson) =>
    `#${iteration} ${status}${metric === null ? '' : ` at ${figure(metric)}`}: ${description}${notes && ` (${notes})`}`;
  return bullets(list.map(line));
}

export function experimentBrief(research: Research, lab: Lab, lastDiff: string, attach: Attach): Brief {
  const rest = lastDiff.length > LONGEST_DIFF ? `\n\nThe whole diff is in ${attach('last.diff', lastDiff)}` : '';
  const noise =
    lab.best.spread > 0
      ? ` Measurements vary by about ${figure(lab.best.spread)}, so a smaller gain will not show.`
      : '';
  const sections = [
    ...terms(research),
    ...section(
      'Where it stands',
      `The baseline was ${figure(lab.baseline)}. The best, which your checkout holds, is ${figure(lab.best.mean)}.${noise}\n\n${bullets(lab.feedback)}`,
    ),
    ...section('Recent attempts', lessons(lab.recent)),
    ...section('Near misses', lessons(lab.nearMisses)),
    ...section('The last attempt', lastDiff && fenced(clip(lastDiff, LONGEST_DIFF), 'diff') + rest),
    ...section('Strategy', strategyOf(lab)),
  ];
  return { sections, answer: HYPOTHESIS_ANSWER };
}

export function repairBrief(research: Research, hypothesis: string, { kind, why, output }: Breakage): Brief {
  const heading = kind === 'guard' ? 'The guard is red' : 'The evaluator crashed';
  const sections = [
    ...terms(research),
    ...section('The experiment', hypothesis),
    ...section(heading, `${why}\n\n${fenced(output)}`),
  ];
  return { sections, answer: 'End with one sentence on what you repaired.' };
}
