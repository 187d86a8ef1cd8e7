import * as z from 'zod';
import type { MergeReply } from '../../../domain/delivery/change.js';
import { ACCEPTED, behind, type Merge, notYet, refused } from '../common/forge.js';
import type { PullHost } from '../common/pull-forge.js';
import { nullOn } from '../common/refusal.js';
import type { Rest } from '../common/rest.js';
import { requestText, type Thread } from '../common/review-comments.js';
import { settled } from '../common/settled.js';
import type { IsWriter } from '../common/tracker.js';
import { checksFor, checksOn } from './pipelines.js';
import { authorSchema, canWrite, checkAccess, demandsOf, getProject, noteSchema } from './project.js';
import { createRequest, getRequest, type MergeRequest, mergedInto, requestsFrom, updateRequest } from './requests.js';
import { LONGEST_TEXT } from './server.js';

const UNSETTLED = ['unchecked', 'checking', 'preparing', 'approvals_syncing', 'ci_still_running', 'not_open'];

const line = z.number().nullish();
const reviewerSchema = z.object({ user: authorSchema, state: z.string() });
const approvalsSchema = z.object({ approved_by: z.array(z.unknown()).nullish() });
const threadNoteSchema = noteSchema.extend({
  resolvable: z.boolean().nullish(),
  resolved: z.boolean().nullish(),
  position: z.object({ new_path: z.string().nullish(), new_line: line, old_line: line }).nullish(),
});
/** What an agent makes of an internal note would be told in the description, which more people can read. */
const discussionSchema = z.object({
  notes: z.array(threadNoteSchema).transform((notes) => notes.filter(({ internal }) => !internal)),
});

const discussionsOn = (api: Rest, id: string) =>
  api.list(`read the threads of merge request ${id}`, `GET merge_requests/${id}/discussions`, {}, discussionSchema);

/** A request has no text of its own, so its author's comments stand for that. */
async function reviewsOf(api: Rest, { id }: MergeRequest, isWriter: IsWriter) {
  const what = `read the reviews of merge request ${id}`;
  const [reviewers, { approved_by }] = await Promise.all([
    api.call(what, `GET merge_requests/${id}/reviewers`, {}, z.array(reviewerSchema)),
    api.call(what, `GET merge_requests/${id}/approvals`, {}, approvalsSchema),
  ]);
  const requests = [];
  for (const { user, state } of reviewers) {
    if (state !== 'requested_changes' || !(await isWriter(user))) continue;
    const notes = (await discussionsOn(api, id)).flatMap(({ notes }) => notes).filter(({ author }) => author === user);
    const asked = notes.findLast(({ system, body }) => system && body.startsWith('requested changes'));
    const said = notes.filter(({ system, resolvable }) => !system && !resolvable).map(({ body }) => body);
    requests.push({ id: `${user}@${asked?.id}`, text: requestText(user, said) });
  }
  return { requests, approvals: approved_by?.length ?? 0 };
}

async function threadsOf(api: Rest, { id }: MergeRequest): Promise<Thread[]> {
  const open = (await discussionsOn(api, id)).filter(({ notes }) =>
    notes.some((note) => note.resolvable && !note.resolved),
  );
  return open.map(({ notes }) => {
    const { new_path: path, new_line, old_line } = notes[0]?.position ?? {};
    return { path, line: new_line ?? old_line, comments: notes.filter(({ system }) => !system) };
  });
}

async function mergeRequest(api: Rest, first: MergeRequest, { commit, target, message }: Merge): Promise<MergeReply> {
  const { id } = first;
  const isSettled = ({ mergeStatus }: MergeRequest) => !UNSETTLED.includes(mergeStatus);
  const request = await settled(first, isSettled, () => getRequest(api, id));
  const status = `GitLab says ${request.mergeStatus}`;
  if (!isSettled(request)) return notYet(status);
  if (request.mergeStatus === 'need_rebase') return behind(target);
  if (request.mergeStatus !== 'mergeable') return refused(`the rules of ${target} are not met (${status})`);
  // This call would go past the train.
  if ((await getProject(api)).merge_trains_enabled) return refused('the project has merge trains, so add it to one');
  // Left to itself, GitLab may make a message from the description.
  const messages = { squash_commit_message: message, merge_commit_message: message };
  const fields = { sha: commit, squash: true, should_remove_source_branch: false, ...messages };
  const merged = await api
    .call(`merge merge request ${id}`, `PUT merge_requests/${id}/merge`, fields, z.unknown())
    .catch(nullOn(401));
  // For this call alone, that status is no sign of a bad token.
  return merged === null ? refused(`the token's role may not merge into ${target}`) : ACCEPTED;
}

export function gitlabRequests(api: Rest): PullHost<MergeRequest> {
  return {
    noun: 'merge request',
    longestText: LONGEST_TEXT,
    checkAccess: () => checkAccess(api),
    demandsOf: (target) => demandsOf(api, target),
    from: (branch) => requestsFrom(api, branch),
    get: (id) => getRequest(api, id),
    create: (branch, text) => createRequest(api, branch, text),
    update: (request, text) => updateRequest(api, request, text),
    mergedInto: (target) => mergedInto(api, target),
    checksOn: (ref) => checksOn(api, ref),
    checksOf: ({ pipeline, head }) => checksFor(api, pipeline, head),
    reviewsOf: (request, isWriter) => reviewsOf(api, request, isWriter),
    needsReview: async ({ mergeStatus }) => mergeStatus === 'not_approved',
    threadsOf: (request) => threadsOf(api, request),
    commentsOn: async ({ id }) =>
      (await discussionsOn(api, id)).flatMap(({ notes }) => notes.filter((note) => !note.system && !note.resolvable)),
    canWrite: (login) => canWrite(api, login),
    merge: (request, merge) => mergeRequest(api, request, merge),
  };
}
