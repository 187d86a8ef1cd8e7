import { join } from 'node:path';
import { identityOf } from '../../adapters/git/commits.js';
import { mergeCommits } from '../../adapters/git/merge.js';
import type { Forge } from '../../adapters/platforms/common/forge.js';
import { issueBranch } from '../../domain/loop/view.js';
import { Blocked } from '../../domain/text/problems.js';
import type { IssueContext } from './context.js';

/** The target's tip, with the branches of the prerequisites that it does not hold merged in. */
export async function withPrerequisites(context: IssueContext, forge: Forge | null, tip: string): Promise<string> {
  const { repository, request, folder } = context;
  if (request.builtOn.length === 0) return tip;
  const by = await identityOf(repository);
  let base = tip;
  for (const id of request.builtOn) {
    const branch = issueBranch(request.settings, id);
    const other = await (forge ? forge.fetch(branch) : repository.commitOf(`refs/heads/${branch}`));
    if (!other) continue;
    const { commit, conflicts } = await mergeCommits(repository, {
      scratchDir: join(folder.dir, 'merge'),
      from: base,
      other,
      by,
      at: Date.now(),
    });
    if (conflicts.length > 0) {
      throw new Blocked({
        cause: `Its prerequisite ${id} conflicts with the target or with another prerequisite, in ${conflicts.slice(0, 5).join(', ')}.`,
        fix: `Merge ${branch} by hand, or delete it if it is merged already.`,
      });
    }
    // A branch that was squashed into the target adds nothing.
    if ((await repository.treeOf(commit)) !== (await repository.treeOf(base))) base = commit;
  }
  return base;
}
