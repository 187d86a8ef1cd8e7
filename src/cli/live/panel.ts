import type { Moment, View } from '../../client.js';
import { withRunningSpend } from '../../domain/batch/view.js';
import { scoreOf } from '../../domain/evidence/review.js';
import { describeStatus, isOpen } from '../../domain/run/result.js';
import { costCell, describeSpend } from '../../domain/run/spend.js';
import { duration, figure, oneLine } from '../../domain/text/text.js';
import { bold, dim, green, red, yellow } from '../render/colour.js';
import { printable } from '../render/printable.js';
import { table } from '../render/table.js';

/** What the live view knows. */
export interface Scene {
  view: View;
  startedAt: number;
  /** When the step in hand began, and the last thing that its job said. */
  stepSince: number;
  doing: string;
  gates: { name: string; passed: boolean }[];
  scores: number[];
  /** A batch's running issues. */
  children: View[];
}

export const FRAME_MS = 120;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const MOST_SCORES = 6;

const plain = (text: string) => oneLine(printable(text), 300);

export function advance(scene: Scene, { at, entry, view }: Moment): void {
  scene.view = view;
  if (entry.type === 'job') Object.assign(scene, { stepSince: at.getTime(), doing: '' });
  if (entry.type === 'gate') scene.gates = entry.report.runs;
  if (entry.type === 'review') scene.scores = [...scene.scores, scoreOf(entry.review)].slice(-MOST_SCORES);
}

function phaseOf(view: View): string {
  return view.status === 'running' ? plain(view.phase ?? 'starting') : yellow(plain(describeStatus(view)));
}

function scoresOf({ view, gates, scores }: Scene): string[] {
  if (view.kind === 'experiment') {
    const { name, baseline, best } = view.metric;
    return baseline === null || best === null
      ? []
      : [`${plain(name)} ${figure(baseline)} → ${bold(figure(best))}`, `kept ${view.kept} of ${view.iterations}`];
  }
  const marks = gates.map(({ name, passed }) => (passed ? green(`✓ ${name}`) : red(`✗ ${name}`)));
  return [marks.join(' '), scores.length > 0 ? `score ${scores.join(' → ')}` : ''].filter(Boolean);
}

function childRows(children: View[]): string[] {
  const rows = children.flatMap((child) =>
    child.kind === 'issue' && isOpen(child.status)
      ? [[child.issue, oneLine(plain(child.title), 16), String(child.score ?? '-'), costCell(child), phaseOf(child)]]
      : [],
  );
  return rows.length > 0 ? table([['ISSUE', 'TITLE', 'SCORE', 'COST', 'NOW'].map(dim), ...rows]).split('\n') : [];
}

export function panelOf(scene: Scene, now: number): string[] {
  const { doing, children } = scene;
  const view = scene.view.kind === 'batch' ? withRunningSpend(scene.view, children) : scene.view;
  const spinner = SPINNER[Math.floor(now / FRAME_MS) % SPINNER.length];
  const since = (start: number) => duration(Math.floor((now - start) / 1000) * 1000);
  const inStep = view.kind === 'batch' ? '' : dim(`  ${since(scene.stepSince)}`);
  // Until a call has ended, nothing is known of the cost.
  const spent = view.costUsd !== null || view.costIsPartial ? ` · ${describeSpend(view)}` : '';
  const totals = since(scene.startedAt) + spent;
  const below = [doing && dim(plain(doing)), ...childRows(children), scoresOf(scene).join(' · '), dim(totals)];
  return ['', `${spinner} ${bold(phaseOf(view))}${inStep}`, ...below.filter(Boolean).map((line) => `  ${line}`)];
}
