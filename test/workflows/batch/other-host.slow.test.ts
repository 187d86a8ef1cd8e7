import { expect, test } from 'vitest';
import { taskQueueOf } from '../../../src/domain/run/protocol.js';
import { until } from '../../support/owner.js';
import { reviewOf } from '../../support/scenario.js';
import { fakeWebhook } from '../../support/webhook.js';
import { statusesOf, turnsOf } from './backlog.js';
import { team } from './team.js';

const CONFIG_FILE = '.autoresearch/config.yaml';

test('a child that waits for approval on another host tells the webhook of the committed config, once', async (context) => {
  const { webhook, told } = await fakeWebhook(context);
  const config = { merge: 'approve', webhook };
  const { api, box, hub, second, issuesOf } = await team(context, [1, 2], { config });
  hub.repository.commit('main', { [CONFIG_FILE]: box.read(CONFIG_FILE) });

  const { record } = await api.batch();
  await until(() => issuesOf(second).length > 0);
  const [away] = issuesOf(second);
  await until(async () => /^approval of/.test((await api.status(away)).view.reason));
  const { run, changeUrl } = (await api.status(away)).view;
  const toldOf = (id) => told.filter((news) => news.run === id);
  const reason = `approval of ${changeUrl}: autoresearch approve ${away}`;
  expect(toldOf(run)).toMatchObject([{ event: 'needs_human', status: 'waiting', reason }]);

  await api.approve(away);
  await until(async () => (await api.status(away)).view.status === 'completed');
  await api.abort(record);
  expect(toldOf(run)).toHaveLength(1);
  expect(toldOf(record.view.run)).toMatchObject([{ event: 'ended', total: 2, completed: 1 }]);
});

test('an issue whose earlier work is on a host that stays silent for half an hour is blocked, naming it', async (context) => {
  const script = { review: reviewOf([], [false]) };
  const { api, box, temporal, second, secondWorker, issuesOf } = await team(context, [1, 2], { script });
  const { host } = second.home();
  await api.follow((await api.batch([], { maxRounds: 1 })).record);
  const [away] = issuesOf(second);
  await secondWorker.stop();

  const { record } = await api.batch([away]);
  const batch = temporal.workflow.getHandle(record.view.run);
  const offer = async () =>
    (await batch.describe()).raw.pendingActivities.find(
      ({ activityOptions }) => activityOptions.taskQueue.name === taskQueueOf(host),
    );
  await until(offer);
  const { activityId, activityOptions } = await offer();
  expect(Number(activityOptions.scheduleToStartTimeout.seconds)).toBe(30 * 60);
  expect((await api.status(record)).view).toMatchObject({
    status: 'waiting',
    reason: `${host}, which has the earlier work on issue ${away}`,
  });

  // An operator may shorten the timeout of a pending activity, so the server's own timer ends the wait.
  await temporal.workflowService.updateActivityOptions({
    namespace: temporal.options.namespace,
    execution: { workflowId: record.view.run },
    id: activityId,
    activityOptions: { scheduleToStartTimeout: { seconds: 1 } },
    updateMask: { paths: ['schedule_to_start_timeout'] },
  });
  const { view } = await api.follow(record);
  expect([view.status, statusesOf(view)]).toEqual(['blocked', { [away]: 'blocked' }]);
  expect(view.outcomes[0].result.reason).toMatch(
    `its earlier work is on ${host}, which cannot take it: it did not answer`,
  );
  expect(turnsOf(box, away)).toEqual(['a implement', 'b review']);
});
