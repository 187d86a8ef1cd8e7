// One exchange with a service, for every platform that has an HTTP API.
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { messageOf, type Problem, TryLater, UserError } from '../../../domain/text/problems.js';
import { oneLine } from '../../../domain/text/text.js';
import { digest } from '../../../system/digest.js';
import { jsonIn } from '../../../system/json.js';
import { withTimeLimit } from '../../../system/time-limit.js';
import { fetchWith } from '../../../system/web.js';
import type { Surroundings } from './platform.js';

export interface Sent {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** `manual` is for a token in a header that a redirect would take along to any host. */
  redirect?: 'manual' | 'follow';
  /** Given for a reply that may be large. `head` refuses one over `LARGEST_FILE`, and `tail` keeps its end. */
  keep?: 'head' | 'tail';
}

/** Which pages of a list to fetch. */
export type Pages = 'all' | 'first';

export interface HttpReply {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
}

const LONGEST_REQUEST_MS = 30_000;
const READ_RETRIES_MS = [200, 1000];
const LARGEST_FILE = 10 * 2 ** 20;
const UNTRUSTED = /certificate/i;

const replies = new LRUCache<string, HttpReply>({
  maxSize: 16 * 2 ** 20,
  sizeCalculation: ({ body }) => body.length + 1,
});

/** A full page stays the same when another is added after it, so only a fresh reply would tell of that one. */
function isFullPage(url: URL, { body }: HttpReply): boolean {
  const items = url.searchParams.has('per_page') && jsonIn(body.toString());
  return Array.isArray(items) && items.length >= Number(url.searchParams.get('per_page'));
}

async function bytesOf(stream: AsyncIterable<Uint8Array> | null, keep: Sent['keep']): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (!keep || size <= LARGEST_FILE) continue;
    if (keep === 'head') return Buffer.alloc(0);
    while (size > LARGEST_FILE) size -= chunks.shift()?.length ?? size;
  }
  return Buffer.concat(chunks);
}

/** Gives the whole reply. A read that was made before asks only for news, which GitHub does not count against its limit. */
export async function exchange(
  { env, cancelled }: Surroundings,
  url: URL,
  { keep, ...sent }: Sent,
): Promise<HttpReply> {
  const key = (sent.method ?? 'GET') === 'GET' && !keep && digest(JSON.stringify([url, sent.headers]), 64);
  const known = key ? replies.get(key) : undefined;
  const headers = { ...sent.headers, ...(known && { 'if-none-match': known.headers.etag }) };
  const { response, body } = await withTimeLimit(LONGEST_REQUEST_MS, cancelled, async (signal) => {
    const response = await fetchWith(env, url, { ...sent, headers, signal });
    return { response, body: await bytesOf(response.body, keep) };
  });
  if (known && response.status === 304) return known;
  const reply = { status: response.status, headers: Object.fromEntries(response.headers), body };
  if (key && reply.status === 200 && reply.headers.etag && !isFullPage(url, reply)) replies.set(key, reply);
  return reply;
}

/** For a request that got no reply. `lead` names what was tried, and the service. */
export function unanswered(lead: string, error: unknown): Error {
  if (error instanceof UserError) return error;
  const said = messageOf((error instanceof Error && error.cause) || error);
  const cause = `${lead} did not answer (${said}).`;
  if (!UNTRUSTED.test(said)) return new TryLater(cause);
  return new UserError({
    cause,
    fix: "Put its authority's certificate in a file, and name that in NODE_EXTRA_CA_CERTS.",
  });
}

/** Throws if the status is that of an outage or a rate limit. */
export function requireService(lead: string, { status, headers }: HttpReply): void {
  if (status < 500 && status !== 429 && status !== 408) return;
  const afterMs = Number(headers['retry-after']) * 1000 || (status === 429 ? 60_000 : null);
  throw new TryLater(`${lead} answered ${status}.`, afterMs);
}

/** Only for reads. A write that seems to have failed may have happened, so only its verb may repeat it, after looking. */
export async function withRetries<T>(read: () => Promise<T>): Promise<T> {
  for (const pause of READ_RETRIES_MS) {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof TryLater) || error.afterMs !== null) throw error;
      await sleep(pause);
    }
  }
  return read();
}

/** `variable` is the one that holds the service's address. */
export function parsedReply<T>(lead: string, variable: string, schema: z.ZodType<T>, reply: unknown): T {
  const { data, error } = schema.safeParse(reply);
  if (!error) return data;
  const problem: Problem = {
    cause: `${lead} does not answer as its API should (${oneLine(z.prettifyError(error), 200)}).`,
    fix: `Check ${variable}, and any proxy on the way.`,
  };
  throw new UserError(problem);
}
