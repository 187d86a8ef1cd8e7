import * as z from 'zod';
import { nullOn } from '../common/refusal.js';
import { commentAt, type Review, reviewTextsIn, type Thread, verdictsIn } from '../common/review-comments.js';
import type { IsWriter } from '../common/tracker.js';
import type { Api } from './api.js';
import { commentsOn } from './issues.js';
import { authorSchema } from './people.js';
import type { GitHubPull } from './pulls.js';
import { rulesFor } from './rules.js';

const VERDICTS: Record<string, Review['verdict']> = {
  APPROVED: 'approval',
  CHANGES_REQUESTED: 'request',
  DISMISSED: 'dismissed',
};
const THREADS = `query($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequest { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { isResolved path line originalLine comments(last: 20) { nodes { id state body author { login } } } }
  } } }
}`;
const DECISION = 'query($id: ID!) { node(id: $id) { ... on PullRequest { reviewDecision } } }';

const line = z.number().nullish();
const reviewSchema = z.object({ id: z.number(), state: z.string(), body: z.string(), user: authorSchema });
const inlineSchema = z.object({ path: z.string(), line, original_line: line, body: z.string() });
const threadCommentSchema = z.object({ id: z.string(), state: z.string(), body: z.string(), author: authorSchema });
const threadSchema = z.object({
  ...{ isResolved: z.boolean(), path: z.string(), line, originalLine: line },
  comments: z.object({ nodes: z.array(threadCommentSchema) }),
});
const pageSchema = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullish() }),
  nodes: z.array(threadSchema),
});
const threadsSchema = z.object({ node: z.object({ reviewThreads: pageSchema }) });

const whatOf = (id: string) => `read the reviews of pull request ${id}`;

/** The token's owner is also shown a review that they have not sent yet. */
async function reviewsOn(api: Api, id: string): Promise<Review[]> {
  return (await api.list(whatOf(id), 'GET /pulls/{id}/reviews', { id }, reviewSchema))
    .filter(({ state }) => state !== 'PENDING')
    .map(({ user, state, ...review }) => ({ ...review, author: user, verdict: VERDICTS[state] ?? null }));
}

export async function reviewsOf(api: Api, { id }: GitHubPull, isWriter: IsWriter) {
  return verdictsIn(await reviewsOn(api, id), isWriter, async (review) => {
    const inline = await api.list(
      whatOf(id),
      'GET /pulls/{id}/reviews/{review}/comments',
      { id, review },
      inlineSchema,
    );
    return inline.map((each) => commentAt(each.path, each.line ?? each.original_line, each.body));
  });
}

/** GitHub's own decision knows of code owners and of classic protection, but may be missing under a ruleset. */
export async function needsReview(api: Api, { id, target, answered }: GitHubPull, approvals: number): Promise<boolean> {
  if (answered.mergeable_state === 'clean') return false;
  const { requiredApprovals, has, isProtected } = await rulesFor(api, target);
  if (approvals < requiredApprovals) return true;
  if (!isProtected && !has('pull_request')) return false;
  const schema = z.object({ node: z.object({ reviewDecision: z.string().nullable() }) });
  const found = await api.graphql(whatOf(id), DECISION, { id: answered.node_id }, schema).catch(nullOn(200, 404));
  return ['REVIEW_REQUIRED', 'CHANGES_REQUESTED'].includes(found?.node.reviewDecision ?? '');
}

export async function conversationOn(api: Api, { id }: GitHubPull): Promise<Thread['comments']> {
  return [...(await commentsOn(api, id)), ...reviewTextsIn(await reviewsOn(api, id))];
}

/** Only GraphQL tells which are resolved. It also shows the token's owner the comments that they have not sent yet. */
export async function threadsOf(api: Api, pull: GitHubPull, after: string | null = null): Promise<Thread[]> {
  const what = `read the threads of pull request ${pull.id}`;
  const { node } = await api.graphql(what, THREADS, { id: pull.answered.node_id, after }, threadsSchema);
  const { nodes, pageInfo } = node.reviewThreads;
  const open = nodes
    .filter(({ isResolved }) => !isResolved)
    .map(({ path, line, originalLine, comments }) => ({
      path,
      line: line ?? originalLine,
      comments: comments.nodes.filter(({ state }) => state !== 'PENDING'),
    }));
  return pageInfo.hasNextPage && pageInfo.endCursor
    ? [...open, ...(await threadsOf(api, pull, pageInfo.endCursor))]
    : open;
}
