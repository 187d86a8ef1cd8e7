import { TestWorkflowEnvironment } from '@temporalio/testing';
import { expect, test, vi } from 'vitest';
import { listHosts } from '../../src/activities/batch/hosts.js';
import { poolOf } from '../../src/adapters/run-folder.js';
import { Autoresearch } from '../../src/client.js';
import { fakeGitHub } from '../github/fake/index.js';
import { until } from '../support/owner.js';
import { newUser } from '../support/service.js';
import { backlog, bodyOf, OWN_FILE, statusesOf, turnsOf } from './backlog.js';

const ISSUES = [1, 2, 3, 4];

async function serving(user, env = {}) {
  const process = user.cli(['worker'], env);
  await new Promise((resolve, reject) => {
    process.stderr.on('data', (text) => /Serving/.test(text) && resolve());
    process.then(({ stderr }) => reject(new Error(stderr)));
  });
  return { stop: () => process.kill() && process };
}

test('two workers share a batch, the second from a clone, which is awaited by name when gone and passed over when unfit', async (context) => {
  const executable = { type: 'existing-path', path: process.env.AUTORESEARCH_TEMPORAL_BIN };
  const extraArgs = ['--dynamic-config-value', 'frontend.enableServerVersionCheck=false', '--log-level', 'error'];
  const cluster = await TestWorkflowEnvironment.createLocal({ server: { executable, extraArgs } });
  context.onTestFinished(() => cluster.teardown());
  const config = { merge: 'never', timeouts: { ciPoll: '200ms', ciGrace: '40ms' } };
  const box = backlog({}, { config, script: { implement: { ...OWN_FILE, waitFor: 'go' } } });
  const hub = await fakeGitHub(box, context);
  for (const id of ISSUES) hub.issue(id, { body: bodyOf(id) });
  const shared = { TEMPORAL_ADDRESS: cluster.address, AUTORESEARCH_SECRET: 'shared-by-the-team', ...hub.env };
  const [first, second] = [newUser(shared), newUser(shared)];
  const [, worker] = await Promise.all([serving(first), serving(second)]);
  await until(async () => (await listHosts(cluster.client, poolOf(first.home()))).length === 2);
  const api = new Autoresearch({ env: first.env, project: box.dir });
  context.onTestFinished(() => api.close());

  const { record } = await api.batch();
  await until(() => box.calls().length === ISSUES.length);
  const issuesOf = ({ dir }) => box.calls().flatMap(({ cwd, issue }) => (cwd.startsWith(dir) ? issue : []));
  const away = issuesOf(second);
  expect([issuesOf(first).length, away.length]).toEqual([2, 2]);

  await worker.stop();
  // A host counts as gone once a step has waited for a while.
  const now = Date.now;
  const later = vi.spyOn(Date, 'now').mockImplementation(() => now() + 60_000);
  const look = async () =>
    (await api.status(record)).view.outcomes.find(({ result }) => result.issue === away[0]).result;
  await expect
    .poll(look, { timeout: 90_000 })
    .toMatchObject({ status: 'waiting', reason: `no worker is answering on ${second.home().host}` });
  later.mockRestore();

  // Open runs have their environment on disk, so the token matters only to new ones.
  await serving(second, { GH_TOKEN: 'expired' });
  await api.abort(away[1]);
  box.release('go');
  const statuses = statusesOf((await api.follow(record)).view);
  expect(statuses).toEqual({ 1: 'completed', 2: 'completed', 3: 'completed', 4: 'completed', [away[1]]: 'aborted' });
  expect(turnsOf(box, away[0])).toEqual(['a implement', 'b review']);
  expect(issuesOf(second)).toEqual([...away, away[0]]);
  expect([hub.pulls.length, box.rows().length]).toEqual([3, 4]);
  expect(box.git('for-each-ref', 'refs/heads/autoresearch').split('\n')).toHaveLength(2);
  expect(JSON.stringify(box.calls())).not.toMatch(new RegExp(`shared-by-the-team|${hub.token}`));

  for (const id of [20, 21]) hub.issue(id, { state: 'closed' });
  const { view } = await api.follow((await api.batch([away[1], 20, 21])).record);
  const { host } = second.home();
  expect(statusesOf(view)).toEqual({ [away[1]]: 'blocked', 20: 'completed', 21: 'completed' });
  expect(view.outcomes[0].result.reason).toMatch(`its earlier work is on ${host}, which cannot take it`);
  expect(view.notes).toEqual([expect.stringMatching(`^${host} was passed over: .*GH_TOKEN`)]);
});
