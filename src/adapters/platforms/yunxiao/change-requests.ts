import * as z from 'zod';
import type { OpenChange } from '../../../domain/delivery/change.js';
import { TryLater } from '../../../domain/text/problems.js';
import { clip } from '../../../domain/text/text.js';
import { digest } from '../../../system/digest.js';
import type { Pull } from '../common/pull-forge.js';
import { commentAt, requestText } from '../common/review-comments.js';
import { markdownOfRichText } from '../common/rich-text.js';
import { type ChangeText, readTitle, titleWith } from '../common/shared-text.js';
import type { Reply } from '../common/tracker.js';
import { type Api, text } from './api.js';

const localId = z.union([z.number(), z.string()]).transform(String);
const listedSchema = z.object({ localId, sourceBranch: z.string(), targetBranch: z.string() });
const reviewerSchema = z.object({ userId: text, name: text, reviewOpinionStatus: text, reviewTime: text });
const requirementSchema = z.object({ itemType: text, pass: z.boolean().nullish() });
const requestSchema = listedSchema.extend({
  status: z.string(),
  title: z.string(),
  description: text,
  detailUrl: z.string(),
  sourceCommitId: text,
  conflictCheckStatus: text,
  allRequirementsPass: z.boolean().nullish(),
  reviewers: z.array(reviewerSchema).nullish(),
  todoList: z.object({ requirementCheckItems: z.array(requirementSchema).nullish() }).nullish(),
});
const patchSchema = z.object({ commitId: z.string(), versionNo: z.number(), relatedMergeItemType: z.string() });
const commentSchema = z.object({
  comment_biz_id: text,
  author: z.object({ userId: text }).nullish(),
  content: text,
  filePath: text,
  line_number: z.number().nullish(),
});

export type ChangeRequest = z.infer<typeof requestSchema> & Pull;

const ENDED: Record<string, Pull['state']> = { MERGED: 'merged', CLOSED: 'closed' };

function asPull(request: z.infer<typeof requestSchema>, head: string): ChangeRequest {
  const { localId: id, detailUrl: url, status, targetBranch: target, description } = request;
  return {
    ...{ ...request, id, url, head, target, body: description ?? '', labels: [] },
    ...readTitle(request.title, status === 'UNDER_DEV'),
    state: ENDED[status] ?? 'open',
    conflicts: request.conflictCheckStatus === 'HAS_CONFLICT',
  };
}

export function getRepository(api: Api) {
  const schema = z.object({ id: z.number(), defaultBranch: text, archived: z.boolean().nullish() });
  return api.call(`read the repository ${api.place.repo}`, `GET ${api.repo}`, {}, schema);
}

export async function getRequest(api: Api, id: string): Promise<ChangeRequest> {
  const what = `read change request ${id}`;
  const request = await api.call(what, `GET ${api.repo}/changeRequests/${id}`, {}, requestSchema);
  if (request.sourceCommitId) return asPull(request, request.sourceCommitId);
  const patches = await api.call(what, `GET ${api.repo}/changeRequests/${id}/diffs/patches`, {}, z.array(patchSchema));
  const [latest] = patches
    .filter(({ relatedMergeItemType }) => relatedMergeItemType === 'MERGE_SOURCE')
    .sort((a, b) => b.versionNo - a.versionNo);
  if (!latest) throw new TryLater(`Change request ${id} has no version yet.`);
  return asPull(request, latest.commitId);
}

/** All that are open, or the most recently ended. Codeup cannot filter by branch. */
export async function listRequests(api: Api, state: 'opened' | 'merged' | 'closed') {
  const [what, route] = ['list change requests', 'GET codeup/changeRequests'] as const;
  const { id: projectIds } = await getRepository(api);
  const recent = { projectIds, state, orderBy: 'updated_at', sort: 'desc', perPage: 100 };
  return state === 'opened'
    ? api.list(what, route, { projectIds, state }, listedSchema)
    : api.call(what, route, recent, z.array(listedSchema));
}

/** The title is what marks a change request as work in progress. */
const fieldsOf = (text: ChangeText) => ({ title: clip(titleWith('WIP', text), 256), description: text.body });

export async function createRequest(api: Api, sourceBranch: string, text: ChangeText): Promise<ChangeRequest> {
  const { id } = await getRepository(api);
  const branches = { sourceProjectId: id, sourceBranch, targetProjectId: id, targetBranch: text.target };
  const fields = { ...fieldsOf(text), ...branches, createFrom: 'WEB' };
  const made = await api.call(
    'open a change request',
    `POST ${api.repo}/changeRequests`,
    fields,
    z.object({ localId }),
  );
  return getRequest(api, made.localId);
}

export async function updateRequest(api: Api, { id }: ChangeRequest, text: ChangeText): Promise<void> {
  await api.call(`update change request ${id}`, `PUT ${api.repo}/changeRequests/${id}`, fieldsOf(text), z.unknown());
}

async function unresolvedOn(api: Api, { id }: ChangeRequest) {
  const ofType = (commentType: string) =>
    api.call(
      `read the comments on change request ${id}`,
      `POST ${api.repo}/changeRequests/${id}/comments/list`,
      { commentType, state: 'OPENED', resolved: false },
      z.array(commentSchema),
    );
  const comments = (await Promise.all(['GLOBAL_COMMENT', 'INLINE_COMMENT'].map(ofType))).flat();
  return comments.map(({ comment_biz_id: id, author, filePath, line_number, content }) => {
    const text = commentAt(filePath, line_number, markdownOfRichText(content ?? ''));
    return { id: id ?? digest(text, 16), by: author?.userId, text };
  });
}

/** Each reviewer who has turned the change down, with their unresolved comments. */
export async function requestedChanges(api: Api, request: ChangeRequest): Promise<OpenChange['requests']> {
  const objectors = (request.reviewers ?? []).filter(({ reviewOpinionStatus }) => reviewOpinionStatus === 'NOT_PASS');
  const comments = objectors.length > 0 ? await unresolvedOn(api, request) : [];
  return objectors.map(({ userId, name, reviewTime }) => {
    const lines = comments.filter(({ by }) => by === userId).map(({ text }) => text);
    return { id: `${userId}@${reviewTime}`, text: requestText(name, lines) };
  });
}

/** Only its reviewers' word counts, and not that of one who has passed it. */
export async function repliesOn(api: Api, id: string): Promise<Reply[]> {
  const request = await getRequest(api, id);
  const reviewers = (request.reviewers ?? []).filter(({ reviewOpinionStatus }) => reviewOpinionStatus !== 'PASS');
  return (reviewers.length > 0 ? await unresolvedOn(api, request) : [])
    .filter(({ by, text }) => by && text && reviewers.some(({ userId }) => userId === by))
    .map(({ id, text }) => ({ id, text }));
}
