import { LRUCache } from 'lru-cache';
import type { Comment, Deed, Filed, IssueHost } from './issue-host.js';
import { isMarked } from './own-comment.js';
import { stampOf } from './stamps.js';

// The hour bounds the harm of a deed that left the stamp as it was.
const limits = { max: 5000, ttl: 3_600_000 };
const histories = new LRUCache<string, Deed[]>(limits);
const blockers = new LRUCache<string, string[]>(limits);
const marked = new LRUCache<string, Comment[]>({
  ...limits,
  maxSize: 8 * 2 ** 20,
  sizeCalculation: (comments) => JSON.stringify(comments).length,
});

/** For a survey of these issues: it asks about each only once for each stamp, and gives only marked comments. */
export function remembering(host: IssueHost, issues: Filed[]): IssueHost {
  const stamps = new Map(issues.map((filed) => [filed.id, stampOf(filed)]));
  const cached =
    <T>(cache: LRUCache<string, T[]>, ask: (id: string) => Promise<T[]>, isWhole = (_: T[]) => true) =>
    async (id: string) => {
      const key = `${host.webUrl}/${host.path}#${id} ${stamps.get(id)}`;
      const known = cache.get(key);
      const answer = known ?? (await ask(id));
      if (!known && isWhole(answer)) cache.set(key, answer);
      return answer;
    };
  return {
    ...host,
    // A new issue may be listed before its labelling is on record.
    historyOf: cached(histories, host.historyOf, (deeds) => deeds.some(({ kind }) => kind === 'label')),
    blockersOf: cached(blockers, host.blockersOf),
    commentsOn: cached(marked, async (id) => (await host.commentsOn(id)).filter(({ body }) => isMarked(body))),
  };
}
