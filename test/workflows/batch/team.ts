import { listHosts } from '../../../src/activities/batch/hosts.js';
import { poolOf } from '../../../src/system/home.js';
import { fakeGitHub } from '../../adapters/platforms/github/fake/index.js';
import { startCluster } from '../../support/cluster.js';
import { apiOf, until } from '../../support/owner.js';
import { progressOf } from '../../support/progress.js';
import { newUser } from '../../support/service.js';
import { backlog, bodyOf } from './backlog.js';

export const SECRET = 'shared-by-the-team';

export async function serving(user, env = {}) {
  const worker = user.cli(['worker'], env);
  await progressOf(worker)(/Serving/);
  return { stop: () => worker.kill() && worker };
}

/** Two hosts with a worker each on one cluster, and issues on a fake GitHub. `api` is that of the first host. */
export async function team(context, issues, { config, script }) {
  const cluster = await startCluster();
  context.onTestFinished(() => cluster.teardown());
  const box = backlog({}, { script, config: { ...config, timeouts: { ciPoll: '200ms', ciGrace: '40ms' } } });
  const hub = await fakeGitHub(box, context);
  for (const id of issues) hub.issue(id, { body: bodyOf(id) });
  const shared = { TEMPORAL_ADDRESS: cluster.address, AUTORESEARCH_SECRET: SECRET, ...hub.env };
  const [first, second] = [newUser(shared), newUser(shared)];
  const [, secondWorker] = await Promise.all([serving(first), serving(second)]);
  await until(async () => (await listHosts(cluster.client, poolOf(first.home()))).length === 2);
  return {
    temporal: cluster.client,
    box,
    hub,
    first,
    second,
    secondWorker,
    api: apiOf({ dir: box.dir, env: first.env }, context),
    /** The issue of each agent call that was made on a host. */
    issuesOf: ({ dir }) => box.calls().flatMap(({ cwd, issue }) => (cwd.startsWith(dir) ? issue : [])),
  };
}
