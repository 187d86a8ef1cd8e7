import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { bareRepository } from '../../../../support/bare-repository.js';
import { farService, poseAs } from '../../../../support/far-service.js';
import { codeupRoutes } from './codeup.js';
import { projexRoutes, STATUSES } from './projex.js';
import { refuse } from './replies.js';

const ORGANIZATION = '60d54f3daccf2bbd6659f3ad';

/** A Yunxiao with one project and one repository. Its fields are its state: a test reads them, and sets them. */
export async function fakeYunxiao({ folder, git }, context, { regional = false } = {}) {
  const route = (request, body) => {
    const url = new URL(request.url, hub.url);
    if (request.headers['x-yunxiao-token'] !== hub.token)
      return { name: 'bad token', answer: () => refuse(401, `Invalid token ${request.headers['x-yunxiao-token']}`) };
    const scope = regional ? '' : `organizations/${ORGANIZATION}/`;
    for (const [name, [line, handle]] of Object.entries({ ...projexRoutes(hub), ...codeupRoutes(hub) })) {
      const [method, product, path] = line.split(' ');
      const found = new RegExp(`^/oapi/v1/${product}/${scope}${path.replaceAll('*', '([^/]+)')}$`).exec(url.pathname);
      if (!found || method !== request.method) continue;
      const fields = { ...Object.fromEntries(url.searchParams), ...JSON.parse(body || '{}') };
      const writes = method !== 'GET' && !name.startsWith('search');
      return { name, writes, answer: () => handle(fields, ...found.slice(1).map(decodeURIComponent)) };
    }
    throw new Error(`No route for ${request.method} ${url.pathname}`);
  };
  const hub = Object.assign(await farService(route, context), {
    token: `t0ken-${randomBytes(12).toString('hex')}`,
    repository: bareRepository(join(folder, 'origin.git')),
    path: regional ? 'acme/calc' : `${ORGANIZATION}/acme/calc`,
    pageSize: 100,
    readsSerials: true,
    statuses: STATUSES,
    members: ['runner', 'maintainer'],
    items: [],
    requests: [],
    needsReview: false,
    /** Given `{ file(path) }`, gives `{ runs, statuses, required }`. */
    ci: () => ({ runs: [{ name: 'build', conclusion: 'success' }] }),
    item(number, fields = {}) {
      const names = { id: randomBytes(13).toString('hex'), serialNumber: `CALC-${number}`, subject: `Item ${number}` };
      const rest = { status: STATUSES[0], creator: { id: 'maintainer' }, space: { id: 'p1' }, comments: [], needs: [] };
      hub.items.push({ ...names, ...rest, ...fields });
      return hub.items.at(-1);
    },
    comment: (item, by, content) =>
      item.comments.push({
        id: randomBytes(12).toString('hex'),
        content,
        user: { id: by, name: by },
        gmtCreate: 1000 + item.comments.length,
      }),
  });
  const host = regional ? 'acme-cn-shanghai.devops.aliyuncs.com/codeup' : 'codeup.aliyun.com';
  poseAs(`https://${host}/${hub.path}.git`, hub.repository, git);
  return Object.assign(hub, { env: { CODEUP_API_URL: hub.url, CODEUP_TOKEN: hub.token, CODEUP_PROJECT_ID: 'p1' } });
}
