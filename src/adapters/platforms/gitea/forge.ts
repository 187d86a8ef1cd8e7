import * as z from 'zod';
import type { MergeReply } from '../../../domain/delivery/change.js';
import { TryLater } from '../../../domain/text/problems.js';
import type { Reported } from '../common/check-verdict.js';
import { ACCEPTED, behind, type Merge, notYet, refused } from '../common/forge.js';
import type { PullHost } from '../common/pull-forge.js';
import { nullOn, Refusal } from '../common/refusal.js';
import type { Rest } from '../common/rest.js';
import { settled } from '../common/settled.js';
import { createPull, type GiteaPull, getPull, mergedInto, pullsFrom, updatePull } from './pulls.js';
import { canWrite, checkAccess, getRepository } from './repository.js';
import { conversationOn, officialApprovals, reviewsOf, threadsOf } from './reviews.js';
import { LONGEST_TEXT } from './server.js';

const statusSchema = z.object({
  id: z.number(),
  context: z.string(),
  status: z.string(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
});
const branchSchema = z.object({
  enable_status_check: z.boolean(),
  status_check_contexts: z.array(z.string()).nullish(),
  required_approvals: z.number(),
  user_can_merge: z.boolean(),
});

/** Gitea's Actions add the event to a job's name, which would keep it from being compared with the target's. */
const withoutEvent = (context: string) => context.replace(/ \((push|pull_request(_target)?)\)$/, '');

async function checksOn(api: Rest, ref: string): Promise<Reported[]> {
  const all = await api.list('read statuses', `GET commits/${encodeURIComponent(ref)}/statuses`, {}, statusSchema);
  const latest = new Map(all.sort((a, b) => a.id - b.id).map((status) => [status.context, status]));
  return [...latest.values()].map(({ context, status, description, target_url }) => ({
    name: withoutEvent(context),
    result: status,
    details: [description, target_url],
  }));
}

function getBranch(api: Rest, branch: string) {
  const route = `GET branches/${encodeURIComponent(branch)}` as const;
  return api.call(`read the rules of ${branch}`, route, {}, branchSchema).catch(nullOn(404));
}

/** Gitea answers a merge that this forbids with an error of the server's, which would pass for an outage. */
async function openDependency(api: Rest, id: string): Promise<string | undefined> {
  const schema = z.object({ state: z.string(), html_url: z.string() });
  const found = await api
    .list(`read what blocks pull request ${id}`, `GET issues/${id}/dependencies`, {}, schema)
    .catch(nullOn(404));
  return found?.find(({ state }) => state === 'open')?.html_url;
}

async function mergePull(
  api: Rest,
  { id, isBehind }: GiteaPull,
  { commit, target, message }: Merge,
): Promise<MergeReply> {
  const [repository, dependency] = await Promise.all([getRepository(api), openDependency(api, id)]);
  if (dependency) return refused(`it depends on ${dependency}, which is open`);
  const styles = {
    squash: repository.allow_squash_merge,
    rebase: repository.allow_rebase,
    'fast-forward-only': repository.allow_fast_forward_only_merge,
    merge: repository.allow_merge_commits,
    'rebase-merge': repository.allow_rebase_explicit,
  };
  const [style] = Object.entries(styles).find(([, isAllowed]) => isAllowed) ?? [];
  if (!style) return refused('the repository allows no merge style');
  if (style === 'fast-forward-only' && isBehind) return behind(target);
  const [subject, ...rest] = message.split('\n');
  const text = { MergeTitleField: `${subject} (#${id})`, MergeMessageField: rest.join('\n').trim() };
  const fields = { Do: style, head_commit_id: commit, delete_branch_after_merge: false, ...text };
  const attempt = () =>
    api.call(`merge pull request ${id}`, `POST pulls/${id}/merge`, fields, z.unknown()).then(
      () => ACCEPTED,
      async (error: unknown) => {
        // A conflict that Gitea has not noticed yet is an error of the server's.
        const read = () => getPull(api, id);
        if (error instanceof TryLater && (await settled(await read(), ({ conflicts }) => conflicts, read)).conflicts)
          return behind(target);
        // Every reason has this status. The first is Gitea's word for still checking.
        const said = error instanceof Refusal && error.status === 405 ? error.said : '';
        if (/try again later/i.test(said)) return notYet('Gitea is still working out whether it can be merged');
        if (/\bbehind\b/i.test(said)) return behind(target);
        throw error;
      },
    );
  return settled(await attempt(), ({ kind }) => kind !== 'not-yet', attempt);
}

export function giteaPulls(api: Rest): PullHost<GiteaPull> {
  return {
    noun: 'pull request',
    longestText: LONGEST_TEXT,
    checkAccess: () => checkAccess(api),
    from: (branch) => pullsFrom(api, branch),
    get: (id) => getPull(api, id),
    create: (branch, text) => createPull(api, branch, text),
    update: (pull, text) => updatePull(api, pull, text),
    mergedInto: (target) => mergedInto(api, target),
    checksOn: (ref) => checksOn(api, ref),
    reviewsOf: ({ id }, isWriter) => reviewsOf(api, id, isWriter),
    threadsOf: ({ id }) => threadsOf(api, id),
    commentsOn: ({ id }) => conversationOn(api, id),
    canWrite: (login) => canWrite(api, login),
    merge: (pull, merge) => mergePull(api, pull, merge),

    // Where a branch wants signatures, it is the server that signs the merge.
    demandsOf: async (target) => ({
      needsSignature: false,
      mayMerge: (await getBranch(api, target))?.user_can_merge ?? true,
    }),

    async needsReview({ id, target }) {
      const required = (await getBranch(api, target))?.required_approvals ?? 0;
      return required > 0 && (await officialApprovals(api, id)) < required;
    },

    async requiredChecks({ target }) {
      const branch = await getBranch(api, target);
      if (!branch?.enable_status_check) return [];
      const patterns = branch.status_check_contexts?.length ? branch.status_check_contexts : ['*'];
      // Gitea itself holds the merge to the finer points of a pattern.
      return patterns.map((pattern) => withoutEvent(pattern).replace(/ ?\(\*\)$|\?|\[[^\]]*\]|\{[^}]*\}/g, '*'));
    },
  };
}
