import { commitTree, isEmptyBase } from '../../adapters/git/commits.js';
import { changedFiles } from '../../adapters/git/diffs.js';
import { fastForward, type Landing } from '../../adapters/git/fast-forward.js';
import { entriesOf } from '../../adapters/git/git.js';
import type { Change, ChangeFacts, MergeReply } from '../../domain/delivery/change.js';
import { answersFor, describeChange } from '../../domain/delivery/change-text.js';
import type { Naming } from '../../domain/delivery/commit-message.js';
import { LONGEST_TEMPLATE, templateAmong } from '../../domain/delivery/template.js';
import { HOW_TO_ALLOW } from '../../domain/secrets/leaks.js';
import { redactText } from '../../domain/text/control-data.js';
import { UserError } from '../../domain/text/problems.js';
import { exclusive } from '../../system/exclusive.js';
import { leakInHistory } from '../evidence/leaks.js';
import { hookedMessage, lastHookedMessage } from '../hooks/message.js';
import { borrowedOf, workspaceOf } from '../run/context.js';
import { mergeOnto } from '../workspace/commits.js';
import { forgeOf, type IssueContext, issueOf, messageFor, sourceOf } from './context.js';
import { fetchTarget } from './prepare.js';
import { pushedRef, requireNoRival, rivalled } from './rival.js';
import { isIssueWanted } from './tracking.js';

/** Of a description's length. The rest is for a template, and for what people add. */
const REPORT_SHARE = 0.7;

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
async function messageOn(context: IssueContext, commit: string, naming: Naming): Promise<string> {
  return lastHookedMessage(context, await context.repository.treeOf(commit)) ?? messageFor(context, naming);
}

/** A run's commit has a last line, before any sign-off, that names its issue. */
async function isByARun(context: IssueContext, commit: string, naming: Naming): Promise<boolean> {
  const line =
    (await messageFor(context, naming)).split('\n').findLast((each) => !each.startsWith('Signed-off-by: ')) ?? '';
  return (await context.repository.run(['cat-file', 'commit', commit])).split('\n').includes(line);
}

/** That of the base, which no agent has written. */
async function templateAt({ repository }: IssueContext, base: string): Promise<string | null> {
  const folders = ['.', 'docs/', '.github/', '.gitea/', '.forgejo/', '.gitlab/merge_request_templates/'];
  const listed = await repository.run(['ls-tree', '-z', '--name-only', '--full-tree', base, '--', ...folders]);
  const path = templateAmong(entriesOf(listed));
  const template = path && (await repository.ask(['cat-file', 'blob', `${base}:${path}`]));
  return template && template.length <= LONGEST_TEMPLATE && !template.includes('\0') ? template : null;
}

/** The last look before anything leaves the machine: a draft has passed no gate, and a person's commit may never have. */
export async function requireNoLeak(context: IssueContext, base: string, commit: string): Promise<void> {
  if (!(await leakInHistory(context, base, commit))) return;
  // What a person has pushed already is not ours to hold back.
  const remote = await (await forgeOf(context)).fetch(workspaceOf(context).branch);
  const leak = await leakInHistory(context, base, commit, remote ? [remote] : []);
  if (!leak) return;
  throw new UserError({
    cause: `Nothing was pushed, since ${leak}.`,
    fix: `Take it out of that commit. ${HOW_TO_ALLOW}`,
  });
}

export async function proposeChange(
  context: IssueContext,
  input: {
    target: string;
    base: string;
    commit: string;
    replaces: string[];
    change: Change | null;
    naming: Naming;
    facts: ChangeFacts;
  },
) {
  const { target, commit, replaces, change, facts } = input;
  const [forge, issue] = [await forgeOf(context), issueOf(context)];
  const files = (await changedFiles(context.repository, input.base, commit)).map(({ path }) => path);
  const [title = ''] = (await messageOn(context, commit, input.naming)).split('\n');
  const told = [issue, redactText(facts, context.redact), files.map(context.redact)] as const;
  const template = await templateAt(context, input.base);
  const answers = answersFor(...told);
  const body = describeChange(...told, Math.floor(forge.longestText * REPORT_SHARE));
  await requireNoLeak(context, input.base, commit);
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
    template,
    answers,
    draft: facts.unfinished !== null,
  });
  if (proposed.kind === 'foreign' && !change && (await isByARun(context, proposed.commit, input.naming)))
    throw rivalled(context, `it has pushed ${branch}`);
  return proposed;
}

export async function inspectChange(
  context: IssueContext,
  change: Change,
  ours: { commit: string; base: string; target: string; isLanding: boolean },
) {
  const { commit, base, target, isLanding } = ours;
  const forge = await forgeOf(context);
  // In this order, an issue that the merge itself has closed is never taken for one that a person closed.
  const issueIsOpen = await isIssueWanted(context);
  const state = await forge.inspect(change, commit, {
    base,
    isLanding,
    ignored: context.request.settings.ignoreChecks,
  });
  if (state.state !== 'open' || !state.conflicts) return { issueIsOpen, state };
  // A forge may tell of a conflict that the last push has ended, or while it checks the change against a new tip.
  const { conflicts } = await mergeOnto(context, {
    from: commit,
    other: await fetchTarget(forge, target),
    at: Date.now(),
  });
  return { issueIsOpen, state: { ...state, conflicts: conflicts.length > 0 } };
}

/** `base` is the target's tip with which the commit has passed its gates, or null where a merge queue takes any. */
export async function mergeChange(
  context: IssueContext,
  change: Change,
  input: { commit: string; base: string | null; target: string; naming: Naming },
): Promise<MergeReply> {
  const forge = await forgeOf(context);
  // Checked at every attempt, since an outage can put a long time between two.
  if (input.base && (await fetchTarget(forge, input.target)) !== input.base) {
    const state = await forge.inspect(change, input.commit, { isLanding: true });
    if (state.state === 'open' && !state.queued) return { kind: 'not-yet', reason: `${input.target} has moved` };
  }
  return forge.merge(change, { ...input, message: await messageOn(context, input.commit, input.naming) });
}

/** Returns a note, if the change was in a merge queue. */
export async function leaveQueue(context: IssueContext, change: Change | null | undefined): Promise<string | null> {
  const wasQueued = change && (await (await forgeOf(context)).withdraw?.(change));
  return wasQueued ? 'The change was taken out of the merge queue.' : null;
}

export async function deleteBranch(context: IssueContext, commit: string): Promise<void> {
  await (await forgeOf(context)).deleteBranch(workspaceOf(context).branch, commit);
}

/** With no forge: moves the local target to the change. */
export function landChange({ repository }: IssueContext, landing: Landing): Promise<MergeReply> {
  return exclusive(`land in ${repository.dir}`, () => fastForward(repository, landing));
}
