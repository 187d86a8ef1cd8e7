import type { Complaint } from '../../../domain/delivery/change.js';
import { clip } from '../../../domain/text/text.js';
import { visibleText } from '../../../domain/text/visible.js';
import { isMarked } from './own-comment.js';
import type { IsWriter, Reply } from './tracker.js';

type Optional<T> = T | null | undefined;

/** A review thread that nobody has resolved. */
export interface Thread {
  path?: Optional<string>;
  line?: Optional<number>;
  /** Oldest first. */
  comments: { id: string | number; author: string | null; body: string }[];
}

const LONGEST_REQUEST = 8000;

/** `path:line: text`, with as much of the place as the forge gave. */
export function commentAt(path: Optional<string>, line: Optional<number>, text: Optional<string>): string {
  return [path && line ? `${path}:${line}` : path, text].filter(Boolean).join(': ');
}

/** What an agent is told of a reviewer's request for changes. */
export function requestText(reviewer: Optional<string>, comments: string[]): string {
  const lines = [`${reviewer ?? 'A reviewer'} requested changes.`, ...comments.map(visibleText)];
  return clip(lines.filter(Boolean).join('\n'), LONGEST_REQUEST);
}

/** What writers have said in each thread. A writer's reply makes it a new request. */
export async function requestsIn(threads: Thread[], isWriter: IsWriter, reviews: Complaint[]): Promise<Complaint[]> {
  const requests: Complaint[] = [];
  for (const { path, line, comments } of threads) {
    const said = [];
    for (const comment of comments) if (await isWriter(comment.author)) said.push(comment);
    const last = said.at(-1);
    if (!last) continue;
    const lines = said.map(({ body }) => commentAt(path, line, visibleText(body)));
    const isRepeated = lines.every((text) => reviews.some((review) => review.text.includes(text)));
    requests.push({ id: `thread-${last.id}`, text: isRepeated ? '' : requestText(last.author, lines) });
  }
  return requests;
}

/** What writers have said, each comment with its place. One that shows no text says nothing. */
export async function repliesAmong(threads: Thread[], isWriter: IsWriter): Promise<Reply[]> {
  const replies: Reply[] = [];
  for (const { path, line, comments } of threads)
    for (const { id, author, body } of comments) {
      const text = !isMarked(body) && (await isWriter(author)) && visibleText(body).trim();
      if (text) replies.push({ id: String(id), text: commentAt(path, line, text) });
    }
  return replies;
}

/** A review that only comments is no verdict. */
export interface Review {
  id: number;
  author: string | null;
  verdict: 'approval' | 'request' | 'dismissed' | null;
  body: string;
}

/** The reviews' own texts, as comments. That of an approval asks for nothing. */
export function reviewTextsIn(reviews: Review[]): Thread['comments'] {
  return reviews
    .filter(({ verdict }) => verdict === null || verdict === 'request')
    .map(({ id, author, body }) => ({ id: `review-${id}`, author, body }));
}

/** Writers' standing verdicts, from all reviews in order. A request stands until its author gives another verdict. */
export async function verdictsIn(
  reviews: Review[],
  isWriter: IsWriter,
  commentsOf: (review: number) => Promise<string[]>,
) {
  const given = reviews.filter(({ verdict }) => verdict);
  const requests: Complaint[] = [];
  let approvals = 0;
  for (const [index, { id, author, verdict, body }] of given.entries()) {
    const isOverruled = given
      .slice(index + 1)
      .some((later) => later.author === author && !(verdict === 'request' && later.verdict === 'request'));
    if (isOverruled || verdict === 'dismissed' || !(await isWriter(author))) continue;
    if (verdict === 'approval') approvals++;
    else requests.push({ id: String(id), text: requestText(author, [body, ...(await commentsOf(id))]) });
  }
  return { requests, approvals };
}
