import * as z from 'zod';
import type { Change, OpenChange } from '../../../domain/delivery/change.js';
import { TryLater } from '../../../domain/text/problems.js';
import type { Proposal } from '../common/forge.js';
import { nullOn, Refusal } from '../common/refusal.js';
import { commentAt, requestText } from '../common/review-comments.js';
import type { Api } from './api.js';
import { authorSchema, byWriters } from './people.js';
import { getRepository } from './repository.js';

const listedSchema = z.object({
  number: z.number(),
  node_id: z.string().optional(),
  html_url: z.string(),
  state: z.enum(['open', 'closed']),
  title: z.string(),
  body: z.string().nullish(),
  draft: z.boolean().default(false),
  merged_at: z.string().nullish(),
  head: z.object({ sha: z.string() }),
  base: z.object({ ref: z.string() }),
});
const pullSchema = listedSchema.extend({
  merged: z.boolean(),
  mergeable: z.boolean().nullable(),
  mergeable_state: z.string().optional(),
});
const reviewSchema = z.object({ id: z.number(), state: z.string(), body: z.string(), user: authorSchema });
const inlineSchema = z.object({
  path: z.string(),
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  body: z.string(),
});

export type ListedPull = z.infer<typeof listedSchema>;
export type Pull = z.infer<typeof pullSchema>;

export function changeOf({ number, html_url }: ListedPull): Change {
  return { id: String(number), url: html_url };
}

export function getPull(api: Api, id: string): Promise<Pull> {
  return api.call(`read pull request ${id}`, 'GET /pulls/{id}', { id }, pullSchema);
}

export async function pullsFrom(api: Api, branch: string): Promise<ListedPull[]> {
  // After a transfer the old address still works, but the filter knows only the new owner.
  const owner = (await getRepository(api)).owner?.login ?? api.place.owner;
  return api.list('list pull requests', 'GET /pulls', { head: `${owner}:${branch}`, state: 'all' }, listedSchema);
}

/** Where a repository has no drafts, the title says it. */
const unfinished = (title: string) => `WIP: ${title}`;

export async function createPull(api: Api, proposal: Proposal): Promise<ListedPull> {
  const { branch: head, target: base, title, body, draft } = proposal;
  try {
    return await api.call('open a pull request', 'POST /pulls', { head, base, title, body, draft }, listedSchema);
  } catch (error) {
    const said = error instanceof Refusal && error.status === 422 ? error.said : '';
    if (/already exists/i.test(said)) throw new TryLater(`The pull request from ${head} is not listed yet.`);
    if (draft && /draft/i.test(said)) return createPull(api, { ...proposal, title: unfinished(title), draft: false });
    throw error;
  }
}

/** Gives whether it is a draft afterwards. REST cannot change that. */
async function setDraft(api: Api, pull: ListedPull, draft: boolean): Promise<boolean> {
  if (pull.draft === draft) return draft;
  const verb = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
  const mutation = `mutation($id: ID!) { ${verb}(input: { pullRequestId: $id }) { clientMutationId } }`;
  const what = `mark pull request ${pull.number} as ${draft ? 'a draft' : 'ready'}`;
  const done = api.graphql(what, mutation, { id: pull.node_id }, z.unknown()).then(() => draft);
  return draft ? ((await done.catch(nullOn(200, 404))) ?? false) : done;
}

export async function updatePull(api: Api, pull: ListedPull, proposal: Proposal): Promise<void> {
  const { body, target, draft } = proposal;
  const title = (await setDraft(api, pull, draft)) === draft ? proposal.title : unfinished(proposal.title);
  if (pull.title === title && pull.body === body && pull.base.ref === target) return;
  const update = { id: pull.number, title, body, ...(pull.base.ref === target ? {} : { base: target }) };
  await api.call(`update pull request ${pull.number}`, 'PATCH /pulls/{id}', update, z.unknown());
}

/** A reviewer's last verdict stands; a review that only comments is none. */
export async function requestedChanges(api: Api, id: string): Promise<OpenChange['requests']> {
  const what = `read the reviews of pull request ${id}`;
  const reviews = await api.list(what, 'GET /pulls/{id}/reviews', { id }, reviewSchema);
  const verdicts = reviews.filter(({ state }) => state !== 'COMMENTED' && state !== 'PENDING');
  const standing = verdicts.filter(({ user }, index) =>
    verdicts.slice(index).every((later) => later.user?.login !== user?.login || later.state === 'CHANGES_REQUESTED'),
  );
  return Promise.all(
    (await byWriters(api, standing)).map(async ({ id: review, user, body }) => {
      const inline = await api.list(what, 'GET /pulls/{id}/reviews/{review}/comments', { id, review }, inlineSchema);
      const comments = inline.map((each) => commentAt(each.path, each.line ?? each.original_line, each.body));
      return { id: String(review), text: requestText(user?.login, [body, ...comments]) };
    }),
  );
}
