import * as z from 'zod';
import type { ChangeState, MergeReply, Proposed } from '../../../domain/delivery/change.js';
import { subjectFor } from '../../../domain/delivery/commit-message.js';
import { UserError } from '../../../domain/text/problems.js';
import type { GitRemote } from '../../git/remote.js';
import { verdictOf } from '../common/check-verdict.js';
import { ACCEPTED, type Forge, type Merge, notYet, refused } from '../common/forge.js';
import { Refusal } from '../common/refusal.js';
import type { Api } from './api.js';
import {
  type ChangeRequest,
  createRequest,
  getRepository,
  getRequest,
  objectorsTo,
  requestedChanges,
  requestsFor,
  updateRequest,
} from './change-requests.js';
import { checksOn, requiredChecksOf } from './checks.js';

async function checkAccess(api: Api, remote: GitRemote): Promise<{ defaultBranch: string }> {
  const { repo, target } = api.place;
  const { id, archived, defaultBranch: usual } = await getRepository(api);
  if (archived) throw new UserError({ cause: `${repo} is archived.`, fix: 'Unarchive it first.' });
  const defaultBranch = target || usual || 'master';
  const [tip] = await Promise.all([
    remote.tip(defaultBranch),
    remote.checkPush(),
    api.call('list change requests', 'GET codeup/changeRequests', { projectIds: id, perPage: 1 }, z.unknown()),
  ]);
  const fix = target ? 'Check CODEUP_TARGET_BRANCH.' : 'Push a first commit.';
  if (!tip) throw new UserError({ cause: `${repo} has no branch ${defaultBranch}.`, fix });
  await checksOn(api, tip);
  return { defaultBranch };
}

async function inspect(api: Api, id: string, commit: string): Promise<ChangeState> {
  const request = await getRequest(api, id);
  const { status, head } = request;
  if (status === 'MERGED') return { state: 'merged', head };
  if (status === 'CLOSED') return { state: 'closed' };
  const [checks, requests] = await Promise.all([checksOn(api, commit), requestedChanges(api, request)]);
  return { state: 'open', head, ...verdictOf([...checks, ...requiredChecksOf(request)]), requests, queued: false };
}

/** The answer, where the change request's own state gives it. */
function answerFrom(request: ChangeRequest, { commit, target }: Merge): MergeReply | null {
  const { status, targetBranch, conflictCheckStatus } = request;
  if (status === 'MERGED') return ACCEPTED;
  if (status === 'CLOSED') return refused('the change request is closed');
  if (targetBranch !== target) return refused(`the change request now goes to ${targetBranch}, not ${target}`);
  if (status === 'UNDER_DEV') return refused('the change request is marked as work in progress');
  if (request.head !== commit) return notYet('the change request is at another commit');
  if (conflictCheckStatus === 'HAS_CONFLICT') return notYet(`the change request conflicts with ${target}`);
  if (conflictCheckStatus === 'CHECKING') return notYet('Codeup is still looking for conflicts');
  if (objectorsTo(request).length > 0) return notYet('a reviewer has requested changes');
  // With an administrator's token Codeup might merge all the same, so it is not asked.
  if (request.allRequirementsPass === false) return refused(`the rules of ${target} are not met, such as a review`);
  return null;
}

/** Codeup merges whatever the branch holds. So that is looked at last of all, and `inspect` says what went in. */
async function mergeRequest(api: Api, remote: GitRemote, id: string, merge: Merge): Promise<MergeReply> {
  const request = await getRequest(api, id);
  const answer = answerFrom(request, merge);
  if (answer) return answer;
  if ((await remote.tip(request.sourceBranch)) !== merge.commit) return notYet('the branch is at another commit');
  const fields = { mergeType: 'squash', mergeMessage: merge.message, removeSourceBranch: false };
  try {
    await api.call(`merge change request ${id}`, `POST ${api.repo}/changeRequests/${id}/merge`, fields, z.unknown());
    return ACCEPTED;
  } catch (error) {
    if (!(error instanceof Refusal) || error.status === 401) throw error;
    return answerFrom(await getRequest(api, id), merge) ?? refused(error.said);
  }
}

const opened = ({ localId, detailUrl }: ChangeRequest): Proposed => ({
  kind: 'open',
  change: { id: localId, url: detailUrl },
});

export function codeupForge(api: Api, remote: GitRemote): Forge {
  return {
    longestText: 10_000,
    amends: false,
    check: () => checkAccess(api, remote),
    fetch: (branch) => remote.fetch(branch),
    commitMessage: (issue, { subject }) => `${subjectFor(issue, subject)}\n\nIssue: ${issue.id}`,

    async propose(proposal) {
      const { branch, commit, replaces } = proposal;
      const { id } = await getRepository(api);
      // In this order, one that is merged between the two reads is seen by the second.
      const [open] = await requestsFor(api, id, 'opened', proposal);
      const landed = (await requestsFor(api, id, 'merged', proposal)).find(({ head }) => head === commit);
      if (landed) return opened(landed);
      const pushed = await remote.push(branch, commit, replaces);
      if (pushed.kind === 'foreign') return pushed;
      if (open) await updateRequest(api, open, proposal);
      return opened(open ?? (await createRequest(api, id, proposal)));
    },

    async find(branch) {
      const { id } = await getRepository(api);
      const found = [];
      for (const state of ['opened', 'merged', 'closed'] as const) {
        for (const { localId, detailUrl, head } of await requestsFor(api, id, state, { branch }))
          found.push({ id: localId, url: detailUrl, head, state: state === 'opened' ? ('open' as const) : state });
      }
      return found.sort((a, b) => Number(b.id) - Number(a.id))[0] ?? null;
    },

    inspect: ({ id }, commit) => inspect(api, id, commit),
    merge: ({ id }, merge) => mergeRequest(api, remote, id, merge),
    deleteBranch: (branch, commit) => remote.delete(branch, commit),
  };
}
