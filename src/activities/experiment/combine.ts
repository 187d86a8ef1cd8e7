import { join } from 'node:path';
import { commitTree } from '../../adapters/git/commits.js';
import { mergeCommits } from '../../adapters/git/merge.js';
import { experimentSubject } from '../../domain/delivery/commit-message.js';
import type { Proposal, Trial } from '../../domain/experiment/trial.js';
import { exclusive } from '../../system/exclusive.js';
import { workspaceOf } from '../run/context.js';
import { keptRef } from '../workspace/prepare.js';
import type { ExperimentContext } from './context.js';
import { inspect } from './inspect.js';

/** The proposal's change on top of a newer best, or null where they conflict. The same `at` gives the same commit. */
export async function putOnTop(
  context: ExperimentContext,
  { trial, base }: Pick<Proposal, 'trial' | 'base'>,
  onto: string,
  at: number,
): Promise<Trial | null> {
  const { repository, folder } = context;
  const scratchDir = join(folder.dir, 'merge');
  const made = { by: workspaceOf(context).identity, at };
  const merge = { ...made, from: trial.commit, other: onto, since: base, scratchDir };
  const merged = await exclusive(scratchDir, () => mergeCommits(repository, merge));
  if (merged.conflicts.length > 0) return null;
  const tree = await repository.treeOf(merged.commit);
  const message = `Merge "${experimentSubject(trial.hypothesis)}"`;
  const commit =
    base === onto
      ? trial.commit
      : await commitTree(repository, { ...made, tree, parents: [onto, trial.commit], message });
  const [facts] = await Promise.all([
    inspect(context, onto, commit),
    repository.setRefs({ [keptRef(context, `combined-${commit.slice(0, 12)}`)]: commit }),
  ]);
  return { ...trial, ...facts, commit, tree };
}
