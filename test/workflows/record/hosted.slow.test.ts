// Where the forge and what is remembered disagree, the forge is right.
import { test as base, expect } from 'vitest';
import { PASSING } from '../../adapters/platforms/github/fake/index.js';
import { hosted } from '../../adapters/platforms/github/hosted.js';
import { ownerOf, until } from '../../support/owner.js';
import { HAPPY, SCORES, SOLUTION, sub } from '../../support/scenario.js';
import { statusesOf } from '../batch/backlog.js';
import { withShell } from '../repositories/user.js';
import { expire, move } from './owner.js';

const test = base.concurrent;
const MORE = {
  'src/one.js': 'exports.one = 1;\n',
  'test/one.test.js': "require('node:test')('one', () => require('assert').equal(require('../src/one.js').one, 1));\n",
};

function cloneOf(box, hub) {
  withShell(box).sh(`git clone -q ${hub.repository.dir} ../clone; cp -r .autoresearch ../clone
    git -C ../clone remote set-url origin ${box.git('remote', 'get-url', 'origin')}`);
  return ['-p', '../clone'];
}

test('a change that was left open is not merged by a batch after expiry, a move or a fresh clone', async (context) => {
  const { box, hub } = await hosted(context);
  const { run } = await box.start('--merge', 'never');
  await expire(box, run);
  expect(statusesOf(await box.json(['batch']))).toEqual({ 10: 'completed' });
  const { results } = await box.json(['batch', ...cloneOf(box, hub)]);
  expect(results).toMatchObject([{ status: 'blocked', reason: expect.stringContaining('an open change') }]);
  expect((await move(box, 'moved')('batch')).exitCode).toBe(0);
  expect([hub.merges, hub.pulls.length, box.calls().length]).toEqual([[], 1, 2]);
});

test('a change that a person has closed stays closed, here and in a fresh clone', async (context) => {
  const { box, hub } = await hosted(context);
  const { run } = await box.start('--merge', 'never');
  hub.pulls[0].state = 'closed';
  await expire(box, run);
  expect(await box.json(['status', '10'])).toMatchObject({ status: 'needs_human', changeState: 'gone' });
  for (const where of [[], cloneOf(box, hub)])
    expect(statusesOf(await box.json(['batch', ...where]))).toEqual({ 10: 'blocked' });
  expect([hub.merges, hub.pulls.length, box.calls().length]).toEqual([[], 1, 2]);
});

test('-c keeps --merge never with no history', async (context) => {
  const script = { ...HAPPY, review: [SCORES[72], SCORES[100]], fix: { write: sub('fixed') } };
  const { box, hub } = await hosted(context, { script });
  await expire(box, (await box.start('1', '--merge', 'never')).run);
  expect(await box.start('-c')).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect([hub.merges, hub.pulls.length]).toEqual([[], 1]);
});

test('a reopened issue is worked on afresh', async (context) => {
  const { box, hub, issue } = await hosted(context, {
    script: { ...HAPPY, implement: [{ write: SOLUTION }, { write: MORE }] },
  });
  await box.start();
  expect(await box.json(['status', '10'])).toMatchObject({ status: 'completed', changeState: 'merged' });
  issue.state = 'open';
  const result = await box.start();
  expect(result, result.stderr).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect(hub.merges).toHaveLength(2);
});

test.for(['auto', 'never'])('a late run in another clone gives way to one with --merge %s', async (merge, context) => {
  const script = {
    ...HAPPY,
    implement: [{ write: { ...SOLUTION, ...sub('late') }, waitFor: 'go' }, { write: SOLUTION }],
  };
  const { box, hub } = await hosted(context, { script });
  const late = box.start(...cloneOf(box, hub));
  await until(() => box.calls().length === 1);
  expect(await box.start('--merge', merge)).toMatchObject({ status: 'completed' });
  const comments = structuredClone(hub.commentsOn(10));
  box.release('go');
  expect(await late).toMatchObject({ status: 'blocked', agentCalls: 1, reason: expect.stringContaining('/pull/11') });
  expect([hub.pulls.length, hub.commentsOn(10)]).toEqual([1, comments]);
});

test.for([
  (hub) => `Depends on ${hub.url}/acme/calc/issues/3`,
  (hub) => `Blocked by [the parser](${hub.url}/Acme/calc/issues/3#issuecomment-1).`,
  () => '## Dependencies\n\n- acme/calc#3',
])('a prerequisite is read from an address or with its repository: %#', async (written, context) => {
  const { box, hub, issue } = await hosted(context);
  hub.issue(3);
  issue.body += `\n\n${written(hub)}\n`;
  expect((await box.cli(['start', '10'])).stderr).toContain('autoresearch batch 3 10');
  expect(box.calls()).toEqual([]);
});

test("another repository's issue that cannot be seen is no met prerequisite", async (context) => {
  const { box, issue } = await hosted(context);
  issue.body += '\n\nDepends on acme/other#3\n';
  expect((await box.cli(['start', '10'])).stderr).toContain('depends on acme/other#3, which cannot be read');
});

test('a long wait for CI keeps its history short, and is readable once the earlier ones have expired', async (context) => {
  const { box, hub } = await hosted(context, { config: { timeouts: { ciPoll: '1ms' } } });
  hub.ci = () => ({ runs: [{ name: 'build', status: 'in_progress', conclusion: null }] });
  const { run } = await box.start('--detach');
  const { temporal, close } = await ownerOf(box);
  context.onTestFinished(close);
  const describe = (runId) => temporal.workflow.getHandle(run, runId).describe();
  const { runId: first } = await describe();
  await until(async () => (await describe()).runId !== first);
  expect((await describe(first)).historyLength).toBeLessThan(1200);
  await expire(box, run, (runId) => runId === first);
  const following = box.cli(['logs', '10', '-f']);
  hub.ci = () => PASSING;
  expect((await following).stdout).toMatch(/Merged into main[\s\S]*completed/);
  expect([hub.pulls.length, hub.merges.length, box.calls().length]).toEqual([1, 1, 2]);
});

test('an issue that is rewritten whole keeps its choices, and its refusal', async (context) => {
  const { box, hub, issue } = await hosted(context);
  await box.start('--merge', 'never');
  Object.assign(issue, { title: 'On hold', body: '- [ ] one\n- [ ] two\n' });
  expect((await box.json(['batch'])).results).toMatchObject([{ status: 'completed', agentCalls: 1 }]);
  hub.pulls[0].state = 'closed';
  Object.assign(issue, { title: 'Again', body: '- [ ] three\n- [ ] four\n' });
  expect(statusesOf(await box.json(['batch']))).toEqual({ 10: 'blocked' });
  expect([hub.merges, hub.pulls.length, box.calls().length]).toEqual([[], 1, 3]);
});
