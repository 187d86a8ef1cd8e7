import { test } from 'vitest';
import { apiOf, ownerOf, until } from '../../support/owner.js';
import { sandbox } from '../../support/sandbox.js';
import { HAPPY, SOLUTION } from '../../support/scenario.js';
import { fakeWebhook } from '../../support/webhook.js';
import { backlog, independent, OWN_FILE } from '../../workflows/batch/backlog.js';
import { PRD } from '../../workflows/prd/backlog.js';

test.concurrent('an end is sent again under the same id until it is taken, and no agent learns the address', async (context) => {
  const { expect } = context;
  const { webhook, told } = await fakeWebhook(context, [500]);
  const box = sandbox({ config: { webhook } });
  const { run, score } = await box.start();
  expect(told).toEqual([told[1], told[1]]);
  expect(told[1]).toMatchObject({ event: 'ended', run, status: 'completed', score });
  expect(JSON.stringify(box.calls())).not.toContain(new URL(webhook).pathname);
});

test.concurrent('a run that needs a person says so, and a webhook that is down does not fail it', async (context) => {
  const { expect } = context;
  const { webhook, told } = await fakeWebhook(context, [503, 503, 503]);
  const weaken = { write: SOLUTION, sh: 'git rm -q test/add.test.js' };
  const box = sandbox({ script: { ...HAPPY, implement: weaken, fix: {} }, config: { webhook } });
  const { status, stderr } = await box.start();
  expect(status).toBe('needs_human');
  expect(told.map(({ event }) => event)).toEqual(Array(3).fill('needs_human'));
  expect(stderr).toContain('The webhook was not told: it answered 503');
});

test.concurrent('a batch speaks once for all its issues, and so does a run that writes a PRD', async (context) => {
  const { expect } = context;
  const { webhook, told } = await fakeWebhook(context);
  const box = backlog(independent(2), { config: { webhook }, script: { prd: { say: PRD } } });
  const api = apiOf(box, context);
  const batch = await api.follow((await api.batch()).record);
  const prd = await api.follow((await api.prd('A calculator')).record);
  expect(told).toMatchObject([
    { event: 'ended', run: batch.view.run, status: 'completed', total: 2, completed: 2 },
    { event: 'ended', run: prd.view.run, status: 'completed', file: prd.view.file },
  ]);
});

test.concurrent('a batch that is terminated through Temporal is told of too', async (context) => {
  const { expect } = context;
  const { webhook, told } = await fakeWebhook(context);
  const box = backlog(independent(1), {
    config: { webhook },
    script: { implement: { ...OWN_FILE, waitFor: 'never' } },
  });
  const { api, handle, close } = await ownerOf(box);
  context.onTestFinished(close);
  const { record } = await api.batch();
  await until(() => box.calls().length === 1);
  await handle(record).terminate();
  await api.follow(record);
  expect((await api.follow('1')).view.status).toBe('aborted');
  expect(told).toMatchObject([{ event: 'ended', run: record.view.run, status: 'aborted', total: 1, completed: 0 }]);
});
