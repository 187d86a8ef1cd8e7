import { expect, test } from 'vitest';
import { fakeGitHub } from '../../adapters/platforms/github/fake/index.js';
import { backlog, bodyOf, statusesOf, turnsOf } from './backlog.js';

test('a dependant is blocked by a change left open, and is built on the target and merged once a person merges it', async (context) => {
  const script = { '2/implement': { sh: 'cp done-1.txt done-2.txt' } };
  const box = backlog({}, { script, config: { timeouts: { ciPoll: '200ms', ciGrace: '40ms' } } });
  const hub = await fakeGitHub(box, context);
  Object.assign(box.env, hub.env);
  const prerequisite = hub.issue(1, { body: bodyOf(1) });
  const dependant = hub.issue(2, { body: bodyOf(2, 'Depends on #1') });
  expect(await box.json(['start', '1', '--merge', 'never'])).toMatchObject({ status: 'completed' });
  expect((await box.json(['batch'])).results).toMatchObject([
    { issue: '1', status: 'completed' },
    { issue: '2', status: 'blocked', agentCalls: 0, reason: expect.stringContaining('1 is open, not merged') },
  ]);

  const target = hub.merge(hub.pulls[0]);
  // So only its change can show the batch that the work is in the target.
  expect(prerequisite.state).toBe('open');
  const batch = await box.json(['batch']);

  expect([batch.exitCode, statusesOf(batch)]).toEqual([0, { 1: 'completed', 2: 'completed' }]);
  const { commit } = batch.results[1];
  expect(box.git('rev-parse', `${commit}^@`)).toBe(target);
  expect(hub.merges.slice(1)).toMatchObject([{ head: commit }]);
  expect([hub.repository.file('main', 'done-2.txt'), dependant.state]).toEqual(['1', 'closed']);
  for (const id of [1, 2]) expect(turnsOf(box, id)).toEqual(['a implement', 'b review']);
});
