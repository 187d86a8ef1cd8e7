import { join } from 'node:path';
import { mergeCommits } from '../../adapters/git/merge.js';
import type { Proposal, Trial } from '../../domain/experiment/trial.js';
import { exclusive } from '../../system/exclusive.js';
import { workspaceOf } from '../run/context.js';
import { keptRef } from '../workspace/prepare.js';
import { inspect } from './change.js';
import type { ExperimentContext } from './context.js';

/** The proposal's change on top of a newer best, or null where they conflict. The same `at` gives the same commit. */
export async function putOnTop(
  context: ExperimentContext,
  { trial, base }: Pick<Proposal, 'trial' | 'base'>,
  onto: string,
  at: number,
): Promise<Trial | null> {
  const { repository, folder } = context;
  const scratchDir = join(folder.dir, 'merge');
  const merge = { from: trial.commit, other: onto, since: base, by: workspaceOf(context).identity, at, scratchDir };
  const { commit, conflicts } = await exclusive(scratchDir, () => mergeCommits(repository, merge));
  if (conflicts.length > 0) return null;
  const [tree, facts] = await Promise.all([
    repository.treeOf(commit),
    inspect(context, onto, commit),
    repository.setRefs({ [keptRef(context, `combined-${commit.slice(0, 12)}`)]: commit }),
  ]);
  return { ...trial, ...facts, commit, tree };
}
