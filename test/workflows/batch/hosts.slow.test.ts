import { expect, test, vi } from 'vitest';
import { until } from '../../support/owner.js';
import { OWN_FILE, statusesOf, turnsOf } from './backlog.js';
import { SECRET, serving, team } from './team.js';

const ISSUES = [1, 2, 3, 4];

test('two workers share a batch, the second from a clone, which is awaited by name when gone and passed over when unfit', async (context) => {
  const options = { config: { merge: 'never' }, script: { implement: { ...OWN_FILE, waitFor: 'go' } } };
  const { api, box, hub, first, second, secondWorker, issuesOf } = await team(context, ISSUES, options);

  const { record } = await api.batch();
  await until(() => box.calls().length === ISSUES.length);
  const away = issuesOf(second);
  expect([issuesOf(first).length, away.length]).toEqual([2, 2]);

  await secondWorker.stop();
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
  expect(JSON.stringify(box.calls())).not.toMatch(new RegExp(`${SECRET}|${hub.token}`));

  for (const id of [20, 21]) hub.issue(id, { state: 'closed' });
  const { view } = await api.follow((await api.batch([away[1], 20, 21])).record);
  const { host } = second.home();
  expect(statusesOf(view)).toEqual({ [away[1]]: 'blocked', 20: 'completed', 21: 'completed' });
  expect(view.outcomes[0].result.reason).toMatch(`its earlier work is on ${host}, which cannot take it`);
  expect(view.notes).toEqual([expect.stringMatching(`^${host} was passed over: .*GH_TOKEN`)]);
});
