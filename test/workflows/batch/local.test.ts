import { test } from 'vitest';
import { identify, isAlive } from '../../../src/system/processes.js';
import { apiOf, ownerOf, until } from '../../support/owner.js';
import { backlog, branchOf, continueAsNew, independent, OWN_FILE, PASS, statusesOf, turnsOf } from './backlog.js';

test.concurrent('a dependant is built on its prerequisites alone, and one that cannot be is blocked at no cost', async ({
  expect,
}) => {
  const issues = { 1: '', 2: '', 3: 'Depends on #1, #2', 4: '', 5: 'Depends on #1, #4', 6: 'Depends on #5' };
  const box = backlog(issues, { script: { '4/implement': { write: { 'done-1.txt': 'otherwise' } } } });
  const { stdout, exitCode } = await box.cli(['batch', '--max-rounds', '2']);
  const changed = (id) => box.git('diff', '--name-only', 'main', branchOf(id)).split('\n');
  expect(exitCode).toBe(1);
  expect([changed(2), changed(3)]).toEqual([['done-2.txt'], ['done-1.txt', 'done-2.txt', 'done-3.txt']]);
  expect(stdout).toMatch(/^3 +completed +100 .*Part 3 +autoresearch\/issue-003$/m);
  expect(stdout).toMatch(/^5 +blocked .*Conflict markers are left/m);
  expect(stdout).toMatch(/^6 +blocked .*Part 6 +its prerequisite 5 ended blocked$/m);
  expect(stdout).toMatch(/4 of 6 completed\n.*10 agent calls/);
  expect([turnsOf(box, 5), turnsOf(box, 6)]).toEqual([['a implement', 'b fix'], []]);
  expect(box.git('status', '--short', '--branch')).toBe('## main\n?? .autoresearch/');
});

test.concurrent('one budget covers a batch, and the next batch skips, continues and joins', async (context) => {
  const { expect } = context;
  const paid = { ...OWN_FILE, usage: { costUsd: 2 } };
  const script = { implement: paid, '3/implement': { ...paid, waitFor: 'go' } };
  const box = backlog({ 1: '', 2: 'Depends on #1', 3: '' }, { script });
  const api = apiOf(box, context);
  const first = await api.follow((await api.batch([], { budgetUsd: 4, concurrency: 1 })).record);
  expect(first.view).toMatchObject({ status: 'blocked', costUsd: 4, agentCalls: 3 });
  expect(first.view.outcomes.map(({ result }) => result.reason)).toEqual([
    null,
    'the budget of $4.00 is used up ($4.00 spent)',
    'not started: the budget of $4.00 is used up ($4.00 spent)',
  ]);

  await api.start(3);
  const { record } = await api.batch([1, 2, 3]);
  expect((await api.batch([3, 2, 1])).how).toBe('attached');
  const { view } = await api.follow(record, ({ entry }) => /3: joined/.test(entry.text) && box.release('go'));
  expect(view).toMatchObject({ status: 'completed', completed: 3, agentCalls: 1 });
  for (const id of [1, 2, 3]) expect(turnsOf(box, id)).toEqual(['a implement', 'b review']);
  expect(box.delivered('done-1.txt', branchOf(2))).toBe('1');
});

test.concurrent("a child's rate limit and spending reach the one beside it and the one after it", async (context) => {
  const { expect } = context;
  const script = {
    '1/implement': [{ exit: 75, waitFor: 'limit' }, OWN_FILE],
    '1/review': { ...PASS, usage: { costUsd: 30 } },
    '2/implement': { ...OWN_FILE, waitFor: 'go' },
    '2/review': { say: 'No verdict.', usage: { costUsd: 70 } },
    '3/implement': { ...OWN_FILE, waitFor: 'end' },
  };
  const config = { concurrency: 2, budget: { usd: 100 }, timeouts: { rateLimit: '10m' } };
  const box = backlog(independent(3), { script, config });
  const api = apiOf(box, context);
  const { record } = await api.batch();
  await until(() => box.calls().length === 2);
  box.release('limit');
  await until(() => turnsOf(box, 3).length === 1);
  box.release('go');
  const { view } = await api.follow(record, ({ entry }) => entry.result?.issue === '2' && box.release('end'));
  expect(statusesOf(view)).toEqual({ 1: 'completed', 2: 'blocked', 3: 'blocked' });
  expect([1, 2, 3].map((id) => turnsOf(box, id))).toEqual([
    ['a implement', 'b implement', 'c review'],
    ['a implement', 'b review'],
    ['b implement'],
  ]);
  expect(view.costUsd).toBe(100);
});

test.concurrent('pause, steer, resume and abort reach the children, also after continue-as-new', async (context) => {
  const { expect } = context;
  const script = { implement: { ...OWN_FILE, waitFor: 'go' }, review: { waitFor: 'never' } };
  const box = backlog(independent(3), { script, config: { concurrency: 2 } });
  const { api, handle, close } = await ownerOf(box);
  context.onTestFinished(close);
  const { record } = await api.batch();
  await until(() => box.calls().length === 2);
  await continueAsNew(handle(record), record);
  await api.steer('batch', 'Mind the gap.');
  await api.pause('batch');
  await until(async () => (await api.status('batch')).view.status === 'paused');
  box.release('go');
  const statuses = async () => statusesOf((await api.status(record)).view);
  await expect.poll(statuses, { timeout: 90_000 }).toEqual({ 1: 'paused', 2: 'paused' });
  expect(box.calls()).toHaveLength(2);

  await api.resume('batch');
  await until(() => box.calls().length === 4);
  expect(box.calls().map(({ prompt }) => prompt.includes('Mind the gap.'))).toEqual([false, false, true, true]);
  const reviewers = box.calls().flatMap(({ pid }, call) => (call < 2 ? [] : [identify(pid)]));
  expect(reviewers.map(isAlive)).toEqual([true, true]);
  const { view } = await api.abort('batch');
  expect(view).toMatchObject({ status: 'aborted', agentCalls: 4 });
  expect(statusesOf(view)).toEqual({ 1: 'aborted', 2: 'aborted', 3: 'aborted' });
  expect(reviewers.map(isAlive)).toEqual([false, false]);
  expect([box.delivered('done-2.txt', branchOf(2)), turnsOf(box, 3)]).toEqual(['2', []]);
});

test.concurrent('a terminated batch keeps its own results and spend when its issue is run again', async (context) => {
  const { expect } = context;
  const script = { implement: { ...OWN_FILE, usage: { costUsd: 1 } }, review: { ...PASS, waitFor: 'go' } };
  const box = backlog(independent(1), { script });
  const { api, handle, close } = await ownerOf(box);
  context.onTestFinished(close);
  const { record } = await api.batch();
  await until(() => box.calls().length === 2);
  await handle(record).terminate();
  await api.follow('1');
  box.script({ implement: { ...OWN_FILE, usage: { costUsd: 5 } }, review: PASS });
  expect((await api.follow((await api.start(1, { again: true })).record)).view).toMatchObject({ costUsd: 5 });

  const { view } = await api.status(record);
  expect([statusesOf(view), view.costUsd]).toEqual([{ 1: 'aborted' }, 1]);
  expect((await api.list()).find((each) => each.view.kind === 'batch').view.costUsd).toBe(1);
});
