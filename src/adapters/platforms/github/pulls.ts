import * as z from 'zod';
import { TryLater } from '../../../domain/text/problems.js';
import type { Pull } from '../common/pull-forge.js';
import { nullOn, Refusal } from '../common/refusal.js';
import { type ChangeText, readTitle } from '../common/shared-text.js';
import type { Api } from './api.js';
import { getRepository } from './repository.js';

export const LONGEST_TEXT = 65_536;

export const labelsSchema = z
  .array(z.union([z.string(), z.object({ name: z.string().default('') }).transform(({ name }) => name)]))
  .default([]);
const branchSchema = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id: z.number() }).nullish() });
const answerSchema = z.object({
  number: z.number(),
  node_id: z.string().optional(),
  html_url: z.string(),
  state: z.enum(['open', 'closed']),
  title: z.string(),
  body: z.string().nullish(),
  draft: z.boolean().default(false),
  labels: labelsSchema,
  merged_at: z.string().nullish(),
  head: branchSchema,
  base: branchSchema,
  // A list has none of these.
  merged: z.boolean().optional(),
  mergeable: z.boolean().nullish(),
  mergeable_state: z.string().optional(),
});
type Answered = z.infer<typeof answerSchema>;

export interface GitHubPull extends Pull {
  answered: Answered;
}

const pullSchema = answerSchema.transform((answered): GitHubPull => {
  const { number, html_url: url, state, merged, merged_at, head, base, body, labels } = answered;
  return {
    ...{ id: String(number), url, head: head.sha, target: base.ref, body: body ?? '', labels, answered },
    ...readTitle(answered.title, answered.draft),
    state: merged || merged_at ? 'merged' : state,
    conflicts: answered.mergeable === false,
  };
});

export function getPull(api: Api, id: string): Promise<GitHubPull> {
  return api.call(`read pull request ${id}`, 'GET /pulls/{id}', { id }, pullSchema);
}

export async function pullsFrom(api: Api, branch: string): Promise<GitHubPull[]> {
  // After a transfer the old address still works, but the filter knows only the new owner.
  const owner = (await getRepository(api)).owner?.login ?? api.place.owner;
  return api.list('list pull requests', 'GET /pulls', { head: `${owner}:${branch}`, state: 'all' }, pullSchema);
}

export async function mergedInto(api: Api, base: string): Promise<string[]> {
  const query = { base, state: 'closed', per_page: 10 };
  const pulls = await api.call('list pull requests', 'GET /pulls', query, z.array(pullSchema));
  return pulls.filter(({ state }) => state === 'merged').map(({ head }) => head);
}

export async function openChanges(api: Api) {
  const pulls = await api.list('list pull requests', 'GET /pulls', { state: 'open' }, answerSchema);
  return pulls.map(({ html_url: url, title, body, head, base }) => ({
    url,
    text: `${title}\n${body ?? ''}`,
    branch: head.repo?.id === base.repo?.id ? head.ref : null,
  }));
}

/** Where a repository has no drafts, the title says it. */
const unfinished = (title: string) => `WIP: ${title}`;

export async function createPull(api: Api, head: string, text: ChangeText): Promise<GitHubPull> {
  const { target: base, title, body, isDraft: draft } = text;
  try {
    return await api.call('open a pull request', 'POST /pulls', { head, base, title, body, draft }, pullSchema);
  } catch (error) {
    const said = error instanceof Refusal && error.status === 422 ? error.said : '';
    if (/already exists/i.test(said)) throw new TryLater(`The pull request from ${head} is not listed yet.`);
    if (draft && /draft/i.test(said))
      return createPull(api, head, { ...text, title: unfinished(title), isDraft: false });
    throw error;
  }
}

/** REST cannot change that. */
function setDraft(api: Api, { id, answered }: GitHubPull, draft: boolean) {
  const verb = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
  const mutation = `mutation($id: ID!) { ${verb}(input: { pullRequestId: $id }) { clientMutationId } }`;
  const what = `mark pull request ${id} as ${draft ? 'a draft' : 'ready'}`;
  return api.graphql(what, mutation, { id: answered.node_id }, z.unknown());
}

/** The text says whose draft it is. In this order, a crash between two writes never leaves ours looking like a person's. */
export async function updatePull(api: Api, pull: GitHubPull, { title, body, target, isDraft }: ChangeText) {
  const { id, answered } = pull;
  const patch = (fields: object) =>
    api.call(`update pull request ${id}`, 'PATCH /pulls/{id}', { id, ...fields }, z.unknown());
  if (answered.draft && !isDraft) await setDraft(api, pull, false);
  const prefix = isDraft ? answered.title.slice(0, answered.title.length - pull.title.length) : '';
  const fields = {
    ...(prefix + title !== answered.title && { title: prefix + title }),
    ...(target !== pull.target && { base: target }),
  };
  if (body !== pull.body || Object.keys(fields).length > 0) await patch({ ...fields, body });
  if (!isDraft || pull.isDraft) return;
  if (!(await setDraft(api, pull, true).catch(nullOn(200, 404)))) await patch({ title: unfinished(title) });
}
