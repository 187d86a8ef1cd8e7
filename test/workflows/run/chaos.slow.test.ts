import { expect, test } from 'vitest';
import { chaos, undisturbedOutcome } from '../../support/chaos.js';

test('runs end as an undisturbed one does, though worker, server and watcher are killed and no command follows', async () => {
  const expected = await undisturbedOutcome();
  expect(expected).toMatchObject({ result: { status: 'completed', agentCalls: 6 }, rows: 1, blocks: 1 });

  const { kills, problems } = await chaos({ seed: 'test', kills: 7, runsAtOnce: 2, expected });

  expect(problems).toEqual([]);
  expect(kills.map(({ target }) => target).join(' ')).toBe('worker server worker server watcher worker server worker');
}, 240_000);
