import { Git } from '../adapters/git/git.js';
import { baselineRuns } from '../domain/experiment/keep.js';
import { experimentBranches, judgeAndAuthors } from '../domain/experiment/lab.js';
import type { Research, Rubric } from '../domain/experiment/research.js';
import { splitOf } from '../domain/experiment/rubric-cases.js';
import { isJudgeNeeded, scoringCalls } from '../domain/experiment/rubric-plan.js';
import { findHidden } from '../runs/hidden.js';
import type { checkResearch } from '../runs/start-experiment.js';
import type { Environment } from '../system/environment.js';

/** Where every answer is clear and nothing needs a repair. The total is null without a cap on iterations. */
function callsOf(research: Research) {
  const { scorer, maxIterations } = research;
  const scoring =
    scorer.kind === 'rubric'
      ? scoringCalls({ ...research, rubric: scorer.rubric })
      : { baseline: 0, discarded: 0, kept: 0, final: 0 };
  // Each change is proposed, and one that is kept is also audited.
  const each = { ...scoring, discarded: scoring.discarded + 1, kept: scoring.kept + 2 };
  const total = maxIterations && {
    noneKept: each.baseline + maxIterations * each.discarded,
    allKept: each.baseline + maxIterations * each.kept + each.final,
  };
  return { ...each, total: total || null };
}

function rubricPreview(rubric: Rubric) {
  const { path, checks, readerQuestions, combine } = rubric;
  const { open, heldOut } = splitOf(rubric);
  const named = (places: number[]) => places.map((index) => rubric.cases[index]?.name ?? '');
  return { path, openCases: named(open), heldOutCases: named(heldOut), checks, readerQuestions, combine };
}

/** What a run of the research would use. Gates are as detected in the checkout. */
export async function experimentPreviewOf(checked: Awaited<ReturnType<typeof checkResearch>>, env: Environment) {
  const { research, settings } = checked;
  const hidden = await findHidden(new Git(checked.top, env), research, settings, settings.targetBranch ?? 'HEAD');
  const { scorer, tag, goal, dir, metric, guard, holdout, holdoutFiles, limits, allowed, forbidden } = research;
  const { keepPolicy, minDelta, noiseRuns, parallel, maxIterations, evaluationMs, iterationBudget } = research;
  const rubric = scorer.kind === 'rubric' ? scorer.rubric : null;
  const { judge, authors } = judgeAndAuthors({ settings, research });
  const rolesOf = (name: string) => [
    ...(authors.includes(name) ? ['experiment'] : []),
    ...(rubric && name === authors[0] ? ['implement'] : []),
    ...(rubric && name === judge && isJudgeNeeded(rubric) ? ['judge'] : []),
    ...(judge === null || name === judge ? ['audit'] : []),
  ];
  const isAlone = settings.agents.length === 1;
  return {
    ...{ tag, goal, dir, metric },
    evaluator: scorer.kind === 'command' ? scorer.command : null,
    rubric: rubric && rubricPreview(rubric),
    guard,
    gates: research.gates ?? {},
    ...{ holdout, holdoutFiles, limits, allowed, forbidden },
    hidden: hidden.paths,
    agents: settings.agents.map(({ name, model }) => ({ name, model, roles: rolesOf(name) })),
    ...{ keepPolicy, minDelta, noiseRuns, parallel, maxIterations, evaluationMs, iterationBudget },
    budget: settings.budget,
    branch: experimentBranches({ settings, research }).best,
    baselineRuns: rubric ? null : baselineRuns(research),
    calls: callsOf(research),
    notices: [
      ...research.notices,
      ...hidden.notes,
      ...(isAlone ? [`With one agent, each change is ${rubric ? 'self-judged and ' : ''}audited by its author.`] : []),
      ...(settings.hadUncommitted ? ['The checkout has uncommitted changes, which the run would not have.'] : []),
    ],
  };
}

export type ExperimentPreview = Awaited<ReturnType<typeof experimentPreviewOf>>;
