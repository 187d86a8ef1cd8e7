import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect } from 'vitest';
import { answerLfs } from './lfs.js';

function hooks() {
  const hub = {
    /** Not shaped like a real one, so that only knowing its value can hide it. */
    token: `t0ken-${randomBytes(12).toString('hex')}`,
    /** By name: the route's, `git/push` or `git/delete`. */
    requests: [],
    /** The same, less those that were answered "not modified". */
    counted: [],
    writes: [],
    violations: [],
    downloads: new Map(),
    largeFiles: new Map(),
    /** Given a request's name. It may give a reply to send instead, or 'cut short'. */
    before: () => {},
    /** Given a write's name, before its reply is sent. It may give 'lose'. */
    afterWrite: () => {},
    failNext(name, ...replies) {
      const { before } = hub;
      hub.before = (asked) => (asked === name && replies.shift()) || before(asked);
    },
    /** Loses the first reply to each kind of write, after calling `also`. Gives the growing list of those lost. */
    loseEachReplyOnce(also = () => {}) {
      const lost = [];
      hub.afterWrite = async (name) => {
        if (lost.includes(name)) return;
        lost.push(name);
        await also(name);
        return 'lose';
      };
      return lost;
    },
  };
  return hub;
}

/** What a request of git's is, by name, and whether it writes. */
export function gitRequest(url, input) {
  const service = url.searchParams.get('service') ?? url.pathname.split('/').at(-1);
  const writes = service === 'git-receive-pack' && input.length > 4;
  const name = writes ? (input.includes(` ${'0'.repeat(40)} refs/`) ? 'git/delete' : 'git/push') : service;
  return { service, name, writes };
}

/** Serves `hub.repository` to whoever has the token. */
export function gitRoute(hub, user, { method, headers }, url, input) {
  const { service, name, writes } = gitRequest(url, input);
  const answer = () => {
    if (headers.authorization !== `Basic ${btoa(`${user}:${hub.token}`)}`)
      return { status: 401, headers: { 'www-authenticate': 'Basic realm="forge"' } };
    if (url.pathname.includes('/info/lfs/')) return answerLfs(hub, method, url, input);
    return hub.repository.serve(service, headers, method === 'POST' ? input : undefined);
  };
  return { name, writes, answer };
}

/**
 * A forge on loopback for as long as a test lasts, with hooks for faults. `hub.route(request, url, input)` gives
 * `{ name, writes, answer }`, and whatever that throws fails the test. An answer with `tagged` gets an ETag of that.
 */
export async function forgeServer({ onTestFinished }) {
  const hub = hooks();
  const exchange = async (request, response) => {
    const input = Buffer.concat(await request.toArray());
    const { name, writes, answer } = hub.route(request, new URL(request.url, hub.url), input);
    hub.requests.push(name);
    const fault = await hub.before(name);
    const { status, headers, tagged, body, raw = JSON.stringify(body) ?? '' } = fault?.status ? fault : await answer();
    const etag = tagged !== undefined && {
      etag: `W/"${createHash('md5')
        .update(raw + tagged)
        .digest('hex')}"`,
    };
    if (etag && !fault && request.headers['if-none-match'] === etag.etag) return response.writeHead(304, etag).end();
    hub.counted.push(name);
    const hasWritten = writes && !fault?.status && status < 300;
    if (hasWritten) hub.writes.push(name);
    if (hasWritten && (await hub.afterWrite(name)) === 'lose') return response.destroy();
    const length = Buffer.byteLength(raw);
    response.writeHead(status, { 'content-type': 'application/json', 'content-length': length, ...etag, ...headers });
    if (fault === 'cut short') response.write(raw.slice(0, 1), () => response.destroy());
    else response.end(raw);
  };
  const listen = (request, response) =>
    exchange(request, response).catch((error) => {
      if (error.code !== 'ECONNRESET') hub.violations.push(error.stack);
      response.writeHead(400).end(error.message);
    });
  const server = createServer(listen).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const stop = () => server.close().closeAllConnections();
  onTestFinished(() => {
    stop();
    expect(hub.violations).toEqual([]);
  });
  return Object.assign(hub, { url: `http://127.0.0.1:${server.address().port}`, listen, stop });
}

/** One page of a list. A small `hub.pageSize` makes a short list run to several. */
export function paged(hub, { url, query }, items, wrap = (page) => page) {
  const size = Math.min(Number(query.per_page ?? 30), hub.pageSize);
  const page = Number(query.page ?? 1);
  const next = new URL(url);
  next.searchParams.set('page', page + 1);
  const headers = page * size < items.length ? { link: `<${next}>; rel="next"` } : {};
  return { headers, body: wrap(items.slice((page - 1) * size, page * size)) };
}

/** Each call is a second later, so that what a test does has an order. */
export function ticking() {
  let seconds = 0;
  return () => new Date(Date.UTC(2026, 0, 1, 0, 0, ++seconds)).toISOString();
}
