import { commitTree } from '../../adapters/git/commits.js';
import { holderOf } from '../../adapters/git/worktree.js';
import { experimentBranches, type Lab } from '../../domain/experiment/lab.js';
import type { Row } from '../../domain/experiment/research.js';
import type { ExperimentView } from '../../domain/experiment/view.js';
import type { Snapshot } from '../../domain/loop/candidate.js';
import { exclusive } from '../../system/exclusive.js';
import { workspaceOf } from '../run/context.js';
import { keptRef } from '../workspace/prepare.js';
import { type ExperimentContext, logOf } from './context.js';

type Tips = Pick<Lab, 'tip' | 'bestCommit' | 'tree'>;

/** Moving a branch that a person has checked out would change their HEAD. Returns whether it was moved. */
async function moveBestBranch(context: ExperimentContext, commit: string): Promise<boolean> {
  const { repository, request } = context;
  const { best } = experimentBranches(request.research.tag);
  const isFree = (await holderOf(repository, best)) === null;
  await repository.setRefs({
    [keptRef(context, 'best')]: commit,
    ...(isFree ? { [`refs/heads/${best}`]: commit } : {}),
  });
  return isFree;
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
  { best, trial, row }: { best: Tips; trial: Snapshot; row: Row },
): Promise<Tips> {
  const { repository, request, folder } = context;
  const { branch, identity } = workspaceOf(context);
  const commit = (tree: string, parent: string, message: string) =>
    commitTree(repository, { tree, parents: [parent], message, by: identity, at: Date.parse(row.timestamp) });
  const subject = `experiment: ${row.description}`;
  return exclusive(folder.work, async () => {
    const tips = { ...best, tip: trial.commit };
    if (row.status === 'keep') {
      Object.assign(tips, { tree: trial.tree, bestCommit: await commit(trial.tree, best.bestCommit, subject) });
      await moveBestBranch(context, tips.bestCommit);
    } else if (trial.tree !== best.tree) {
      tips.tip = await commit(best.tree, trial.commit, `Revert "${subject}"\n\n${row.status}: ${row.notes}`);
    }
    await repository.setRefs({ [`refs/heads/${branch}`]: tips.tip });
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
  const { all, best } = experimentBranches(context.request.research.tag);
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
    spend: view,
    notes: isMoved ? view.notes : [...view.notes, `${best} was checked out, so it was not moved to ${view.commit}.`],
  });
}
