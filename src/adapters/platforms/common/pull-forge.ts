// What holds for every forge whose changes are branches. Each gives only its own calls, as a `PullHost`.

import type { ChangeState, Complaint, MergeReply, OpenChange } from '../../../domain/delivery/change.js';
import { subjectFor } from '../../../domain/delivery/commit-message.js';
import { holdsOn } from '../../../domain/delivery/consent.js';
import { inertTitle } from '../../../domain/text/inert-text.js';
import { UserError } from '../../../domain/text/problems.js';
import type { GitRemote } from '../../git/remote.js';
import { awaited, counted, NO_VERDICT, nameMatcher, type Reported, verdictOf } from './check-verdict.js';
import { ACCEPTED, type Forge, type InspectOptions, type Merge, notYet, type Proposal, refused } from './forge.js';
import { nullOn, Refusal } from './refusal.js';
import { repliesAmong, requestsIn, type Thread } from './review-comments.js';
import { type ChangeText, hasPersonsTitle, textFor } from './shared-text.js';
import { askingOnce, type IsWriter } from './tracker.js';

export interface Pull extends ChangeText {
  id: string;
  url: string;
  state: ChangeState['state'];
  head: string;
  labels: string[];
  conflicts: boolean;
}

export interface PullHost<P extends Pull> extends Pick<Forge, 'longestText' | 'demandsOf' | 'withdraw'> {
  /** What the forge calls a change. */
  noun: string;
  /** Proves the token's rights, and gives the default branch. */
  checkAccess(): Promise<string>;
  /** Those from a branch of the repository itself. */
  from(branch: string): Promise<P[]>;
  get(id: string): Promise<P>;
  create(branch: string, text: ChangeText): Promise<P>;
  update(pull: P, text: ChangeText): Promise<void>;
  /** The heads of the changes that were last merged into a branch. */
  mergedInto(target: string): Promise<string[]>;
  /** On a commit or a branch that the forge has. */
  checksOn(ref: string): Promise<Reported[]>;
  /** Where a change has more than its head's. `isPromised`: CI has announced checks that are not there yet. */
  checksOf?(pull: P): Promise<{ checks: Reported[]; isPromised?: boolean }>;
  /** Globs of the checks that the target's rules require. */
  requiredChecks?(pull: P): Promise<string[]>;
  /** Writers' standing verdicts. */
  reviewsOf(pull: P, isWriter: IsWriter): Promise<{ requests: Complaint[]; approvals: number }>;
  /** Whether the target's rules want an approval that it lacks, given the number that it has. */
  needsReview(pull: P, approvals: number): Promise<boolean>;
  threadsOf?(pull: P): Promise<Thread[]>;
  /** Comments and reviews that are about no line. */
  commentsOn?(pull: P): Promise<Thread['comments']>;
  canWrite?(login: string): Promise<boolean>;
  /** Null where the target has no merge queue. */
  isQueued?(pull: P): Promise<boolean | null>;
  /** For a change that is open, at `merge.commit`, and that nobody objects to. */
  merge(pull: P, merge: Merge): Promise<MergeReply>;
}

/** How many merged changes tell which checks a project's changes usually get. */
const SAMPLES = 3;

/** Those on each of these. A commit that the forge does not have has none. */
function checksOnEach<P extends Pull>(host: PullHost<P>, refs: string[]): Promise<Reported[][]> {
  return Promise.all(refs.map(async (ref) => (await host.checksOn(ref).catch(nullOn(404, 422))) ?? []));
}

/** The checks that each of the last merged changes had, or else the target. Null where none of them had any. */
async function usualChecks<P extends Pull>(host: PullHost<P>, { target }: P, { base, ignored }: InspectOptions) {
  const merged = (await host.mergedInto(target)).slice(0, SAMPLES);
  const samples = await checksOnEach(host, merged.length > 0 ? merged : [base ?? target]);
  const [first, ...rest] = samples
    .map((checks) => counted(checks, ignored).map(({ name }) => name))
    .filter((names) => names.length > 0);
  return first?.filter((name) => rest.every((names) => names.includes(name))) ?? null;
}

async function ciOf<P extends Pull>(host: PullHost<P>, pull: P, options: InspectOptions) {
  const { checks: all, isPromised = false } = (await host.checksOf?.(pull)) ?? {
    checks: await host.checksOn(pull.head),
  };
  const checks = counted(all, options.ignored);
  const onTarget = async () =>
    (await checksOnEach(host, [pull.target, ...(options.base ? [options.base] : [])])).flat();
  const verdict = await verdictOf(checks, onTarget);
  if (!['none', 'skipped', 'green'].includes(verdict.checks)) return verdict;
  const hasReported = (glob: string) => all.map(({ name }) => name).some(nameMatcher([glob]));
  const missing = ((await host.requiredChecks?.(pull)) ?? []).filter((glob) => !hasReported(glob));
  if (missing.length > 0) return verdictOf(missing.map(awaited));
  const usual = await usualChecks(host, pull, options);
  const lacksUsual = usual !== null && (checks.length === 0 || !usual.every(hasReported));
  return { ...verdict, expectsChecks: isPromised || lacksUsual };
}

const writersOf = <P extends Pull>(host: PullHost<P>) =>
  askingOnce(async (login) => (await host.canWrite?.(login)) ?? false);

async function withThreads<P extends Pull>(host: PullHost<P>, pull: P, isWriter: IsWriter, reviews: Complaint[]) {
  return [...reviews, ...(await requestsIn((await host.threadsOf?.(pull)) ?? [], isWriter, reviews))];
}

function ended({ state, head }: Pull): ChangeState {
  return state === 'merged' ? { state, head } : { state: 'closed' };
}

async function inspect<P extends Pull>(host: PullHost<P>, id: string, commit: string, options: InspectOptions) {
  const pull = await host.get(id);
  if (pull.state !== 'open') return ended(pull);
  const open = { state: 'open' as const, head: pull.head, holds: holdsOn(pull), conflicts: pull.conflicts };
  // A forge refuses to tell of a commit that was never pushed.
  if (pull.head !== commit) return { ...open, ...NO_VERDICT, requests: [] };
  const isWriter = writersOf(host);
  const [ci, { requests, approvals }] = await Promise.all([ciOf(host, pull, options), host.reviewsOf(pull, isWriter)]);
  // The rest may cost requests that count, and can wait for CI.
  if (ci.checks === 'pending' && requests.length === 0 && !options.isLanding) return { ...open, ...ci, requests };
  const [all, needsReview, queued = null] = await Promise.all([
    withThreads(host, pull, isWriter, requests),
    host.needsReview(pull, approvals),
    host.isQueued?.(pull),
  ]);
  // "Open and not queued" must not be the mix of a read before the queue merged it and one after.
  const now = queued === false ? await host.get(id) : pull;
  const keepsHead: OpenChange['keepsHead'] = queued === null ? (approvals > 0 ? 'approval' : undefined) : 'queue';
  const rest = { head: now.head, queued: queued === true, keepsHead, needsReview };
  return now.state === 'open' ? { ...open, ...ci, requests: all, ...rest } : ended(now);
}

/** The answer, where the change's own state gives it. */
function answerFrom(noun: string, pull: Pull, { commit, target }: Merge): MergeReply | null {
  if (pull.state === 'merged') return ACCEPTED;
  if (pull.state === 'closed') return refused(`the ${noun} is closed`);
  if (pull.target !== target) return refused(`the ${noun} now goes to ${pull.target}, not ${target}`);
  const [hold] = holdsOn(pull);
  if (hold) return refused(hold);
  if (pull.head !== commit) return notYet(`the ${noun} is at another commit`);
  return pull.conflicts ? notYet(`the ${noun} conflicts with ${target}`) : null;
}

async function mergePull<P extends Pull>(host: PullHost<P>, id: string, merge: Merge): Promise<MergeReply> {
  const pull = await host.get(id);
  const answer = answerFrom(host.noun, pull, merge);
  if (answer) return answer;
  // Without branch rules, a forge would merge over a request that was made since the last look.
  const isWriter = writersOf(host);
  const requests = await withThreads(host, pull, isWriter, (await host.reviewsOf(pull, isWriter)).requests);
  if (requests.length > 0) return notYet('a maintainer has requested changes');
  const message = hasPersonsTitle(pull) ? merge.message.replace(/^.*/, () => inertTitle(pull.title)) : merge.message;
  const reply = await host.merge(pull, { ...merge, message }).catch((error: unknown) => {
    if (error instanceof Refusal && error.status !== 401) return (error.status === 409 ? notYet : refused)(error.said);
    throw error;
  });
  if (reply.kind === 'accepted' || reply.kind === 'behind') return reply;
  return answerFrom(host.noun, await host.get(id), merge) ?? reply;
}

const changeOf = ({ id, url }: Pull) => ({ id, url });

async function describe<P extends Pull>(host: PullHost<P>, open: P | undefined, proposal: Proposal): Promise<P> {
  if (!open) return host.create(proposal.branch, textFor(proposal, null, host.longestText));
  // The push took time, in which a person may have edited it.
  const now = await host.get(open.id);
  const text = textFor(proposal, now, host.longestText);
  const fields = ['title', 'body', 'target', 'isDraft'] as const;
  if (now.state === 'open' && fields.some((field) => text[field] !== now[field])) await host.update(now, text);
  return now;
}

export function pullForge<P extends Pull>(host: PullHost<P>, remote: GitRemote): Forge {
  return {
    longestText: host.longestText,
    amends: false,
    demandsOf: host.demandsOf,
    withdraw: host.withdraw,
    fetch: (branch) => remote.fetch(branch),
    replace: (branch, commit, replaces) => remote.replace(branch, commit, replaces),
    commitMessage: (issue, { subject }) =>
      `${subjectFor(issue, subject)}\n\nIssue: ${/^\d+$/.test(issue.id) ? '#' : ''}${issue.id}`,

    async check() {
      const defaultBranch = await host.checkAccess();
      const [tip] = await Promise.all([remote.tip(defaultBranch), remote.checkPush()]);
      const fix = 'Push a first commit, or check the name of the target branch.';
      if (!tip) throw new UserError({ cause: `The repository has no branch ${defaultBranch}.`, fix });
      await host.checksOn(tip);
      return { defaultBranch };
    },

    async propose(proposal) {
      const { branch, commit, replaces } = proposal;
      const pulls = await host.from(branch);
      const landed = pulls.find(({ state, head }) => state === 'merged' && head === commit);
      if (landed) return { kind: 'open', change: changeOf(landed) };
      const pushed = await remote.push(branch, commit, replaces);
      if (pushed.kind === 'foreign') return pushed;
      const open = pulls.find(({ state }) => state === 'open');
      return { kind: 'open', change: changeOf(await describe(host, open, proposal)) };
    },

    async find(branch) {
      const pulls = (await host.from(branch)).sort((a, b) => Number(b.id) - Number(a.id));
      const pull = pulls.find(({ state }) => state === 'open') ?? pulls[0];
      return pull ? { ...changeOf(pull), state: pull.state, head: pull.head } : null;
    },

    async repliesOn({ id }) {
      const pull = await host.get(id);
      const [comments = [], threads = []] = await Promise.all([host.commentsOn?.(pull), host.threadsOf?.(pull)]);
      return repliesAmong([{ comments }, ...threads], writersOf(host));
    },

    async commentsOn({ id }) {
      return repliesAmong([{ comments: (await host.commentsOn?.(await host.get(id))) ?? [] }], writersOf(host));
    },

    inspect: ({ id }, commit, options = {}) => inspect(host, id, commit, options),
    merge: ({ id }, merge) => mergePull(host, id, merge),
    deleteBranch: (branch, commit) => remote.delete(branch, commit),
  };
}
