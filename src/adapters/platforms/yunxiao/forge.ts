import * as z from 'zod';
import type { MergeReply } from '../../../domain/delivery/change.js';
import type { GitRemote } from '../../git/remote.js';
import { ACCEPTED, type Merge, notYet, refused, requireUnarchived } from '../common/forge.js';
import type { PullHost } from '../common/pull-forge.js';
import type { Api } from './api.js';
import {
  type ChangeRequest,
  createRequest,
  getRepository,
  getRequest,
  listRequests,
  requestedChanges,
  updateRequest,
} from './change-requests.js';
import { checksOn, requiredChecksOf } from './checks.js';

async function checkAccess(api: Api): Promise<string> {
  const { repo, target } = api.place;
  const { id, archived, defaultBranch } = await getRepository(api);
  requireUnarchived(repo, archived);
  await api.call('list change requests', 'GET codeup/changeRequests', { projectIds: id, perPage: 1 }, z.unknown());
  return target || defaultBranch || 'master';
}

async function requestsFrom(api: Api, branch: string): Promise<ChangeRequest[]> {
  const ids = new Set<string>();
  // In this order, one that is merged between two reads is seen by the second.
  for (const state of ['opened', 'merged', 'closed'] as const)
    for (const { localId, sourceBranch } of await listRequests(api, state))
      if (sourceBranch === branch) ids.add(localId);
  return Promise.all([...ids].map((id) => getRequest(api, id)));
}

/** Codeup merges whatever the branch holds. So that is looked at last of all, and `inspect` says what went in. */
async function mergeRequest(api: Api, remote: GitRemote, request: ChangeRequest, merge: Merge): Promise<MergeReply> {
  const { id, conflictCheckStatus, allRequirementsPass, sourceBranch } = request;
  if (conflictCheckStatus === 'CHECKING') return notYet('Codeup is still looking for conflicts');
  // With an administrator's token Codeup might merge all the same, so it is not asked.
  if (allRequirementsPass === false) return refused(`the rules of ${merge.target} are not met, such as a review`);
  if ((await remote.tip(sourceBranch)) !== merge.commit) return notYet('the branch is at another commit');
  const fields = { mergeType: 'squash', mergeMessage: merge.message, removeSourceBranch: false };
  await api.call(`merge change request ${id}`, `POST ${api.repo}/changeRequests/${id}/merge`, fields, z.unknown());
  return ACCEPTED;
}

export function codeupRequests(api: Api, remote: GitRemote): PullHost<ChangeRequest> {
  return {
    noun: 'change request',
    longestText: 10_000,
    checkAccess: () => checkAccess(api),
    from: (branch) => requestsFrom(api, branch),
    get: (id) => getRequest(api, id),
    create: (branch, text) => createRequest(api, branch, text),
    update: (request, text) => updateRequest(api, request, text),
    // It takes only a commit.
    checksOn: async (ref) => checksOn(api, /^[\da-f]{40,}$/.test(ref) ? ref : ((await remote.tip(ref)) ?? ref)),
    checksOf: async (request) => ({ checks: [...(await checksOn(api, request.head)), ...requiredChecksOf(request)] }),
    merge: (request, merge) => mergeRequest(api, remote, request, merge),

    async mergedInto(target) {
      const merged = (await listRequests(api, 'merged')).filter(({ targetBranch }) => targetBranch === target);
      return Promise.all(merged.slice(0, 3).map(async ({ localId }) => (await getRequest(api, localId)).head));
    },

    reviewsOf: async (request) => ({
      requests: await requestedChanges(api, request),
      approvals: (request.reviewers ?? []).filter(({ reviewOpinionStatus }) => reviewOpinionStatus === 'PASS').length,
    }),

    needsReview: async ({ todoList }) =>
      (todoList?.requirementCheckItems ?? []).some(
        ({ itemType, pass }) => itemType === 'REVIEWER_APPROVED_CHECK' && !pass,
      ),
  };
}
