import { throttling } from '@octokit/plugin-throttling';
import { Octokit } from '@octokit/rest';
import Bottleneck from 'bottleneck';
import * as z from 'zod';
import { attachmentAt } from '../common/attachment.js';
import { exchange, type Pages, parsedReply, type Sent, withRetries } from '../common/http.js';
import type { Surroundings } from '../common/platform.js';
import { classify } from './errors.js';
import { isCloud } from './hosts.js';
import type { Place } from './locate.js';

type Parameters = Record<string, unknown>;
/** A method, and a path under the repository's. */
type Route = `${'GET' | 'POST' | 'PATCH' | 'PUT'} ${string}`;

export const PAGE_SIZE = 100;
/** A longer wait is the caller's, who can spend it on a durable timer. */
const LONGEST_WAIT_SECONDS = 5;
const IMAGE_HOSTS = /\.githubusercontent\.com$/;

const Throttled = Octokit.plugin(throttling);
const unspaced = new Bottleneck.Group();
const silent = { debug() {}, info() {}, warn() {}, error() {} };

/** Octokit takes a body that was cut short for an empty one, and an empty list means "create it". */
async function fetchWhole(surroundings: Surroundings, url: string, { method, headers, body }: Sent): Promise<Response> {
  const keep = url.endsWith('/logs') ? 'tail' : undefined;
  const reply = await exchange(surroundings, new URL(url), { method, headers, body, keep });
  const response = new Response(reply.body.length > 0 ? new Uint8Array(reply.body) : null, reply);
  return Object.defineProperty(response, 'url', { value: url });
}

function waitHere(seconds: number, _request: unknown, _octokit: unknown, retries: number): boolean {
  return seconds <= LONGEST_WAIT_SECONDS && retries < 2;
}

/** One repository's API. `what` completes "could not …" in an error. */
export class Api {
  private readonly octokit: Octokit;

  constructor(
    readonly place: Place,
    private readonly token: string,
    private readonly surroundings: Surroundings,
  ) {
    // Seconds between writes are github.com's rule. Another server says so when it wants a pause.
    const spacing = isCloud(new URL(place.webUrl).host) ? {} : { write: unspaced, notifications: unspaced };
    this.octokit = new Throttled({
      auth: token,
      baseUrl: place.apiUrl,
      userAgent: 'autoresearch',
      log: silent,
      request: { fetch: (url: string, sent: Sent) => fetchWhole(surroundings, url, sent), log: silent },
      throttle: { id: place.apiUrl, onRateLimit: waitHere, onSecondaryRateLimit: waitHere, ...spacing },
    });
  }

  call<T>(what: string, route: Route, parameters: Parameters, schema: z.ZodType<T>): Promise<T> {
    const send = async () => (await this.octokit.request(this.inRepository(route), parameters)).data;
    return this.checked(what, send, schema, route.startsWith('GET'));
  }

  list<T>(what: string, route: Route, parameters: Parameters, item: z.ZodType<T>, pages: Pages = 'all'): Promise<T[]> {
    const query = { per_page: PAGE_SIZE, ...parameters };
    if (pages === 'first') return this.call(what, route, query, z.array(item));
    return this.checked(what, () => this.octokit.paginate(this.inRepository(route), query), z.array(item));
  }

  graphql<T>(what: string, query: string, variables: Parameters, schema: z.ZodType<T>): Promise<T> {
    return this.checked(what, () => this.octokit.graphql(query, variables), schema, query.startsWith('query'));
  }

  /** An issue or a pull request of any repository. */
  anyIssue<T>(
    what: string,
    issue: { owner: string; repo: string; issue_number: number },
    schema: z.ZodType<T>,
  ): Promise<T> {
    return this.checked(what, async () => (await this.octokit.issues.get(issue)).data, schema);
  }

  user<T>(what: string, schema: z.ZodType<T>): Promise<T> {
    return this.checked(what, async () => (await this.octokit.users.getAuthenticated()).data, schema);
  }

  image(address: string): Promise<Buffer | null> {
    const { webUrl, owner, repo } = this.place;
    const forge = { page: `${webUrl}/${owner}/${repo}/issues/`, authorization: `token ${this.token}` };
    return attachmentAt(this.surroundings, address, { ...forge, publicHosts: IMAGE_HOSTS });
  }

  private inRepository(route: Route): string {
    return route.replace(/ (\/$)?/, ` /repos/${this.place.owner}/${this.place.repo}`);
  }

  private async checked<T>(what: string, send: () => Promise<unknown>, schema: z.ZodType<T>, isRead = true) {
    const attempt = () =>
      send().catch((error: unknown) => {
        throw classify(error, what, this.place);
      });
    const reply = await (isRead ? withRetries(attempt) : attempt());
    return parsedReply(`Could not ${what}: ${this.place.apiUrl}`, 'GITHUB_API_URL', schema, reply);
  }
}
