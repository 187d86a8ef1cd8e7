import * as z from 'zod';
import type { Rest } from '../common/rest.js';
import { commentAt, type Review, reviewTextsIn, type Thread, verdictsIn } from '../common/review-comments.js';
import type { IsWriter } from '../common/tracker.js';
import { commentsOn } from './issues.js';
import { authorSchema } from './repository.js';

const VERDICTS: Record<string, Review['verdict']> = { APPROVED: 'approval', REQUEST_CHANGES: 'request' };

const reviewSchema = z.object({
  id: z.number(),
  state: z.string(),
  body: z.string(),
  user: authorSchema,
  dismissed: z.boolean(),
  official: z.boolean(),
  comments_count: z.number(),
});
const inlineSchema = z.object({
  id: z.number(),
  pull_request_review_id: z.number(),
  path: z.string(),
  /** Its line in the new text, or else in the old. The other is 0. */
  position: z.number(),
  original_position: z.number(),
  body: z.string(),
  user: authorSchema,
  resolver: authorSchema,
});

const whatOf = (id: string) => `read the reviews of pull request ${id}`;

async function reviewsOn(api: Rest, id: string) {
  const all = await api.list(whatOf(id), `GET pulls/${id}/reviews`, {}, reviewSchema);
  return all.filter(({ state }) => state !== 'PENDING');
}

function commentsIn(api: Rest, id: string, review: number) {
  return api.call(whatOf(id), `GET pulls/${id}/reviews/${review}/comments`, {}, z.array(inlineSchema));
}

export async function reviewsOf(api: Rest, id: string, isWriter: IsWriter) {
  const given = (await reviewsOn(api, id)).filter(({ state }) => VERDICTS[state]);
  const latest = new Map(given.map((review) => [review.user, review]));
  // Gitea itself dismisses each verdict that its author follows with another, so only the last one's mark tells anything.
  const reviews = given.map(
    ({ id, body, user, state }): Review => ({
      ...{ id, body, author: user },
      verdict: latest.get(user)?.dismissed ? 'dismissed' : (VERDICTS[state] ?? null),
    }),
  );
  return verdictsIn(reviews, isWriter, async (review) =>
    (await commentsIn(api, id, review)).map((each) =>
      commentAt(each.path, each.position || each.original_position, each.body),
    ),
  );
}

/** Those that a branch's rules count, which may name their own reviewers. */
export async function officialApprovals(api: Rest, id: string): Promise<number> {
  const reviews = await reviewsOn(api, id);
  return reviews.filter(({ state, official, dismissed }) => state === 'APPROVED' && official && !dismissed).length;
}

export async function conversationOn(api: Rest, id: string): Promise<Thread['comments']> {
  const reviews = (await reviewsOn(api, id)).map(
    ({ id, body, user, state, dismissed }): Review => ({
      ...{ id, body, author: user },
      verdict: dismissed ? 'dismissed' : (VERDICTS[state] ?? null),
    }),
  );
  return [...(await commentsOn(api, id)), ...reviewTextsIn(reviews)];
}

/** A thread is what one review says of one line, with the replies. Its first comment tells whether it is resolved. */
export async function threadsOf(api: Rest, id: string): Promise<Thread[]> {
  const reviews = (await reviewsOn(api, id)).filter(({ comments_count }) => comments_count > 0);
  const all = (await Promise.all(reviews.map((review) => commentsIn(api, id, review.id)))).flat();
  const threads = new Map<string, Thread & { isResolved: boolean }>();
  for (const { path, position, original_position, resolver, user, ...comment } of all.sort((a, b) => a.id - b.id)) {
    const key = `${comment.pull_request_review_id} ${position} ${original_position} ${path}`;
    const thread = threads.get(key) ?? {
      path,
      line: position || original_position,
      isResolved: !!resolver,
      comments: [],
    };
    thread.comments.push({ ...comment, author: user });
    threads.set(key, thread);
  }
  return [...threads.values()].filter(({ isResolved }) => !isResolved);
}
