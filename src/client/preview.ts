import { vaguenessOf } from '../domain/issue/vagueness.js';
import { needsPlan } from '../domain/loop/plan.js';
import { issueBranch } from '../domain/loop/view.js';
import type { Source } from '../domain/run/request.js';
import { foldersOf, type Settings } from '../domain/run/settings.js';
import { detectProject } from '../project/index.js';
import type { checkIssue } from '../runs/start-issue.js';

function deliveryOf(source: Source, { merge, hardGate, targetBranch }: Settings, branch: string): string {
  if (!source.hasForge) return `one commit on the local branch ${branch}, from ${targetBranch ?? 'HEAD'}`;
  const merging = {
    auto: hardGate ? 'merged when CI is green' : 'left for a person to merge',
    approve: 'merged once you approve',
    never: 'left open',
  };
  return `a change on ${source.kind} (${source.options.repository}) into ${targetBranch ?? 'the default branch'}, ${merging[merge]}`;
}

/** What a run of the issue would use. Gates are as detected in the checkout. */
export function previewOf({ top, env, issue, settings, source }: Awaited<ReturnType<typeof checkIssue>>) {
  const project = detectProject(top, env, [foldersOf(settings).work]);
  const gates = settings.hardGate ? (settings.gates ?? project.gates) : {};
  const warnings = [
    ...vaguenessOf(issue),
    ...(issue.state === 'closed' ? ['The issue is closed.'] : []),
    ...(issue.dependencies.length > 0
      ? [`It depends on ${issue.dependencies.join(', ')}, which must be done first.`]
      : []),
    ...(Object.keys(gates).length === 0 ? ['No gate would run, so only the review would check the change.'] : []),
    ...(settings.agents.length === 1 ? ['With one agent, the change is self-reviewed.'] : []),
  ];
  return {
    issue: issue.id,
    title: issue.title,
    criteria: issue.criteria,
    agents: settings.agents.map(({ name, model }) => ({ name, model })),
    plan: needsPlan(issue, settings.plan),
    setup: (settings.setup ?? project.setup) || null,
    gates,
    ui: settings.ui.when,
    passingScore: settings.passingScore,
    maxRounds: settings.maxRounds,
    budget: settings.budget,
    delivery: deliveryOf(source, settings, issueBranch(settings, issue.id)),
    warnings,
  };
}

export type Preview = ReturnType<typeof previewOf>;
