import { checkRoutes } from './checks.js';
import { answerGraphql } from './graphql.js';
import { issueRoutes } from './issues.js';
import { answerLfs } from './lfs.js';
import { pullRoutes } from './pulls.js';
import { notFound, refuse } from './replies.js';
import { operation } from './spec.js';

const operations = new Map();

/** Gives the name of what is asked for, whether it writes, and a function that does it. */
function router(hub) {
  const handlers = { ...issueRoutes(hub), ...pullRoutes(hub), ...checkRoutes(hub) };
  if (operations.size === 0) for (const id of Object.keys(handlers)) operations.set(id, operation(id));

  const git = ({ method, headers }, url, input) => {
    const service = url.searchParams.get('service') ?? url.pathname.split('/').at(-1);
    const isKnown = headers.authorization === `Basic ${btoa(`x-access-token:${hub.token}`)}`;
    const isPush = service === 'git-receive-pack';
    const answer = () => {
      if (!isKnown) return { status: 401, headers: { 'www-authenticate': 'Basic realm="GitHub"' } };
      if (url.pathname.includes('/info/lfs/')) return answerLfs(hub, method, url, input);
      return hub.repository.serve(service, headers, method === 'POST' ? input : undefined);
    };
    const writes = isPush && input.length > 4;
    const name = writes ? (input.includes(` ${'0'.repeat(40)} refs/`) ? 'git/delete' : 'git/push') : service;
    return { name, writes, answer };
  };

  const rest = (method, url, body) => {
    const path = url.pathname.replace(/^\/api\/v3/, '');
    const found = [...operations.values()].find(({ match }) => match(method, path));
    if (!found) throw new Error(`No route for ${method} ${path}`);
    const groups = Object.entries(found.match(method, path).groups ?? {});
    const request = Object.fromEntries(groups.map(([name, value]) => [name, decodeURIComponent(value)]));
    const query = Object.fromEntries(url.searchParams);
    found.checkRequest(query, body);
    const answer = () => {
      if (request.owner && `${request.owner}/${request.repo}` !== hub.name) return notFound();
      const { status = 200, ...reply } = handlers[found.id]({ ...request, url, query, body });
      return { ...reply, status, body: found.reply(status, reply.body) };
    };
    return { name: found.id, writes: method !== 'GET', answer };
  };

  return (request, input) => {
    const url = new URL(request.url, hub.url);
    if (url.pathname.startsWith(`/${hub.name}.git/`)) return git(request, url, input);
    if (hub.downloads.has(url.pathname)) {
      const raw = hub.downloads.get(url.pathname);
      return { name: 'download', answer: () => ({ status: 200, headers: { 'content-type': 'text/plain' }, raw }) };
    }
    if (request.headers.authorization !== `token ${hub.token}`)
      return { name: 'bad credentials', answer: () => refuse(401, 'Bad credentials') };
    const body = input.length > 0 ? JSON.parse(input) : undefined;
    if (url.pathname !== '/api/graphql') return rest(request.method, url, body);
    const writes = body.query.startsWith('mutation');
    const answer = async () => ({ status: 200, body: await answerGraphql(hub, body) });
    return { name: writes ? 'graphql/mutation' : 'graphql/query', writes, answer };
  };
}

/** Answers requests, through the hub's faults and hooks. What breaks the description goes to `hub.violations`. */
export function listener(hub) {
  const route = router(hub);
  const exchange = async (request, response) => {
    const { name, writes, answer } = route(request, Buffer.concat(await request.toArray()));
    hub.requests.push(name);
    const fault = await hub.before(name);
    const { status, headers, body, raw = JSON.stringify(body) ?? '' } = fault?.status ? fault : await answer();
    const hasWritten = writes && !fault?.status && status < 300;
    if (hasWritten) hub.writes.push(name);
    if (hasWritten && (await hub.afterWrite(name)) === 'lose') return response.destroy();
    const length = Buffer.byteLength(raw);
    response.writeHead(status, { 'content-type': 'application/json', 'content-length': length, ...headers });
    if (fault === 'cut short') response.write(raw.slice(0, 1), () => response.destroy());
    else response.end(raw);
  };
  return (request, response) =>
    exchange(request, response).catch((error) => {
      if (error.code !== 'ECONNRESET') hub.violations.push(error.message);
      response.writeHead(400).end(error.message);
    });
}
