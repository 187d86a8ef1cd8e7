import { test } from 'vitest';
import { githubWorld } from '../../adapters/platforms/github/world.js';
import { isWide } from '../../support/breadth.js';
import { apiOf, until } from '../../support/owner.js';
import { APPROVE } from '../owner/answers.js';
import { backlog, bodyOf, independent, OWN_FILE, statusesOf, turnsOf } from './backlog.js';

test.concurrent('a scheduled batch passes over a bad issue, and pays for a blocked one again only after an edit', async (context) => {
  const { expect } = context;
  const script = { '1/implement': [{}, OWN_FILE], review: APPROVE, fix: OWN_FILE };
  const box = backlog(independent(2), { script, config: { maxRounds: 1 } });
  box.write({ '.autoresearch/issues/issue-2-twin.md': '# Twin\n' });
  const api = apiOf(box, context);
  const { id } = await api.schedule('@every 2s');
  context.onTestFinished(() => api.unschedule(id));
  const ended = new Map();
  await until(async () => {
    const record = await api.status('batch').catch(() => null);
    return record && !record.open && ended.set(record.view.key, record.view).size === 2;
  });
  for (const view of ended.values()) {
    expect(statusesOf(view)).toEqual({ 1: 'blocked' });
    expect(view.notes).toEqual([expect.stringContaining(`Issue 2 has 2 files in ${box.dir}/.autoresearch/issues:`)]);
  }
  expect(turnsOf(box, 1)).toEqual(['a implement']);

  const file = '.autoresearch/issues/issue-1-part.md';
  box.write({ [file]: box.read(file).replace('# Part 1', '# Part 1\n\nWrite the file.') });
  await until(async () => (await api.status('1')).view.status === 'completed');
  expect((await box.json(['batch', '1', '2'])).results).toMatchObject([
    { issue: '1', status: 'completed' },
    { issue: '2', status: 'blocked', reason: expect.stringContaining('2 files') },
  ]);
});

test.runIf(isWide)('runs that wait for CI or approval hold no slot, and a fixer waits for one', async (context) => {
  const { expect } = context;
  const script = { '2/implement': { ...OWN_FILE, waitFor: 'go' }, fix: { write: { 'mended.txt': 'yes' } } };
  const box = backlog({}, { script, config: { timeouts: { ciPoll: '200ms', ciGrace: '40ms' } } });
  const { hub, setCi } = await githubWorld(box, context);
  Object.assign(box.env, hub.env);
  for (const id of [1, 2]) hub.issue(id, { body: bodyOf(id) });
  const ci = (unmended) =>
    setCi(({ file }) => [{ name: 'build', result: file('done-1.txt') && !file('mended.txt') ? unmended : 'success' }]);
  ci('pending');
  const api = apiOf(box, context);
  const { record } = await api.batch([], { concurrency: 1, merge: 'approve' });
  const waitsFor = (id, what) => until(async () => what.test((await api.status(id)).view.reason));
  await until(() => turnsOf(box, 2).length === 1);
  ci('failure');
  await waitsFor('1', /^a free slot/);
  expect(turnsOf(box, 1)).toHaveLength(2);

  box.release('go');
  for (const id of ['1', '2']) await waitsFor(id, /^approval of/);
  for (const id of ['1', '2']) await api.approve(id);
  expect(statusesOf((await api.follow(record)).view)).toEqual({ 1: 'completed', 2: 'completed' });
});
