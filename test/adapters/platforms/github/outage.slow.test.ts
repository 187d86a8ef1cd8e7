import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { kill, serviceFor } from '../../../support/own-service.js';
import { until } from '../../../support/owner.js';
import { PASSING } from './fake/index.js';
import { refuse } from './fake/replies.js';
import { hosted } from './hosted.js';

const DOWN = refuse(503, 'Service Unavailable');
const limitedFor = (seconds) => ({ ...refuse(429, 'Too many requests'), headers: { 'retry-after': String(seconds) } });
const WAITING = /^the end of an outage, for up to 1d\. Could not .*GitHub/;

async function untilWaiting(box) {
  let view = null;
  await until(async () => {
    view = await box.json(['status', '10']);
    return WAITING.test(view.reason);
  });
  return view;
}

test.concurrent('an outage is shown and waited out, past a killed worker, and does not count against CI', async (context) => {
  const { expect } = context;
  const service = serviceFor(context);
  const CI_MS = 15_000;
  const { box, hub } = await hosted(context, { root: service.root, config: { timeouts: { ci: `${CI_MS}ms` } } });
  let [isDown, hasBeenDown] = [false, false];
  // CI is still at work when the forge is back.
  let pendingLooks = 2;
  hub.ci = ({ pull }) => {
    if (!pull) return PASSING;
    isDown ||= !hasBeenDown;
    return !isDown && pendingLooks-- <= 0 ? PASSING : { runs: [{ name: 'build', status: 'in_progress' }] };
  };
  hub.before = () => (isDown ? DOWN : undefined);
  await box.start('--detach');
  expect(await untilWaiting(box)).toMatchObject({ status: 'waiting', reason: expect.stringContaining('answered 503') });
  await kill(service.living('worker'));
  await sleep(CI_MS);
  [isDown, hasBeenDown] = [false, true];

  expect(await box.start()).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect([hub.merges.length, pendingLooks < 0]).toEqual([1, true]);
  expect((await box.cli(['logs', '10'])).stdout.match(/end of an outage|outage is over/g)).toHaveLength(2);
});

test.concurrent('a wait of hours is not cut short by a new worker, but is by an abort', async (context) => {
  const { expect } = context;
  const service = serviceFor(context);
  const { box, hub } = await hosted(context, { root: service.root });
  hub.failNext('pulls/create', limitedFor(20 * 3600));
  await box.start('--detach');
  expect((await untilWaiting(box)).reason).toContain('rate limit lasts another 20h');
  await kill(service.living('worker'));
  await until(service.isWhole);
  expect(await box.json(['abort', '10'])).toMatchObject({ status: 'aborted', agentCalls: 2 });
  expect(hub.requests.filter((name) => name === 'pulls/create')).toHaveLength(1);
});

test.concurrent('beyond a day the run ends and says why, without waiting again to close, and -c goes on', async (context) => {
  const { expect } = context;
  const { box, hub } = await hosted(context);
  let isDown = false;
  hub.before = (name) => {
    if (isDown) return DOWN;
    isDown = name === 'pulls/create';
    return isDown ? limitedFor(25 * 3600) : undefined;
  };
  expect(await box.start()).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/rate limit lasts another 1d 1h\. A run waits 1d for a service.*-c/),
  });
  hub.before = () => {};
  expect(await box.start('-c')).toMatchObject({ status: 'completed', agentCalls: 0 });
});

test.concurrent('a hold that is put on while the merge call is down keeps the change from being merged', async (context) => {
  const { expect } = context;
  const { box, hub } = await hosted(context);
  let refusals = 0;
  hub.before = (name) => {
    if (name !== 'pulls/merge' || refusals === 3) return undefined;
    if (++refusals === 3) hub.pulls[0].labels = ['on hold'];
    return DOWN;
  };
  expect(await box.start()).toMatchObject({ status: 'needs_human', reason: expect.stringContaining('"on hold"') });
  expect([refusals, hub.merges]).toEqual([3, []]);
});
