import { join } from 'node:path';
import { bareRepository } from '../../../../support/bare-repository.js';
import { forgeServer, gitRoute, ticking } from '../../../../support/forge-server.js';
import { issueRoutes } from './issues.js';
import { pipelineRoutes } from './pipelines.js';
import { projectRoutes } from './project.js';
import { requestRoutes } from './requests.js';
import { checkAgainstSpec } from './spec.js';

const refuse = (status, message) => ({ status, body: { message } });

/** Routes are `'METHOD path': [the parameters that it takes, its handler]`. Any other parameter fails the test. */
function router(hub) {
  const routes = Object.entries({
    ...projectRoutes(hub),
    ...issueRoutes(hub),
    ...requestRoutes(hub),
    ...pipelineRoutes(hub),
  });
  return (request, url, input) => {
    if (url.pathname.startsWith(`${hub.root}/${hub.path}.git/`)) return gitRoute(hub, 'oauth2', request, url, input);
    if (request.headers.authorization !== `Bearer ${hub.token}`)
      return { name: 'bad token', answer: () => refuse(401, '401 Unauthorized') };
    const asked = `${request.method} ${url.pathname.replace(`${hub.root}/api`, '')}`;
    for (const [name, [takes, handle]] of routes) {
      const whole = name.replace(/ (?!\/)(.*)/, (_, path) => ` /v4/projects/*${path && '/'}${path}`);
      const [found, ...parts] = new RegExp(`^${whole.replaceAll('*', '([^/]+)')}$`).exec(asked) ?? [];
      if (!found) continue;
      const query = { ...Object.fromEntries(url.searchParams), ...JSON.parse(input.toString() || '{}') };
      const unknown = Object.keys(query).filter((key) => !takes.split(' ').includes(key));
      if (unknown.length > 0) throw new Error(`${name} takes no ${unknown.join(', ')}`);
      const [project, ...rest] = parts.map(decodeURIComponent);
      const answer = () => {
        if (project && ![hub.path, '7'].includes(project)) return refuse(404, '404 Project Not Found');
        const reply = { status: request.method === 'POST' ? 201 : 200, ...handle({ url, query }, ...rest) };
        checkAgainstSpec(whole, takes, reply);
        return reply;
      };
      return { name, writes: request.method !== 'GET' && !name.includes('graphql'), answer };
    }
    throw new Error(`No route for ${asked}`);
  };
}

/** A GitLab under a path of its server, with one project in a subgroup. Its fields are its state. */
export async function fakeGitLab({ folder, git }, context) {
  const hub = await forgeServer(context);
  let lastId = 0;
  Object.assign(hub, {
    root: '/lab',
    path: 'acme/tools/calc',
    repository: bareRepository(join(folder, 'origin.git')),
    project: { id: 7, default_branch: 'main', visibility: 'public', archived: false },
    levels: { runner: 30, maintainer: 40, reader: 20, 'stranger-too': 40 },
    scopes: ['api'],
    /** The lowest role that may merge into main. */
    mergeLevel: 30,
    pushRule: null,
    rules: {},
    pageSize: 100,
    /** For this many reads, a merge request is still being checked. */
    lag: 0,
    groupLabels: [],
    issues: [],
    mergeRequests: [],
    /** Given `{ sha, file(path), request }`, gives `{ jobs, bridges, outside, status, isOnMergedResult }`, or null for no pipeline. */
    ci: () => ({ jobs: [{ name: 'build', status: 'success' }] }),
    refuse,
    now: ticking(),
    nextId: () => ++lastId,
    pageOf: (kind, { iid }) => `${hub.url}${hub.root}/${hub.path}/-/${kind}/${iid}`,
    issue(iid, fields = {}) {
      const usual = { title: `Issue ${iid}`, description: null, by: 'maintainer', state: 'opened', labels: [] };
      hub.issues.push({ iid, ...usual, notes: [], events: [], blockedBy: [], ...fields });
      return hub.issues.at(-1);
    },
    note(on, by, body, more = {}) {
      on.notes.push({
        id: hub.nextId(),
        author: { username: by },
        body,
        system: false,
        updated_at: hub.now(),
        ...more,
      });
      return on.notes.at(-1);
    },
    /** GitLab would run such a line with the token's rights. */
    posted(text) {
      const [command] = /^\/[a-z_]+( .*)?$/im.exec(text.replaceAll('\r', '').trim()) ?? [];
      if (command) throw new Error(`A quick action was posted: ${command}`);
      return text.trim();
    },
  });
  hub.route = router(hub);
  git('push', '--quiet', hub.repository.dir, 'main');
  git('remote', 'add', 'origin', `${hub.url}${hub.root}/${hub.path}.git`);
  return Object.assign(hub, { env: { GITLAB_URL: `${hub.url}${hub.root}/`, GITLAB_TOKEN: hub.token } });
}
