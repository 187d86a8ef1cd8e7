import { join } from 'node:path';
import { commitTree, isEmptyBase } from '../../adapters/git/commits.js';
import { changedFiles } from '../../adapters/git/diffs.js';
import { mergeCommits } from '../../adapters/git/merge.js';
import type { Change, ChangeFacts, MergeReply } from '../../domain/delivery/change.js';
import { describeChange } from '../../domain/delivery/change-text.js';
import { redactText } from '../../domain/text/control-data.js';
import { exclusive } from '../../system/exclusive.js';
import { hookedMessage, lastHookedMessage } from '../hooks/message.js';
import { borrowedOf, workspaceOf } from '../run/context.js';
import { keptRef } from '../workspace/prepare.js';
import { forgeOf, type IssueContext, issueOf, messageFor, sourceOf } from './context.js';
import { baseOf, fetchTarget } from './prepare.js';
import { pushedRef, requireNoRival, rivalled } from './rival.js';
import { isIssueWanted } from './tracking.js';

export interface MergeInput {
  step: string;
  from: string;
  base: string;
  target: string;
  foreign: string | null;
  /** Commits that the change has held, or may have. */
  versions: string[];
  at: number;
}

const MOST_CONFLICTS = 200;

async function parentsOf({ repository }: IssueContext, base: string, pinned: string | null): Promise<string[]> {
  if (pinned) return (await repository.isAncestor(base, pinned)) ? [pinned] : [pinned, base];
  return (await isEmptyBase(repository, base)) ? [] : [base];
}

/** The one commit that carries a tree: on the base, or on top of what a person has pushed, unless the forge amends. */
export async function squash(
  context: IssueContext,
  input: { base: string; tree: string; pinned: string | null; series: string; at: number },
): Promise<{ commit: string }> {
  const { repository } = context;
  const { tree, pinned, at } = input;
  const onTop = await parentsOf(context, input.base, pinned);
  if (pinned && onTop.length === 1 && (await repository.treeOf(pinned)) === tree) return { commit: pinned };
  const { forge } = await sourceOf(context);
  const parents = forge?.amends ? await parentsOf(context, input.base, null) : onTop;
  const message = await hookedMessage(context, input, await messageFor(context, input.series));
  const { identity, lender } = borrowedOf(context);
  return {
    commit: await commitTree(repository, { tree, parents, message, by: identity, at, isSigned: lender.signsCommits }),
  };
}

/** The commit's own message, which has been through the user's hooks, unless the commit is a person's. */
async function messageOn(context: IssueContext, commit: string, series: string): Promise<string> {
  return lastHookedMessage(context, await context.repository.treeOf(commit)) ?? messageFor(context, series);
}

/** A run's commit ends with the line that names its issue. */
async function isByARun(context: IssueContext, commit: string, series: string): Promise<boolean> {
  const line = (await messageFor(context, series)).split('\n').at(-1) ?? '';
  return (await context.repository.run(['cat-file', 'commit', commit])).split('\n').includes(line);
}

export async function proposeChange(
  context: IssueContext,
  input: {
    target: string;
    base: string;
    commit: string;
    replaces: string[];
    change: Change | null;
    series: string;
    facts: ChangeFacts;
  },
) {
  const { target, commit, replaces, change, facts } = input;
  const [forge, issue] = [await forgeOf(context), issueOf(context)];
  const files = (await changedFiles(context.repository, input.base, commit)).map(({ path }) => path);
  const [title = ''] = (await messageOn(context, commit, input.series)).split('\n');
  const body = describeChange(issue, redactText(facts, context.redact), files.map(context.redact), forge.longestText);
  if (!change) await requireNoRival(context);
  await context.repository.setRefs({ [pushedRef(context, commit)]: commit });
  const { branch } = workspaceOf(context);
  const proposed = await forge.propose({
    issue,
    branch,
    target,
    commit,
    replaces,
    change,
    title,
    body,
    draft: facts.unfinished !== null,
  });
  if (proposed.kind === 'foreign' && !change && (await isByARun(context, proposed.commit, input.series)))
    throw rivalled(context, `it has pushed ${branch}`);
  return proposed;
}

export async function inspectChange(context: IssueContext, change: Change, commit: string) {
  // In this order, an issue that the merge itself has closed is never taken for one that a person closed.
  const issueIsOpen = await isIssueWanted(context);
  return { issueIsOpen, state: await (await forgeOf(context)).inspect(change, commit) };
}

export async function mergeChange(
  context: IssueContext,
  change: Change,
  input: { commit: string; base: string; target: string; series: string },
): Promise<MergeReply> {
  const forge = await forgeOf(context);
  // Checked at every attempt, since an outage can put a long time between two.
  if ((await fetchTarget(forge, input.target)) !== input.base) {
    const state = await forge.inspect(change, input.commit);
    if (state.state === 'open' && !state.queued) return { kind: 'not-yet', reason: `${input.target} has moved` };
  }
  return forge.merge(change, { ...input, message: await messageOn(context, input.commit, input.series) });
}

export async function deleteBranch(context: IssueContext, commit: string): Promise<void> {
  await (await forgeOf(context)).deleteBranch(workspaceOf(context).branch, commit);
}

/**
 * A person's amendment has lost its link to the version that they began with. Given that version as a parent
 * again, it merges as the edits that they made, and not as a rival to all of ours.
 */
async function withAncestry(context: IssueContext, amendment: string, { from, versions, at }: MergeInput) {
  const { repository } = context;
  const parents = [amendment];
  for (const version of versions) if (await repository.isAncestor(version, from)) parents.push(version);
  const [tree, by] = [await repository.treeOf(amendment), workspaceOf(context).identity];
  return commitTree(repository, { tree, parents, message: "A person's version", by, at });
}

/** Merges `foreign`, or else the target's tip, into the work. Null where the target no longer holds the work's base. */
export async function mergeIn(context: IssueContext, input: MergeInput) {
  const { folder, repository } = context;
  const { from, foreign, at } = input;
  const forge = await forgeOf(context);
  const tip = await fetchTarget(forge, input.target);
  // Merging would bring back whatever was taken out of the target.
  if (!foreign && !(await repository.isAncestor(input.base, tip))) return null;
  const other = foreign && forge.amends ? await withAncestry(context, foreign, input) : (foreign ?? tip);
  const merge = { from, other, by: workspaceOf(context).identity, at, scratchDir: join(folder.dir, 'merge') };
  const { commit, conflicts } = await exclusive(merge.scratchDir, () => mergeCommits(repository, merge));
  if (commit !== from) await repository.setRefs({ [keptRef(context, input.step)]: commit });
  const base = foreign ? await baseOf(repository, commit, tip, input.base) : tip;
  return { commit, tree: await repository.treeOf(commit), base, conflicts: conflicts.slice(0, MOST_CONFLICTS) };
}
