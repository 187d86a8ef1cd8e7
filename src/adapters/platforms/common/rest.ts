import * as z from 'zod';
import { redactor } from '../../../domain/text/secrets.js';
import { oneLine } from '../../../domain/text/text.js';
import { jsonIn } from '../../../system/json.js';
import {
  exchange,
  type HttpReply,
  type Pages,
  parsedReply,
  requireService,
  type Sent,
  unanswered,
  withRetries,
} from './http.js';
import type { Surroundings } from './platform.js';
import { Refusal } from './refusal.js';
import type { Server, ServerPlace } from './server.js';

/** A method and a path. One that starts with a slash is under the API's address, and any other under the repository's. */
export type Route = `${'GET' | 'POST' | 'PATCH' | 'PUT'} ${string}`;
type Fields = Record<string, unknown>;

export interface Dialect {
  /** Under the server's address. */
  api: string;
  /** Under the API's. */
  repository: string;
  authorization: string;
  /** The parameter that sets the size of a page, and the most that it may be. */
  page: [string, number];
}

const errorSchema = z.object({ message: z.unknown().optional(), error: z.unknown().optional() });

/** One repository's JSON API on a Gitea or a GitLab. `what` completes "could not …" in an error. */
export class Rest {
  constructor(
    private readonly server: Server,
    readonly place: ServerPlace,
    private readonly dialect: Dialect,
    private readonly surroundings: Surroundings,
  ) {}

  async call<T>(what: string, route: Route, fields: Fields, schema: z.ZodType<T>): Promise<T> {
    return this.parsed(what, schema, await this.send(what, route, fields));
  }

  async list<T>(what: string, route: Route, fields: Fields, item: z.ZodType<T>, pages: Pages = 'all'): Promise<T[]> {
    const all: T[] = [];
    const [parameter, size] = this.dialect.page;
    for (let page = 1; ; page++) {
      const reply = await this.send(what, route, { ...fields, [parameter]: size, page });
      const items = this.parsed(what, z.array(item).nullable(), reply) ?? [];
      all.push(...items);
      const { link = '', 'x-total-count': total } = reply.headers;
      // Gitea has lists with no link, and with the page's length for a total.
      const hasMore = link.includes('rel="next"') || all.length < Number(total) || items.length === size;
      if (pages === 'first' || items.length === 0 || !hasMore) return all;
    }
  }

  /** A log or an image. */
  async download(what: string, route: Route, keep: Sent['keep']): Promise<Buffer> {
    return (await this.send(what, route, {}, keep)).body;
  }

  private leadOf(what: string): string {
    return `Could not ${what} in ${this.place.path}: ${this.server.title} at ${this.place.webUrl}`;
  }

  private parsed<T>(what: string, schema: z.ZodType<T>, { body }: HttpReply): T {
    return parsedReply(this.leadOf(what), this.server.urlVariable, schema, jsonIn(body.toString()));
  }

  private send(what: string, route: Route, fields: Fields, keep?: Sent['keep']): Promise<HttpReply> {
    const [, method = '', path = ''] = /^(\w+) (.*)$/.exec(route) ?? [];
    const { api, repository, authorization } = this.dialect;
    const url = new URL(this.place.webUrl + api + (path.startsWith('/') ? path : `${repository}${path && '/'}${path}`));
    const isRead = method === 'GET';
    if (isRead) for (const [name, value] of Object.entries(fields)) url.searchParams.set(name, String(value));
    const attempt = async () => {
      const reply = await exchange(this.surroundings, url, {
        method,
        headers: { authorization, 'content-type': 'application/json' },
        body: isRead ? undefined : JSON.stringify(fields),
        // A redirect would turn a write into a read, which would pass for success.
        redirect: isRead ? 'follow' : 'manual',
        keep,
      }).catch((error: unknown) => {
        throw unanswered(this.leadOf(what), error);
      });
      requireService(this.leadOf(what), reply);
      if (reply.status >= 300) throw this.refusal(what, reply);
      return reply;
    };
    return isRead ? withRetries(attempt) : attempt();
  }

  private refusal(what: string, { status, body }: HttpReply): Refusal {
    const { title, name, tokenVariable, urlVariable } = this.server;
    const given = errorSchema.safeParse(jsonIn(body.toString())).data;
    const reason = given?.message || given?.error || 'no reason given';
    const hide = redactor([this.surroundings.env[tokenVariable] ?? ''].filter(Boolean));
    const said = oneLine(hide(typeof reason === 'string' ? reason : JSON.stringify(reason)), 500);
    const fixes: Record<number, string> = {
      401: `Put a valid token in ${tokenVariable}.`,
      403: `Give the token the rights that docs/${name}.md lists.`,
      404: `Check that it exists, that the token has access to it, and ${urlVariable}.`,
    };
    const otherwise =
      status < 400 ? 'It has moved, so update the git remote.' : `Put that right on ${title}, then try again.`;
    const cause = `${this.leadOf(what)} answered ${status} (${said}).`;
    return new Refusal(status, said, { cause, fix: fixes[status] ?? otherwise });
  }
}
