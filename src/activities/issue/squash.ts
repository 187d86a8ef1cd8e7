// The one commit that delivers a tree, and its message.

import { commitTree, isEmptyBase } from '../../adapters/git/commits.js';
import type { Naming } from '../../domain/delivery/commit-message.js';
import { hookedMessage, lastHookedMessage } from '../hooks/message.js';
import { borrowedOf } from '../run/context.js';
import { type IssueContext, messageFor, sourceOf } from './context.js';

async function parentsOf({ repository }: IssueContext, base: string, pinned: string | null): Promise<string[]> {
  if (pinned) return (await repository.isAncestor(base, pinned)) ? [pinned] : [pinned, base];
  return (await isEmptyBase(repository, base)) ? [] : [base];
}

/** The one commit that carries a tree: on the base, or on top of what a person has pushed, unless the forge amends. */
export async function squash(
  context: IssueContext,
  input: { base: string; tree: string; pinned: string | null; naming: Naming; at: number },
): Promise<{ commit: string }> {
  const { repository } = context;
  const { tree, pinned, at } = input;
  const onTop = await parentsOf(context, input.base, pinned);
  if (pinned && onTop.length === 1 && (await repository.treeOf(pinned)) === tree) return { commit: pinned };
  const { forge } = await sourceOf(context);
  const parents = forge?.amends ? await parentsOf(context, input.base, null) : onTop;
  // The hooks have taken the issue's title before any call, so it replaces a subject that they refuse.
  const byTitle = await messageFor(context, { series: input.naming.series });
  const message = await hookedMessage(context, input, [await messageFor(context, input.naming), byTitle]);
  const { identity, lender } = borrowedOf(context);
  return {
    commit: await commitTree(repository, { tree, parents, message, by: identity, at, isSigned: lender.signsCommits }),
  };
}

/** The commit's own message, which has been through the user's hooks, unless the commit is a person's. */
export async function messageOn(context: IssueContext, commit: string, naming: Naming): Promise<string> {
  return lastHookedMessage(context, await context.repository.treeOf(commit)) ?? messageFor(context, naming);
}
