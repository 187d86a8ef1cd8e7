import { gitRoute } from '../../../../support/forge-server.js';
import { checkRoutes } from './checks.js';
import { answerGraphql } from './graphql.js';
import { issueRoutes } from './issues.js';
import { pullRoutes } from './pulls.js';
import { notFound, refuse } from './replies.js';
import { operation } from './spec.js';

const operations = new Map();

/** Gives the name of what is asked for, whether it writes, and a function that does it. */
export function router(hub) {
  const handlers = { ...issueRoutes(hub), ...pullRoutes(hub), ...checkRoutes(hub) };
  if (operations.size === 0) for (const id of Object.keys(handlers)) operations.set(id, operation(id));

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
      const { status = 200, isUndescribed, ...reply } = handlers[found.id]({ ...request, url, query, body });
      // GitHub's ETag is of the body alone, and its pages are always of the size that was asked for.
      const tagged = method === 'GET' && status === 200 ? `${hub.pageSize < 100 && reply.headers?.link}` : undefined;
      return { ...reply, status, tagged, body: isUndescribed ? reply.body : found.reply(status, reply.body) };
    };
    return { name: found.id, writes: method !== 'GET', answer };
  };

  return (request, url, input) => {
    if (url.pathname.startsWith(`/${hub.name}.git/`)) return gitRoute(hub, 'x-access-token', request, url, input);
    if (request.headers.authorization !== `token ${hub.token}`)
      return { name: 'bad credentials', answer: () => refuse(401, 'Bad credentials') };
    if (!url.pathname.startsWith('/api/')) {
      const raw = hub.downloads.get(url.pathname);
      const headers = { 'content-type': 'text/plain' };
      return { name: 'download', answer: () => (raw ? { status: 200, headers, raw } : notFound()) };
    }
    const body = input.length > 0 ? JSON.parse(input) : undefined;
    if (url.pathname !== '/api/graphql') return rest(request.method, url, body);
    const writes = body.query.startsWith('mutation');
    const answer = async () => ({ status: 200, body: await answerGraphql(hub, body) });
    return { name: writes ? 'graphql/mutation' : 'graphql/query', writes, answer };
  };
}
