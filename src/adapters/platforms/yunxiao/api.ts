import * as z from 'zod';
import { UserError } from '../../../domain/text/problems.js';
import { redactor } from '../../../domain/text/secrets.js';
import { oneLine } from '../../../domain/text/text.js';
import { jsonIn } from '../../../system/json.js';
import { exchange, parsedReply, requireService, unanswered } from '../common/http.js';
import type { Surroundings } from '../common/platform.js';
import { Refusal } from '../common/refusal.js';
import type { Place } from './locate.js';

/** A method, a Yunxiao product, and a path under the organisation's. */
type Route = `${'GET' | 'POST' | 'PUT'} ${'projex' | 'codeup'}/${string}`;
type Fields = Record<string, unknown>;

const PAGE_SIZE = 100;
const MOST_PAGES = 100;
const FIXES: Record<number, string> = {
  401: 'Put a valid personal access token in CODEUP_TOKEN.',
  403: 'Give the token the permissions that docs/yunxiao.md lists.',
  404: 'Check CODEUP_ORG_ID, CODEUP_REPO_ID and CODEUP_PROJECT_ID, and that the token has access.',
};

export const text = z.string().nullish();
const envelopeSchema = z.object({
  errorMessage: text,
  errorDescription: text,
  success: z.boolean().nullish(),
  result: z.unknown().optional(),
});

/** One organisation's API. `what` completes "could not …" in an error. */
export class Api {
  /** The path of the repository's routes. */
  readonly repo: `codeup/${string}`;

  constructor(
    readonly place: Place,
    private readonly token: string,
    private readonly surroundings: Surroundings,
  ) {
    this.repo = `codeup/repositories/${encodeURIComponent(place.repo)}`;
  }

  async call<T>(what: string, route: Route, fields: Fields, schema: z.ZodType<T>): Promise<T> {
    return (await this.exchange(what, route, fields, schema)).data;
  }

  async list<T>(what: string, route: Route, fields: Fields, item: z.ZodType<T>): Promise<T[]> {
    const all: T[] = [];
    for (let page = 1; page <= MOST_PAGES; page++) {
      const { data, pages } = await this.exchange(what, route, { ...fields, page, perPage: PAGE_SIZE }, z.array(item));
      all.push(...data);
      if (data.length === 0 || (pages > 0 ? page >= pages : data.length < PAGE_SIZE)) return all;
    }
    const cause = `Could not ${what}: there are more than the ${all.length} that Yunxiao will list.`;
    throw new UserError({ cause, fix: 'Archive or close some.' });
  }

  private send(route: Route, fields: Fields) {
    const [, method, product, path] = /^(\w+) (\w+)\/(.*)$/.exec(route) ?? [];
    const { apiUrl, organization } = this.place;
    const scope = organization ? `organizations/${encodeURIComponent(organization)}/` : '';
    const url = new URL(`${apiUrl}/oapi/v1/${product}/${scope}${path}`);
    if (method === 'GET') for (const [name, value] of Object.entries(fields)) url.searchParams.set(name, String(value));
    return exchange(this.surroundings, url, {
      method,
      headers: { 'x-yunxiao-token': this.token, 'content-type': 'application/json' },
      body: method === 'GET' ? undefined : JSON.stringify(fields),
      // A redirect would take the token along to any host.
      redirect: 'manual',
    });
  }

  private async exchange<T>(what: string, route: Route, fields: Fields, schema: z.ZodType<T>) {
    const lead = `Could not ${what}: Yunxiao at ${this.place.apiUrl}`;
    const answered = await this.send(route, fields).catch((error: unknown) => {
      throw unanswered(lead, error);
    });
    requireService(lead, answered);
    const { status, headers, body } = answered;
    const reply = jsonIn(body.toString());
    const envelope = envelopeSchema.safeParse(reply).data;
    if (status >= 300 || envelope?.success === false) {
      const reason = envelope?.errorMessage || envelope?.errorDescription || 'no reason given';
      const said = oneLine(redactor([this.token])(reason), 500);
      const fix = FIXES[status] ?? 'Put that right on Yunxiao, then try again.';
      throw new Refusal(status, said, { cause: `${lead} answered ${status} (${said}).`, fix });
    }
    const data = parsedReply(lead, 'CODEUP_API_URL', schema, envelope?.result ?? reply);
    return { data, pages: Number(headers['x-total-pages']) };
  }
}
