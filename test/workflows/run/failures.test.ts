import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { AGENT, ISSUE_FILE } from '../../support/sandbox.js';
import { HAPPY, SCORES, SOLUTION, sub } from '../../support/scenario.js';
import { test } from './case.js';

const LIMITED = { exit: 75 };

/** The action that prints what Claude Code once printed, with changes to its result. */
function recorded(name, result = {}) {
  const text = readFileSync(new URL(`../../fixtures/agents/claude/${name}.jsonl`, import.meta.url), 'utf8');
  const [{ code }, ...events] = text.trim().split('\n').map(JSON.parse);
  const lines = events.map((event) => JSON.stringify(event.type === 'result' ? { ...event, ...result } : event));
  return { say: lines.join('\n'), exit: code };
}

function installStandIn(box) {
  const script = `#!/bin/sh\nARGS="$*" exec '${process.execPath}' '${AGENT}' claude '${box.folder}'\n`;
  writeFileSync(join(box.folder, 'claude'), script, { mode: 0o755 });
  box.env.PATH = `${box.folder}:${box.env.PATH}`;
}

test('the next agent stands in for a rate-limited one, uses no round, and does not review itself', async ({
  given,
}) => {
  const script = { ...HAPPY, 'a:*': { ...LIMITED, write: { 'half.txt': '' } } };
  const { box, run } = await given({ script, config: { timeouts: { rateLimit: '1h' } } });
  expect((await run({ maxRounds: 1 })).view).toMatchObject({ status: 'completed', rounds: 2, costIsPartial: true });
  expect(box.turns()).toEqual(['a implement', 'b implement', 'c review']);
  expect(box.delivered('half.txt')).toBe('');
});

test('a lone agent waits out rate limits on durable timers, using no round and no retry', async ({ given }) => {
  const script = { ...HAPPY, implement: [LIMITED, LIMITED, { write: SOLUTION }] };
  const { api, box, run, events } = await given({ script, agents: ['a'], config: { maxRetries: 0 } });
  const record = await run({ maxRounds: 1 });
  expect(record.view).toMatchObject({ status: 'completed', agentCalls: 4 });
  expect(box.calls().map(({ round }) => round)).toEqual([1, 1, 1, 2]);
  const waits = (await api.journal(record)).filter(({ view }) => view.status === 'waiting');
  expect(waits.map(({ view }) => view.reason)).toEqual(Array(2).fill(expect.stringContaining('a rate limit, until')));
  expect((await events(record)).filter((event) => event.timerFiredEventAttributes)).toHaveLength(2);
});

test("a provider's outage is waited out on durable timers, long after a crash would have dropped the agent", async ({
  given,
}) => {
  const script = {
    implement: [...Array(5).fill(recorded('500')), { ...recorded('edit'), write: SOLUTION }],
    review: recorded('review', { structured_output: SCORES[100].json }),
  };
  const config = { maxRetries: 1, timeouts: { retry: '100ms' } };
  const { api, run, events } = await given({ script, agents: [], config }, installStandIn);
  const record = await run({ agents: ['claude'], maxRounds: 1 });
  expect(record.view).toMatchObject({ status: 'completed', agentCalls: 7 });
  const waits = (await api.journal(record)).filter(({ view }) => view.status === 'waiting');
  expect(waits.map(({ view }) => view.reason)).toEqual(Array(4).fill(expect.stringContaining("a provider's outage")));
  expect((await events(record)).filter((event) => event.timerFiredEventAttributes)).toHaveLength(5);
});

test('an overflow gets a fresh conversation, a bad login drops the agent, and the cost is called partial', async ({
  given,
}) => {
  const script = {
    implement: { write: SOLUTION },
    'claude:review': [recorded('review', { structured_output: SCORES[72].json }), recorded('401')],
    'claude:fix': [recorded('overflow'), { ...recorded('edit'), write: sub('by claude') }],
    review: [SCORES[82], SCORES[100]],
    fix: { write: sub('by a') },
  };
  const { box, run } = await given({ script, agents: ['a'] }, installStandIn);
  const { view } = await run({ agents: ['a', 'claude'], budgetUsd: 5 });
  expect(view).toMatchObject({ status: 'completed', rounds: 4, costIsPartial: true });
  expect(box.turns().join(', ')).toBe(
    'a implement, claude review, claude fix, claude fix, a review, a fix, claude review, a review',
  );
  const [, , overflowed, fresh] = box.calls();
  expect(overflowed.env.ARGS).toContain('--resume');
  expect(fresh.env.ARGS).not.toContain('--resume');
  expect(fresh.prompt).toMatch(/Round 1, a changed[\s\S]*a moderate security problem/);
  expect(fresh.env.ARGS).toContain('--max-budget-usd 4.9988');
  for (const note of ['claude was dropped', 'a reports no cost', 'The cost is partial', 'self-reviewed']) {
    expect(box.read(ISSUE_FILE)).toContain(note);
  }
});

test('a silent agent meets the idle timeout, and an endless one the total timeout', async ({ given }) => {
  const customAgents = {
    silent: { command: ['sleep', '600'] },
    endless: { command: ['sh', '-c', 'while sleep 0.2; do echo working; done'] },
  };
  const config = { agents: ['silent', 'endless'], customAgents, maxRetries: 0, timeouts: { idle: '1s', agent: '3s' } };
  const { view } = await (await given({ agents: [], config })).run();
  expect(view).toMatchObject({ status: 'failed', agentCalls: 2 });
  expect(view.reason).toMatch(/silent: no sign of work for 1s .*endless: timed out after 3s/);
});
