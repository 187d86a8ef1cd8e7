import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect } from 'vitest';

/**
 * A service on loopback for as long as a test lasts. `route(request, body)` gives `{ name, writes, answer }`, and
 * `answer()` gives `{ status, headers, body }`. Whatever either throws fails the test.
 */
export async function farService(route, { onTestFinished }) {
  const violations = [];
  const service = {
    /** By name. */
    writes: [],
    /** Given a request's name. It may give a reply to send instead. */
    before: () => {},
    /** While it is a list, the first reply to each kind of write is lost, and its name added. */
    lost: null,
    failNext(name, ...replies) {
      const { before } = service;
      service.before = (asked) => (asked === name && replies.shift()) || before(asked);
    },
  };
  const exchange = async (request, response) => {
    const input = Buffer.concat(await request.toArray());
    const { name, writes, answer } = route(request, input.toString());
    const fault = service.before(name);
    const { status = 200, headers, body, refused = status >= 300 } = fault ?? answer();
    if (writes && !fault && !refused) {
      service.writes.push(name);
      if (service.lost?.includes(name) === false) return service.lost.push(name) && response.destroy();
    }
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  };
  const server = createServer((request, response) =>
    exchange(request, response).catch((error) => {
      if (error.code !== 'ECONNRESET') violations.push(error.message);
      response.writeHead(400).end();
    }),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(violations).toEqual([]);
  });
  return Object.assign(service, { url: `http://127.0.0.1:${server.address().port}` });
}

/** Makes `repository` the checkout's origin under a real service's address, which git then never contacts. */
export function poseAs(address, repository, git) {
  git('push', '--quiet', repository.dir, 'main');
  git('remote', 'add', 'origin', address);
  git('config', `url.${repository.dir}.insteadOf`, address);
}
