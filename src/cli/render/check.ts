import { basename } from 'node:path';
import { type CheckedStep, type CheckProgress, type CheckResult, summaryOf } from '../../domain/evidence/check.js';
import { duration, excerpt, oneLine } from '../../domain/text/text.js';
import type { PlayedFlow, Screenshot, UiReport } from '../../domain/ui/report.js';
import { bold, dim, green, red, yellow } from './colour.js';
import { printable } from './printable.js';
import { table } from './table.js';

const LONGEST_EXCERPT = 2000;
const FLOW_RESULTS = {
  proof: 'passed, and fails on the base',
  passed: 'passed',
  failed: 'failed',
  'known failure': 'failed, as on the base (a known failure)',
};

const markOf = (passed: boolean) => (passed ? green('✓') : red('✗'));
const indented = (texts: string[]) => texts.filter(Boolean).map((text) => printable(text).replace(/^(?=.)/gm, '    '));

function heading({ name, command, passed, exitCode, durationMs }: CheckedStep): string {
  const ending = exitCode === null ? 'stopped by timeouts.gate or a signal' : 'failed';
  const took = `${passed ? 'passed' : ending} in ${duration(durationMs)}`;
  return `${markOf(passed)} ${bold(printable(name))} ${took}  ${dim(printable(oneLine(command, 80)))}`;
}

const logOf = ({ passed, logFile }: CheckedStep) => (passed || !logFile ? [] : indented([`Log: ${logFile}`]));

function gateLines(step: CheckedStep): string[] {
  const { failures = [], failingTests, output } = step;
  const more = (failingTests ?? 0) - failures.length;
  const why =
    failures.length > 0 ? [...failures, more > 0 ? `and ${more} more` : ''] : [excerpt(output, LONGEST_EXCERPT)];
  return [heading(step), ...indented(why), ...logOf(step)];
}

function flowLine({ name, result, why }: PlayedFlow): string {
  return `  ${markOf(why === null)} ${printable(`flow ${name}: ${FLOW_RESULTS[result]}`)}`;
}

function uiLines({ flows = [], why }: UiReport, step: CheckedStep | null): string[] {
  if (!step) return [`${yellow('!')} ${bold('ui')} was not checked`, ...indented([why ?? ''])];
  return [heading(step), ...flows.map(flowLine), ...indented([step.output]), ...logOf(step)];
}

/** Nothing for what is only under way. */
export function checkProgressLines(progress: CheckProgress): string[] {
  if (progress.kind === 'waiting') return [`Waiting for another check of this folder (process ${progress.pid}).`];
  if (progress.kind === 'step') return gateLines(progress.step);
  return progress.kind === 'ui' ? uiLines(progress.ui, progress.step) : [];
}

function pictureRow({ name, viewport = '', path, before, isUnchanged }: Screenshot): string[] {
  const onBase = isUnchanged ? 'as on the base' : before ? `base: ${basename(before)}` : '';
  return [`  ${name}`, viewport, basename(path), onBase].map((cell) => printable(cell).replaceAll('\n', ' '));
}

export function resultLines(result: CheckResult): string[] {
  const { ok, base, gates, ui, pictures, notes } = result;
  const known = gates.filter(({ isKnownFailure }) => isKnownFailure).map(({ name }) => name);
  const said = [
    ...known.map((name) => `${name} is a known failure: it fails on the base (${base.slice(0, 8)}) too.`),
    ...notes,
  ];
  return [
    ...said.map((note) => `${yellow('!')} ${printable(note)}`),
    ...(pictures && ui ? [`\nPictures, in ${printable(pictures)}:`, table(ui.screenshots.map(pictureRow))] : []),
    `\n${(ok ? green : red)(printable(summaryOf(result)))}`,
  ];
}
