import { changedFiles } from '../../adapters/git/diffs.js';
import type { Snapshot } from '../../domain/loop/candidate.js';
import type { Withheld } from '../../domain/loop/withheld.js';
import type { Released } from '../../domain/state/rounds.js';
import { globMatcher } from '../../domain/text/globs.js';
import { UserError } from '../../domain/text/problems.js';
import { commitOnto } from '../workspace/commits.js';
import { keptRef } from '../workspace/prepare.js';
import type { IssueContext } from './context.js';

/** Puts into the head the withheld edits that the owner has approved, or that `--allow` now covers. */
export async function releaseWithheld(
  context: IssueContext,
  input: Snapshot & { withheld: Withheld[]; isApproved: boolean; at: number },
): Promise<Omit<Released, 'type'>> {
  const { repository, request } = context;
  const isAllowed = globMatcher(request.settings.allow);
  const released = input.withheld.filter(({ path }) => input.isApproved || isAllowed(path));
  const withheld = input.withheld.filter((edit) => !released.includes(edit));
  if (released.length === 0) return { commit: input.commit, tree: input.tree, withheld };
  const edits = [];
  for (const { path, commit } of released) {
    const changeOf = async (from: string, to: string) =>
      (await changedFiles(repository, from, to)).find((change) => change.path === path);
    const since = await changeOf(`${commit}^`, input.commit);
    const made = await changeOf(`${commit}^`, commit);
    if (since && since.after?.id !== made?.after?.id) {
      throw new UserError({
        cause: `${path} has changed since the edit to it was held back.`,
        fix: `Start --again with --allow ${path}, or take the edit yourself from commit ${commit.slice(0, 12)}.`,
      });
    }
    edits.push({ path, ...made?.after });
  }
  const details = { message: 'chore: protected files', at: input.at };
  const { commit, tree } = await commitOnto(context, input.commit, edits, details);
  await repository.setRefs({ [keptRef(context, 'released')]: commit });
  return { commit, tree, withheld };
}
