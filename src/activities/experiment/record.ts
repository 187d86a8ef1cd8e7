import { commitTree } from '../../adapters/git/commits.js';
import { experimentSubject } from '../../domain/delivery/commit-message.js';
import { experimentBranches, type Lab } from '../../domain/experiment/lab.js';
import type { Row } from '../../domain/experiment/research.js';
import type { ExperimentView } from '../../domain/experiment/view.js';
import type { Snapshot } from '../../domain/loop/candidate.js';
import { inertTitle } from '../../domain/text/inert-text.js';
import { caseChanges } from '../../runs/rubric-records.js';
import { exclusive } from '../../system/exclusive.js';
import { borrowedOf, workspaceOf } from '../run/context.js';
import { keptRef, moveRunBranch } from '../workspace/prepare.js';
import { type ExperimentContext, logOf } from './context.js';

type Tips = Pick<Lab, 'tip' | 'bestCommit' | 'tree'>;

/** Returns whether it was moved. */
export function moveBestBranch(context: ExperimentContext, commit: string): Promise<boolean> {
  const { best } = experimentBranches(context.request);
  return moveRunBranch(context, best, commit);
}

export async function recordBaseline(
  context: ExperimentContext,
  input: { row: Row; bestCommit: string; rescored: boolean },
) {
  const { key } = context.request;
  await moveBestBranch(context, input.bestCommit);
  if (input.rescored) await logOf(context).markIncomparable(key);
  await logOf(context).record(key, input.row);
}

/** Keeps or reverts, and logs. The commits are made from explicit trees and times, so a repeat makes the same ones. */
export function recordIteration(
  context: ExperimentContext,
  { best, trial, row }: { best: Tips; trial: Snapshot & { base: string }; row: Row },
): Promise<Tips> {
  const { repository, request, folder } = context;
  const { branch, identity } = workspaceOf(context);
  const commit = (tree: string, parents: string[], message: string, isSigned = false) =>
    commitTree(repository, { tree, parents, message, isSigned, by: identity, at: Date.parse(row.timestamp) });
  const subject = experimentSubject(row.description);
  // Another attempt of its wave may have moved the branch since the trial left it.
  const isInLine = trial.base === best.tip;
  const parents = isInLine ? [trial.commit] : [best.tip, trial.commit];
  return exclusive(folder.work, async () => {
    const tips = { ...best };
    if (row.status === 'keep') {
      tips.tree = trial.tree;
      tips.tip = isInLine ? trial.commit : await commit(trial.tree, parents, `Merge "${subject}"`);
      tips.bestCommit = await commit(trial.tree, [best.bestCommit], subject, borrowedOf(context).lender.signsCommits);
      await moveBestBranch(context, tips.bestCommit);
    } else if (trial.commit !== trial.base) {
      tips.tip = await commit(
        best.tree,
        parents,
        `Revert "${subject}"\n\n${inertTitle(`${row.status}: ${row.notes}`, 1000)}`,
      );
    }
    await moveRunBranch(context, branch, tips.tip, { [keptRef(context, 'tip')]: tips.tip });
    await logOf(context).record(request.key, row);
    return tips;
  });
}

export function writeHandoff(context: ExperimentContext, input: { rows: Row[]; output: string }): Promise<void> {
  return logOf(context).writeHandoff({ run: context.request.id, ...input });
}

/** An attempt that was still being measured is left under the run's refs. */
export async function reportExperiment(context: ExperimentContext, view: ExperimentView): Promise<void> {
  if (!view.commit) return;
  const { all, best } = experimentBranches(context.request);
  const isMoved = await moveBestBranch(context, view.commit);
  const { keys, status, reason, metric } = view;
  await logOf(context).writeReport({
    keys,
    status,
    reason,
    branch: all,
    bestBranch: best,
    baseline: metric.baseline,
    best: metric.best,
    units: view.units,
    gain: view.gain,
    cases: await caseChanges(context.folder.homeDir, context.repository, view),
    spend: view,
    notes: isMoved ? view.notes : [...view.notes, `${best} was checked out, so it was not moved to ${view.commit}.`],
  });
}
