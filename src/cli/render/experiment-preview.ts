import type { ExperimentPreview } from '../../client.js';
import { boundText } from '../../domain/experiment/units.js';
import { describeBudget } from '../../domain/run/budget.js';
import { count, duration, oneLine } from '../../domain/text/text.js';
import { type Group, printGroups } from './preview.js';

function rubricGroups({ rubric }: ExperimentPreview): Group[] {
  if (!rubric) return [];
  const checks = (veto: boolean) =>
    rubric.checks
      .filter((check) => check.veto === veto)
      .map(({ text, command }) => (command === null || command === text ? text : `${text} (runs: ${command})`));
  return [
    ['Rubric', [`${rubric.path}, by ${rubric.combine === 'min' ? 'the weakest case' : 'the mean of the cases'}`]],
    ['Open cases', rubric.openCases],
    ['Held out', rubric.heldOutCases],
    ['Checks', checks(false)],
    ['Vetoes', checks(true)],
    ['Reader', rubric.readerQuestions],
  ];
}

function callLines({ calls, maxIterations, rubric }: ExperimentPreview): string[] {
  const { baseline, discarded, kept, final, total } = calls;
  return [
    total
      ? `about ${total.noneKept} to ${total.allKept} for ${count(maxIterations ?? 0, 'iteration')}, from none kept to all kept`
      : `about ${discarded} to ${kept} an iteration, until the target is met or the budget is spent`,
    `${discarded} for a change that is discarded, ${kept} for one that is kept`,
    ...(rubric ? [`${baseline} for the baseline, ${final} for the final measurement`] : []),
    rubric ? 'more for a repair, or where a noisy judge leaves the answer unclear' : 'one more for each repair',
  ];
}

export function printExperimentPreview(preview: ExperimentPreview, options: { json?: boolean }): void {
  const { metric, evaluator, guard, holdout, maxIterations, baselineRuns, dir } = preview;
  const target = metric.target ? `, until ${boundText(metric.target)}` : '';
  const runs = `up to ${count(baselineRuns ?? 0, 'run')} for the baseline; each run is stopped after ${duration(2 * preview.evaluationMs)}`;
  const gates = Object.entries(preview.gates).map(([name, command]) => `${name}: ${command}`);
  const guards = gates.length > 0 ? [...gates, '(those that pass on the baseline)'] : ['none'];
  const groups: Group[] = [
    ['Metric', [`${metric.direction} ${metric.name}${target}`]],
    ['Folder', dir === '.' ? [] : [dir]],
    ['Evaluator', evaluator ? [evaluator, `(${runs})`] : []],
    ...rubricGroups(preview),
    ['Guard', guard ? [guard] : guards],
    ['Holdout', holdout ? [holdout] : []],
    ['Holdout files', preview.holdoutFiles],
    ['Limits', preview.limits.map((limit) => `${limit.name} ${boundText(limit)}`)],
    ['Allowed', preview.allowed],
    ['Forbidden', preview.forbidden],
    [
      'Agents',
      preview.agents.map(({ name, model, roles }) => `${name}${model ? ` (${model})` : ''}: ${roles.join(', ')}`),
    ],
    ['Keep policy', [preview.keepPolicy]],
    ['Iterations', [`${maxIterations ?? 'no cap'}, ${preview.parallel} at a time`]],
    ['Budget', [describeBudget(preview.budget)]],
    ['Calls', callLines(preview)],
    ['Branch', [preview.branch]],
    ['Notice', preview.notices],
  ];
  printGroups(`Experiment ${preview.tag}: ${oneLine(preview.goal, 200)}`, groups, options.json && preview);
}
