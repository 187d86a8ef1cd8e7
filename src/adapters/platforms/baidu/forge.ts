import { createHash } from 'node:crypto';
import type { ChangeState, MergeReply, Proposed } from '../../../domain/delivery/change.js';
import { type Naming, subjectFor } from '../../../domain/delivery/commit-message.js';
import type { Issue } from '../../../domain/issue/issue.js';
import { inertTitle } from '../../../domain/text/inert-text.js';
import { allOrProblems, TryLater, UserError } from '../../../domain/text/problems.js';
import type { Git } from '../../git/git.js';
import type { GitRemote } from '../../git/remote.js';
import { counted, NO_VERDICT, verdictOf } from '../common/check-verdict.js';
import {
  ACCEPTED,
  type Forge,
  type InspectOptions,
  type Merge,
  notYet,
  type Proposal,
  refused,
} from '../common/forge.js';
import { Refusal } from '../common/refusal.js';
import { CONSOLE } from './hosts.js';
import type { Review, Reviews } from './reviews.js';

interface Gerrit {
  git: Git;
  remote: GitRemote;
  reviews: Reviews;
  /** Null where the issues are not cards. */
  space: string | null;
}

function commitMessage({ space }: Gerrit, issue: Issue, { series, subject: given }: Naming): string {
  const { id, title, labels } = issue;
  const subject = space ? `${space}-${id} [${labels[0] ?? 'Task'}] ${given ?? title}` : subjectFor(issue, given);
  const changeId = `I${createHash('sha1').update(series).digest('hex')}`;
  return `${inertTitle(subject, 100)}\n\n${space ? '' : `Issue: ${id}\n`}Change-Id: ${changeId}`;
}

async function checkAccess({ remote, reviews }: Gerrit): Promise<{ defaultBranch: string }> {
  const requireAccess = async () => {
    if (await reviews.hasAccess()) return;
    throw new UserError({ cause: `You have no access to ${reviews.repo} on iCode.`, fix: 'Ask its owner for it.' });
  };
  const [defaultBranch] = await allOrProblems([() => remote.defaultBranch(), () => remote.checkPush(), requireAccess]);
  return { defaultBranch: defaultBranch ?? 'master' };
}

async function propose({ git, remote, reviews }: Gerrit, proposal: Proposal): Promise<Proposed> {
  const { commit, target, replaces, change, title: subject } = proposal;
  const message = await git.run(['show', '--no-patch', '--no-show-signature', '--format=%B', commit]);
  const changeId = [...message.matchAll(/^Change-Id: (I[\da-f]{40})$/gm)].at(-1)?.[1];
  if (!changeId) throw new Error(`Commit ${commit} has no Change-Id.`);
  const sought = { changeId, target, subject };
  const known = change && (await reviews.get(change.id));
  const before =
    known?.branch === target ? known : ((await reviews.find('NEW', sought)) ?? (await reviews.find('MERGED', sought)));
  if (before?.status === 'ABANDONED') {
    const fix = 'Restore it, or start a new one with --again.';
    throw new UserError({ cause: `Review ${before.id} is abandoned.`, fix });
  }
  if (!before || (before.status === 'NEW' && before.head !== commit)) {
    if (before && !replaces.includes(before.head)) return { kind: 'foreign', commit: await remote.bring(before.head) };
    await remote.pushForReview(target, commit);
  }
  const review = before ?? (await reviews.find('NEW', sought));
  if (!review) throw new TryLater(`The review of ${commit.slice(0, 8)} is not listed yet.`);
  return {
    kind: 'open',
    change: { id: review.id, url: `${CONSOLE}/icode/repos/${reviews.repo}/reviews/${review.id}` },
  };
}

async function inspect(
  { git, remote, reviews }: Gerrit,
  id: string,
  commit: string,
  options?: InspectOptions,
): Promise<ChangeState> {
  const { status, head } = await reviews.get(id);
  if (status === 'ABANDONED') return { state: 'closed' };
  if (status === 'MERGED') {
    // Some of Gerrit's ways to submit write the same tree as a new patch set.
    const isOurs = head === commit || (await git.treeOf(await remote.bring(head))) === (await git.treeOf(commit));
    return { state: 'merged', head: isOurs ? commit : head };
  }
  const verdict = head === commit ? await verdictOf(counted(await reviews.checks(id), options?.ignored)) : NO_VERDICT;
  return { state: 'open', head, requests: [], queued: false, ...verdict };
}

/** The answer, where the review's own state gives it. */
function answerFrom({ status, branch, head, mergeable, votes }: Review, { commit, target }: Merge): MergeReply | null {
  if (status === 'MERGED') return ACCEPTED;
  if (status === 'ABANDONED') return refused('the review is abandoned');
  if (branch !== target) return refused(`the review now goes to ${branch}, not ${target}`);
  if (head !== commit) return notYet('the review is at another patch set');
  if (mergeable === false) return notYet(`the review conflicts with ${target}`);
  // Gerrit would let our +2 override a -1.
  const against = votes.find(({ value }) => (value ?? 0) < 0);
  return against ? refused(`${against.name ?? against.username ?? 'a reviewer'} has voted ${against.value}`) : null;
}

/** Neither the vote nor the submission names a patch set, so the review is read again before each. */
async function submit({ reviews }: Gerrit, id: string, merge: Merge): Promise<MergeReply> {
  try {
    let review = await reviews.get(id);
    if (!answerFrom(review, merge) && !review.votes.some(({ value }) => value === 2)) {
      await reviews.approve(id);
      review = await reviews.get(id);
    }
    return answerFrom(review, merge) ?? (await reviews.submit(id).then(() => ACCEPTED));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return answerFrom(await reviews.get(id), merge) ?? refused(error.said);
  }
}

export function icodeForge(gerrit: Gerrit): Forge {
  return {
    // A review has no description but its commit's message, so this text is not sent.
    longestText: 2000,
    amends: true,
    check: () => checkAccess(gerrit),
    fetch: (branch) => gerrit.remote.fetch(branch),
    commitMessage: (issue, naming) => commitMessage(gerrit, issue, naming),
    propose: (proposal) => propose(gerrit, proposal),
    inspect: ({ id }, commit, options) => inspect(gerrit, id, commit, options),
    merge: ({ id }, merge) => submit(gerrit, id, merge),
    // No branch was pushed.
    async deleteBranch() {},
  };
}
