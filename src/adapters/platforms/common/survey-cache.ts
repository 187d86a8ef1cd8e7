import { LRUCache } from 'lru-cache';
import type { Comment, Deed, Filed, IssueHost } from './issue-host.js';
import { isMarked } from './own-comment.js';
import { stampOf } from './stamps.js';
import { hasLabel } from './tracker.js';

// The hour bounds the harm of a deed that left the stamp as it was.
const limits = { max: 5000, ttl: 3_600_000 };
const histories = new LRUCache<string, Deed[]>(limits);
const blockers = new LRUCache<string, string[]>(limits);
const marked = new LRUCache<string, Comment[]>({
  ...limits,
  maxSize: 8 * 2 ** 20,
  sizeCalculation: (comments) => JSON.stringify(comments).length,
});

/**
 * The host for a survey of these issues with this label. It asks about an issue again only when its stamp has changed,
 * and of its comments gives only those with our mark.
 */
export function withCache(host: IssueHost, issues: Filed[], label: string | null): IssueHost {
  const stamps = new Map(issues.map((filed) => [filed.id, stampOf(filed)]));
  const cached =
    <T>(cache: LRUCache<string, T[]>, ask: (id: string) => Promise<T[]>, isWhole = (_: T[]) => true) =>
    async (id: string) => {
      const key = `${host.webUrl}/${host.path}#${id} ${stamps.get(id)}`;
      const known = cache.get(key);
      if (known && isWhole(known)) return known;
      const answer = await ask(id);
      if (isWhole(answer)) cache.set(key, answer);
      return answer;
    };
  const isLabelling = (deed: Deed) => deed.kind === 'label' && hasLabel([deed.label], label);
  return {
    ...host,
    // An issue may be listed with the label before that labelling is on record.
    historyOf: cached(histories, host.historyOf, (deeds) => deeds.some(isLabelling)),
    blockersOf: cached(blockers, host.blockersOf),
    commentsOn: cached(marked, async (id) => (await host.commentsOn(id)).filter(({ body }) => isMarked(body))),
  };
}
