import { fileURLToPath } from 'node:url';
import { test } from 'vitest';
import { apiOf, ownerOf, until } from '../../support/owner.js';
import { backlog, continueAsNew, independent, OWN_FILE, PASS, statusesOf, turnsOf } from './backlog.js';

const SPENDER = fileURLToPath(new URL('../../support/spender.mjs', import.meta.url));

/** Issues for agents a and b, which take Claude Code's flags and spend all that those allow. */
function withSpenders(issues, script) {
  const box = backlog(independent(issues), { script });
  const seat = (name) => [name, { extends: 'claude', command: [process.execPath, SPENDER, name, box.folder] }];
  const customAgents = Object.fromEntries(['a', 'b'].map(seat));
  box.configure({ gates: { test: 'true' }, agents: ['a', 'b'], customAgents, maxRetries: 0 });
  return box;
}

async function owned(box, context) {
  const owner = await ownerOf(box);
  context.onTestFinished(owner.close);
  return owner;
}

const waitingForShares = async (api, ...issues) => {
  const views = await Promise.all(issues.map((issue) => api.status(issue).catch(() => null)));
  return views.every((record) => record?.view.reason === "a share of its batch's budget");
};

test.concurrent('four issues at once, whose agents spend all that they are allowed, use $10 of $10', async (context) => {
  const { expect } = context;
  const box = withSpenders(4, { implement: { ...OWN_FILE, waitFor: 'go' } });
  const api = apiOf(box, context);
  const { record } = await api.batch([], { budgetUsd: 10 });
  await until(() => box.calls().length === 4);
  expect(box.calls().map(({ env }) => env.ALLOWED)).toEqual(Array(4).fill('2.0000'));
  box.release('go');
  const { view } = await api.follow(record);
  expect(view).toMatchObject({ status: 'blocked', costUsd: 10, completed: 1 });
  expect(box.calls().reduce((sum, { env }) => sum + Number(env.ALLOWED), 0)).toBe(10);
});

test.concurrent('a call that is stopped at its share waits for a larger one, and uses no retry', async (context) => {
  const { expect } = context;
  const script = { '1/implement': [{ say: 'more', waitFor: 'stop' }, OWN_FILE], '2/implement': { waitFor: 'never' } };
  const box = withSpenders(2, script);
  const api = apiOf(box, context);
  const { record } = await api.batch([], { budgetUsd: 12 });
  await until(() => box.calls().length === 2);
  box.release('stop');
  await until(() => waitingForShares(api, '1'));
  await api.abort('2');
  await api.follow(record);
  expect(turnsOf(box, 1)).toEqual(['a implement', 'a implement']);
  expect(box.calls().map(({ env }) => env.ALLOWED)).toEqual(['4.0000', '4.0000', '8.0000']);
});

test.concurrent.for([
  ['dollars', { budgetUsd: 10 }, { costUsd: 3 }, { costUsd: 9 }, '$10.00 does not cover another call ($9.00 spent'],
  ['tokens', { budgetTokens: 1000 }, { inputTokens: 300 }, { tokens: 900 }, '1000 tokens does not cover another call'],
])('agents that ignore their share of the %s are held by the costliest call', async (row, context) => {
  const [, budget, usage, spent, reason] = row;
  const box = backlog(independent(4), { script: { implement: { ...OWN_FILE, usage }, review: { ...PASS, usage } } });
  const api = apiOf(box, context);
  const { view } = await api.follow((await api.batch([], budget)).record);
  context.expect(view).toMatchObject({ status: 'blocked', agentCalls: 3, ...spent });
  context.expect(view.outcomes.at(-1).result.reason).toContain(reason);
});

test.concurrent('a share outlasts continue-as-new, and is freed when its run is terminated or aborted', async (context) => {
  const { expect } = context;
  const box = backlog(independent(3), { script: { implement: { ...OWN_FILE, waitFor: 'go' } } });
  const { api, handle } = await owned(box, context);
  const { record } = await api.batch([], { budgetUsd: 5 });
  await until(() => box.calls().length === 1);
  const [first] = box.calls();
  expect(first.env.AUTORESEARCH_BUDGET_USD).toBe('5');
  await until(() => waitingForShares(api, ...['1', '2', '3'].filter((issue) => issue !== first.issue)));
  await continueAsNew(handle(record), record);
  expect(box.calls()).toHaveLength(1);

  await handle(await api.status(first.issue)).terminate();
  await until(() => box.calls().length === 2);
  await api.abort(box.calls()[1].issue);
  await until(() => box.calls().length === 3);
  box.release('go');
  const { view } = await api.follow(record);
  expect(Object.values(statusesOf(view)).sort()).toEqual(['aborted', 'aborted', 'completed']);
  expect(box.calls().map(({ env }) => env.AUTORESEARCH_BUDGET_USD)).toEqual(['5', '5', '5', '5']);
});

test.concurrent('runs whose batch is terminated go on, each with an equal part of the rest', async (context) => {
  const { expect } = context;
  const box = backlog(independent(2), { script: { implement: { ...OWN_FILE, waitFor: 'go' } } });
  const { api, handle } = await owned(box, context);
  const { record } = await api.batch([], { budgetUsd: 8, concurrency: 2 });
  await until(() => box.calls().length === 1);
  await until(() => waitingForShares(api, box.calls()[0].issue === '1' ? '2' : '1'));
  await handle(record).terminate();
  const again = await api.batch();
  await until(() => box.calls().length === 2);
  box.release('go');
  expect((await api.follow(again.record)).view).toMatchObject({ status: 'completed', completed: 2 });
  expect(box.calls().map(({ env }) => env.AUTORESEARCH_BUDGET_USD)).toEqual(['8', '4', '4', '4']);
});
