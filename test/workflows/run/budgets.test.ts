import { expect } from 'vitest';
import { HAPPY, SCORES, SOLUTION, sub } from '../../support/scenario.js';
import { test } from './case.js';

const usage = { inputTokens: 900, outputTokens: 100, costUsd: 1 };

test('dollars count over agents and failed attempts; the best commit is kept, and -c goes on', async ({ given }) => {
  const script = {
    implement: [
      { usage, exit: 1 },
      { usage, write: SOLUTION },
    ],
    review: [{ ...SCORES[72], usage }, SCORES[100]],
    fix: { write: sub('fixed') },
  };
  const { box, run } = await given({ script });
  const { view } = await run({ budgetUsd: 2.5 });
  expect(view).toMatchObject({ status: 'blocked', costUsd: 3, costIsPartial: false, agentCalls: 3, score: 72 });
  expect(view.reason).toBe('the budget of $2.50 is used up ($3.00 spent)');
  expect(box.git('rev-parse', view.branch)).toBe(view.commit);
  expect(box.delivered('src/sub.js')).toBe(SOLUTION['src/sub.js'].trim());

  expect((await run({ continue: true, budgetUsd: 2.5 })).view).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect(box.turns().slice(3)).toEqual(['c fix', 'a review']);
});

test('tokens of failed attempts use up the budget, which ends the retries', async ({ given }) => {
  const { run } = await given({ script: { implement: { usage, exit: 1 } } });
  const { view } = await run({ budgetTokens: 2000 });
  expect(view).toMatchObject({ status: 'blocked', tokens: 2000, agentCalls: 2, commit: null });
  expect(view.reason).toContain('2000 tokens is used up');
});

test('a dollar budget ends a run at the first answer that has tokens and no price', async ({ given }) => {
  const { run } = await given({ script: { ...HAPPY, implement: { write: SOLUTION, usage: { inputTokens: 9e8 } } } });
  const { view } = await run({ budgetUsd: 1 });
  expect(view).toMatchObject({
    status: 'blocked',
    agentCalls: 1,
    reason: expect.stringContaining('a, which reports no cost'),
  });
});

test('the default budget is shown at the start, counts estimates, and ends a run', async ({ given }) => {
  const script = { ...HAPPY, implement: { write: SOLUTION, usage: { inputTokens: 5e6, outputTokens: 1e6 } } };
  const { box } = await given({ script, config: { prices: { a: { input: 10, output: 5 } } } });
  const result = await box.start();
  expect(result).toMatchObject({ status: 'blocked', costUsd: 55, costIsEstimate: true, agentCalls: 1 });
  expect(result.reason).toBe('the default budget of $50.00 is used up ($55.00 spent)');
  expect(result.stderr).toContain('Budget: $50.00 (the default');
  expect((await box.cli(['status', '10'])).stdout).toContain('~$55.00 (estimated)');
});

test('the time budget ends the call in hand, and blames no agent for it', async ({ given }) => {
  const script = { ...HAPPY, implement: { waitFor: 'never' } };
  const { api, run } = await given({ script, config: { maxRetries: 0 } });
  const record = await run({ budgetTime: '6s' });
  expect(record.view).toMatchObject({ status: 'blocked', reason: 'the time budget of 6s is used up', notes: [] });
  expect(JSON.stringify(await api.journal(record))).not.toContain('timeouts.agent');
});
