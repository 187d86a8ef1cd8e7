import { expect, test } from 'vitest';
import { chaos, TARGETS, undisturbedOutcome } from '../../support/chaos.js';

test('runs end as an undisturbed one does, though client, worker and server are killed early, midway and late', async () => {
  const expected = await undisturbedOutcome();
  expect(expected).toMatchObject({ result: { status: 'completed', agentCalls: 6 }, rows: 1, blocks: 1 });
  const bursts = ['start-up', 'mid-run', 'last steps'].map((moment) => ({ moment, kills: 2 }));

  const { kills, problems } = await chaos({ seed: 'test', bursts, runsAtOnce: 1, expected });

  expect(problems).toEqual([]);
  expect(kills.map(({ target }) => target).sort()).toEqual([...TARGETS, ...TARGETS].sort());
});
