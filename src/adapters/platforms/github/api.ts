import { setTimeout as sleep } from 'node:timers/promises';
import { throttling } from '@octokit/plugin-throttling';
import { Octokit } from '@octokit/rest';
import Bottleneck from 'bottleneck';
import * as z from 'zod';
import { TryLater, UserError } from '../../../domain/text/problems.js';
import { classify } from './errors.js';
import { isCloud } from './hosts.js';
import type { Place } from './locate.js';

type Parameters = Record<string, unknown>;
/** A method, and a path under the repository's. */
type Route = `${'GET' | 'POST' | 'PATCH' | 'PUT'} ${string}`;

export const PAGE_SIZE = 100;
const LONGEST_REQUEST_MS = 30_000;
/** A longer wait is the caller's, who can spend it on a durable timer. */
const LONGEST_WAIT_SECONDS = 5;
const READ_RETRIES_MS = [200, 1000];

const Throttled = Octokit.plugin(throttling);
const unspaced = new Bottleneck.Group();
const silent = { debug() {}, info() {}, warn() {}, error() {} };

/** Octokit takes a body that was cut short for an empty one, and an empty list means "create it". */
async function fetchWhole(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, signal: AbortSignal.timeout(LONGEST_REQUEST_MS) });
  await response.clone().arrayBuffer();
  return response;
}

function waitHere(seconds: number, _request: unknown, _octokit: unknown, retries: number): boolean {
  return seconds <= LONGEST_WAIT_SECONDS && retries < 2;
}

/** One repository's API. `what` completes "could not …" in an error. */
export class Api {
  private readonly octokit: Octokit;

  constructor(
    readonly place: Place,
    token: string,
  ) {
    // Seconds between writes are github.com's rule. Another server says so when it wants a pause.
    const spacing = isCloud(new URL(place.webUrl).host) ? {} : { write: unspaced, notifications: unspaced };
    this.octokit = new Throttled({
      auth: token,
      baseUrl: place.apiUrl,
      userAgent: 'autoresearch',
      log: silent,
      request: { fetch: fetchWhole, log: silent },
      throttle: { id: place.apiUrl, onRateLimit: waitHere, onSecondaryRateLimit: waitHere, ...spacing },
    });
  }

  call<T>(what: string, route: Route, parameters: Parameters, schema: z.ZodType<T>): Promise<T> {
    const send = async () => (await this.octokit.request(this.inRepository(route), parameters)).data;
    // A write that seems to have failed may have happened, so only its verb may repeat it, after looking.
    return this.checked(what, send, schema, route.startsWith('GET') ? READ_RETRIES_MS : []);
  }

  list<T>(what: string, route: Route, parameters: Parameters, item: z.ZodType<T>): Promise<T[]> {
    const send = () => this.octokit.paginate(this.inRepository(route), { per_page: PAGE_SIZE, ...parameters });
    return this.checked(what, send, z.array(item), READ_RETRIES_MS);
  }

  graphql<T>(what: string, query: string, variables: Parameters, schema: z.ZodType<T>): Promise<T> {
    return this.checked(what, () => this.octokit.graphql(query, variables), schema, []);
  }

  /** An issue or a pull request of any repository. */
  anyIssue<T>(
    what: string,
    issue: { owner: string; repo: string; issue_number: number },
    schema: z.ZodType<T>,
  ): Promise<T> {
    return this.checked(what, async () => (await this.octokit.issues.get(issue)).data, schema, READ_RETRIES_MS);
  }

  user<T>(what: string, schema: z.ZodType<T>): Promise<T> {
    return this.checked(what, async () => (await this.octokit.users.getAuthenticated()).data, schema, READ_RETRIES_MS);
  }

  private inRepository(route: Route): string {
    return route.replace(/ (\/$)?/, ` /repos/${this.place.owner}/${this.place.repo}`);
  }

  private async checked<T>(what: string, send: () => Promise<unknown>, schema: z.ZodType<T>, pauses: number[]) {
    let reply: unknown;
    for (let attempt = 0; ; attempt++) {
      try {
        reply = await send();
        break;
      } catch (thrown) {
        const error = classify(thrown, what, this.place);
        if (!(error instanceof TryLater) || error.afterMs !== null || attempt >= pauses.length) throw error;
        await sleep(pauses[attempt]);
      }
    }
    const { data, error } = schema.safeParse(reply);
    if (!error) return data;
    const detail = error.issues.map(({ path, message }) => `${path.join('.')} ${message}`.trim())[0];
    const cause = `Could not ${what}: ${this.place.apiUrl} does not answer as GitHub's API does (${detail}).`;
    throw new UserError({ cause, fix: 'Check GITHUB_API_URL, and any proxy on the way.' });
  }
}
