// The edits of a call that was cut short. The next call that writes goes on from them.

import { commitTree } from '../../adapters/git/commits.js';
import { snapshot } from '../../adapters/git/snapshot.js';
import type { Attempt } from '../../domain/run/call.js';
import { unfinishedRefOf } from '../../runs/refs.js';
import { readRecord } from '../../system/files.js';
import { checkoutAt, type RunContext, workspaceOf } from '../run/context.js';
import { mergeOnto } from '../workspace/commits.js';
import { keptRef } from '../workspace/prepare.js';
import { rulesFor } from './noise.js';

export const unfinishedRef = ({ request }: RunContext) => unfinishedRefOf(request.key);

/** The call that the agents' checkout was last handed to, if it still holds what that call left. */
export function lastCall(context: RunContext): Attempt | null {
  const call = readRecord<Attempt>(context.folder.call);
  const checkout = call && checkoutAt(context, context.folder.work);
  return checkout?.commit === call?.from && !checkout?.isUntouched ? call : null;
}

/** Returns the commit that keeps them, unless there are none beyond the `known` trees. Protected files are judged later. */
export async function keepUnfinished(context: RunContext, call: Attempt, known: string[] = []): Promise<string | null> {
  const { repository, folder } = context;
  const rules = { ...(await rulesFor(context, call)), isUndone: () => false };
  const { tree, changed } = await snapshot(checkoutAt(context, folder.work), call.from, rules);
  if (changed.length === 0 || known.includes(tree)) return null;
  const message = `chore: unfinished ${call.role} by ${call.agent}`;
  const by = workspaceOf(context).identity;
  const commit = await commitTree(repository, { tree, parents: [call.from], message, by, at: Date.now() });
  await repository.setRefs({ [unfinishedRef(context)]: commit, [keptRef(context, `${call.step}-unfinished`)]: commit });
  return commit;
}

/** A commit with the files that this call should find, if some were left for it. */
export async function unfinishedFor(context: RunContext, { from, role }: Attempt): Promise<string | null> {
  const { repository } = context;
  const other = await repository.commitOf(unfinishedRef(context));
  if (!other || (await repository.treeOf(`${other}^`)) === (await repository.treeOf(from))) return other;
  // `-c` with no finished work starts from a newer base.
  if (role !== 'implement' || !(await repository.isAncestor(`${other}^`, from))) return null;
  const { commit, conflicts } = await mergeOnto(context, { from, other, at: Date.now() });
  return conflicts.length === 0 ? commit : null;
}

export async function withEditsKept<Failed extends { detail: string }>(
  context: RunContext,
  attempt: Attempt,
  failed: Failed,
) {
  const commit = lastCall(context)?.step === attempt.step && (await keepUnfinished(context, attempt));
  return commit
    ? { ...failed, detail: `${failed.detail}; its unfinished work is commit ${commit.slice(0, 8)}` }
    : failed;
}
