import * as z from 'zod';
import { TryLater } from '../../../domain/text/problems.js';
import type { Pull } from '../common/pull-forge.js';
import { nullOn } from '../common/refusal.js';
import type { Rest } from '../common/rest.js';
import { type ChangeText, readTitle, titleWith } from '../common/shared-text.js';
import { type Pipeline, pipelineSchema } from './pipelines.js';
import { withoutQuickActions } from './server.js';

const answerSchema = z.object({
  iid: z.number(),
  web_url: z.string(),
  state: z.string(),
  title: z.string(),
  description: z.string().nullish(),
  draft: z.boolean().default(false),
  labels: z.array(z.string()),
  sha: z.string().nullish(),
  source_branch: z.string(),
  target_branch: z.string(),
  source_project_id: z.number().nullish(),
  target_project_id: z.number(),
  has_conflicts: z.boolean().nullish(),
  detailed_merge_status: z.string().default('mergeable'),
  head_pipeline: pipelineSchema.nullish(),
});

export interface MergeRequest extends Pull {
  /** Null for one from a fork. */
  branch: string | null;
  mergeStatus: string;
  /** Just after a push it may still be the last commit's. A list has none. */
  pipeline: Pipeline | null;
}

const requestSchema = answerSchema.transform((request): MergeRequest => {
  const { iid, web_url: url, state, labels, target_branch: target } = request;
  return {
    ...{ id: String(iid), url, head: request.sha ?? '', target, body: request.description ?? '', labels },
    ...readTitle(request.title, request.draft),
    // One that is locked is being merged.
    state: state === 'merged' || state === 'closed' ? state : 'open',
    branch: request.source_project_id === request.target_project_id ? request.source_branch : null,
    conflicts: request.has_conflicts === true,
    mergeStatus: request.detailed_merge_status,
    pipeline: request.head_pipeline ?? null,
  };
});

const listOf = (api: Rest, query: Record<string, string>) =>
  api.list('list merge requests', 'GET merge_requests', query, requestSchema);

export async function getRequest(api: Rest, id: string): Promise<MergeRequest> {
  const request = await api.call(`read merge request ${id}`, `GET merge_requests/${id}`, {}, requestSchema);
  if (request.head || request.state !== 'open') return request;
  throw new TryLater(`GitLab is still preparing merge request ${id}.`);
}

export async function requestsFrom(api: Rest, source_branch: string): Promise<MergeRequest[]> {
  return (await listOf(api, { source_branch, state: 'all' })).filter(({ branch }) => branch !== null);
}

export async function mergedInto(api: Rest, target_branch: string): Promise<string[]> {
  const query = { target_branch, state: 'merged', per_page: 3 };
  return (await api.call('list merge requests', 'GET merge_requests', query, z.array(requestSchema))).map(
    ({ head }) => head,
  );
}

export async function openChanges(api: Rest) {
  const open = await listOf(api, { state: 'opened' });
  return open.map(({ url, title, body, branch }) => ({ url, text: `${title}\n${body}`, branch }));
}

function fieldsOf(text: ChangeText) {
  return { title: titleWith('Draft', text), description: withoutQuickActions(text.body), target_branch: text.target };
}

export async function createRequest(api: Rest, source_branch: string, text: ChangeText): Promise<MergeRequest> {
  const fields = { source_branch, ...fieldsOf(text) };
  const request = await api
    .call('open a merge request', 'POST merge_requests', fields, requestSchema)
    .catch(nullOn(409));
  if (request) return request;
  throw new TryLater(`The merge request from ${source_branch} is not listed yet.`);
}

export async function updateRequest(api: Rest, request: MergeRequest, text: ChangeText): Promise<void> {
  const { title, ...rest } = fieldsOf(text);
  const fields = { ...rest, ...((text.title !== request.title || text.isDraft !== request.isDraft) && { title }) };
  await api.call(`update merge request ${request.id}`, `PUT merge_requests/${request.id}`, fields, z.unknown());
}
