import type { Gates } from '../evidence/gate.js';
import { approachOf, type Lab, type Lesson, strategyOf } from '../experiment/lab.js';
import type { Research } from '../experiment/research.js';
import { boundText } from '../experiment/units.js';
import { bullets, clip, fenced, figure } from '../text/text.js';
import { type Attach, type Brief, section } from './frame.js';

/** What went wrong with a change that its author may repair. */
export interface Breakage {
  kind: 'crash' | 'guard';
  why: string;
  output: string;
  /** The change is not what broke. */
  isBeyondRepair?: boolean;
  /** The command ran well, but its figures cannot be used. */
  isAboutFigures?: boolean;
}

const LONGEST_DIFF = 4000;

const HYPOTHESIS_ANSWER = `End with one JSON object, and nothing after it:
{"hypothesis":"the change, and why it should move the metric, in one sentence"}`;

const quoted = (items: string[]) => items.map((item) => `\`${item}\``).join(', ');

export function terms(research: Research, guards: Gates): string[] {
  const { metric, scorer, allowed, forbidden, limits, dir } = research;
  const target = metric.target ? `, until it is ${boundText(metric.target)}` : '';
  const place = dir === '.' ? '' : ` in ${dir}`;
  const checks = Object.values(guards);
  const bounds = limits.map((limit) => `${limit.name} ${boundText(limit)}`);
  const rules = [
    `An experiment may change only: ${quoted(allowed)}`,
    ...(forbidden.length > 0 ? [`Never change: ${quoted(forbidden)}`] : []),
    scorer.kind === 'command'
      ? `It is measured by \`${scorer.command}\`${place}, each time in a fresh checkout`
      : 'It is scored by judging what it produces on fixed cases',
    ...(bounds.length > 0 ? [`The evaluator's other numbers must stay within: ${quoted(bounds)}`] : []),
    ...(checks.length > 0 ? [`This must keep passing: ${quoted(checks)}${research.guard ? place : ''}`] : []),
    ...research.advice,
  ];
  return [
    ...section('Goal', `${research.goal}\n\nTo ${metric.direction}: ${metric.name}${target}.`),
    ...section('Rules', bullets(rules)),
  ];
}

/** Agents that start together cannot see each other's ideas, so each is given its own part of the search. */
function company(lab: Lab, lane: number, lanes: number): string {
  if (lanes === 1) return '';
  const others = Array.from({ length: lanes }, (_, other) => other).filter((other) => other !== lane);
  const share =
    lane === 0
      ? 'The most promising idea is yours.'
      : `Agent 1 takes the most promising idea. Rank the ideas that you see, and take number ${lane + 1}, or the next that fits your strategy.`;
  return `${lanes} agents work from this commit at once, each in its own folder, and you are agent ${lane + 1}. ${share} Gains are merged, and of two that touch the same lines only the better stays, so keep your diff narrow. The others try this:

${bullets(others.map((other) => `Agent ${other + 1}: ${approachOf(lab, other)}`))}`;
}

function lessons(list: Lesson[]): string {
  const line = ({ iteration, status, metric, description, notes }: Lesson) =>
    `#${iteration} ${status}${metric === null ? '' : ` at ${figure(metric)}`}: ${description}${notes && ` (${notes})`}`;
  return bullets(list.map(line));
}

export function experimentBrief(
  research: Research,
  lab: Lab,
  { lastDiff, cases, lane, lanes }: { lastDiff: string; cases: string[]; lane: number; lanes: number },
  attach: Attach,
): Brief {
  const rest = lastDiff.length > LONGEST_DIFF ? `\n\nThe whole diff is in ${attach('last.diff', lastDiff)}` : '';
  const noise =
    lab.best.spread > 0
      ? ` Measurements vary by about ${figure(lab.best.spread)}, so a smaller gain will not show.`
      : '';
  const sections = [
    ...terms(research, lab.guards),
    ...section(
      'Where it stands',
      `The baseline was ${figure(lab.baseline)}. The best, which your checkout holds, is ${figure(lab.best.mean)}.${noise}\n\n${bullets(lab.feedback)}`,
    ),
    ...cases,
    ...section('Recent attempts', lessons(lab.recent)),
    ...section('Near misses', lessons(lab.nearMisses)),
    ...section('The last attempt', lastDiff && fenced(clip(lastDiff, LONGEST_DIFF), 'diff') + rest),
    ...section('Strategy', strategyOf(lab, lane)),
    ...section('The other agents', company(lab, lane, lanes)),
  ];
  return { sections, answer: HYPOTHESIS_ANSWER };
}

export function repairBrief(
  research: Research,
  { hypothesis, breakage, guards }: { hypothesis: string; breakage: Breakage; guards: Gates },
): Brief {
  const { kind, why, output } = breakage;
  const heading = kind === 'guard' ? 'The guard is red' : 'The evaluator crashed';
  const sections = [
    ...terms(research, guards),
    ...section('The experiment', hypothesis),
    ...section(heading, `${why}\n\n${fenced(output)}`),
  ];
  return { sections, answer: 'End with one sentence on what you repaired.' };
}
