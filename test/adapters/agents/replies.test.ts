import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { adapterOf, BUILT_IN_AGENTS, DEFAULT_AGENTS } from '../../../src/adapters/agents/registry.js';
import { strictSchema } from '../../../src/adapters/agents/strict-schema.js';

const CALL = {
  command: ['/bin/cli', '--own-flag'],
  access: 'edit',
  model: null,
  resume: null,
  schema: null,
  budgetUsd: null,
  dir: '/sandbox/work',
  promptFile: '/sandbox/scratch/prompt.md',
  attachmentsDir: '/sandbox/attached',
  scratchDir: '/sandbox/scratch',
  env: {},
};
const exited = (code, stderrTail = '') => ({ code, stopped: null, stderrTail });
const stopped = (why) => ({ code: null, stopped: why, stderrTail: '' });

/** What a real CLI printed, and how it ended. `RECORD=1 npm run test:agents` renews these. */
function recorded(kind, name) {
  const text = readFileSync(new URL(`../../fixtures/agents/${kind}/${name}.jsonl`, import.meta.url), 'utf8');
  const [exit, ...lines] = text.trimEnd().split('\n');
  return { lines, exit: JSON.parse(exit) };
}

function replyTo(kind, { lines, exit }, call = {}) {
  const reader = adapterOf(kind).read({ ...CALL, ...call });
  for (const line of lines) reader.line(line);
  return reader.finish(exit);
}

describe.each([...BUILT_IN_AGENTS, 'custom'])('every agent: %s', (kind) => {
  const adapter = adapterOf(kind);

  test.each(['edit', 'read'])('starts the given command with the chosen model, to %s', (access) => {
    const invocation = adapter.invoke({ ...CALL, access, model: 'the-model' });
    expect(invocation.argv.slice(0, 2)).toEqual(CALL.command);
    expect([...invocation.argv, ...Object.values(invocation.env ?? {})]).toContain('the-model');
  });

  test.each([
    ['fault', exited(1, 'it broke')],
    ['fault', exited(null)],
    ['unusable', exited(126)],
    ['unusable', exited(127)],
    ['timeout', stopped('idle')],
    ['timeout', stopped('deadline')],
  ])('reports %s for noise and then %o', (failure, exit) => {
    const lines = ['', 'Error: 429 rate limit', 'null', '[]', '{"type":', '{"type":"result"}', '{"type":"error"}'];
    const usage = { tokens: null, costUsd: null };
    const detail = expect.stringContaining(exit.stderrTail);
    expect(replyTo(kind, { lines, exit })).toEqual({ kind: failure, detail, usage });
  });

  test('keeps the detail of a failure short', () => {
    expect(replyTo(kind, { lines: [], exit: exited(1, 'x'.repeat(50_000)) }).detail.length).toBeLessThan(1000);
  });
});

describe.each(DEFAULT_AGENTS)('every default agent: %s', (kind) => {
  const adapter = adapterOf(kind);
  const edit = recorded(kind, 'edit');

  test('answers with its last text, its usage and a conversation to resume', () => {
    const reply = replyTo(kind, edit);
    expect(reply).toMatchObject({ kind: 'answer', text: 'Done.', usage: { tokens: 330 } });
    expect(adapter.invoke({ ...CALL, resume: reply.conversation }).argv).toContain(reply.conversation.id);
  });

  test('takes no words in an answer for a failure', () => {
    const text = 'unexpected status 401, 429 rate limit reached, ran out of room, Not logged in';
    const lines = edit.lines.map((line) => line.replaceAll('Done.', text));
    expect(replyTo(kind, { ...edit, lines })).toMatchObject({ kind: 'answer', text });
  });

  test('gives a structured answer as JSON, and a resumed call only its own usage', () => {
    const review = replyTo(kind, recorded(kind, 'review'));
    expect(JSON.parse(review.text)).toEqual({ met: false });
    const { usage } = replyTo(kind, recorded(kind, 'resumed'), { resume: review.conversation });
    expect(usage.tokens).toBe(220);
    expect(usage.costUsd?.toFixed(8)).toBe(review.usage.costUsd?.toFixed(8));
  });

  test.each([
    ['401', 'unusable'],
    ['no-key', 'unusable'],
    ['429', 'rate-limit'],
    ['waiting', 'rate-limit'],
    ['500', 'outage'],
    ['overflow', 'overflow'],
  ])('classifies %s as %s', (name, failure) => {
    expect(replyTo(kind, recorded(kind, name))).toMatchObject({ kind: failure, detail: expect.stringMatching(/\w/) });
  });

  test('does not take output that breaks off for an answer', () => {
    const lines = edit.lines.slice(0, -1);
    for (const code of [0, 1, null]) expect(replyTo(kind, { lines, exit: exited(code) }).kind).toBe('fault');
  });

  test('a rate limit that work has followed does not explain a later timeout', () => {
    const waiting = recorded(kind, 'waiting');
    const later = edit.lines.slice(0, -1).map((line) => line.replace(/"timestamp":\d+/, '"timestamp":9000000000000'));
    expect(replyTo(kind, { ...waiting, lines: [...waiting.lines, ...later] }).kind).toBe('timeout');
  });

  test('narrates tools and words, and no raw events', () => {
    const told = edit.lines.map(adapter.narrate).filter((line) => line !== null && !line.startsWith('!'));
    expect(told).toEqual([expect.stringMatching(/^> .*change\.diff/), expect.stringMatching(/^> .*new\.txt/), 'Done.']);
  });
});

test.each(['claude', 'codex'])('%s: only the closing event is final, and lingering after it loses nothing', (kind) => {
  for (const name of ['edit', 'review', '500']) {
    const { lines } = recorded(kind, name);
    expect(lines.filter((line) => adapterOf(kind).finalLine.test(line))).toEqual(lines.slice(-1));
  }
  expect(replyTo(kind, { ...recorded(kind, 'edit'), exit: stopped('lingered') }).kind).toBe('answer');
});

test.each(['claude', 'opencode'])('%s: counts the tokens of a call that fails or times out', (kind) => {
  expect(replyTo(kind, recorded(kind, '500')).usage).toEqual({ tokens: 110, costUsd: expect.any(Number) });
  const lines = recorded(kind, 'edit').lines.slice(0, -1);
  expect(replyTo(kind, { lines, exit: stopped('deadline') }).usage.tokens).toBe(kind === 'claude' ? 330 : 220);
});

test('claude: a subscription limit lasts until it resets', () => {
  const { lines, exit } = recorded('claude', '429');
  const info = { status: 'rejected', resetsAt: Date.now() / 1000 + 7200 };
  const limit = JSON.stringify({ type: 'rate_limit_event', rate_limit_info: info });
  expect(replyTo('claude', { lines: [limit, ...lines], exit }).retryAfterMs).toBeGreaterThan(3_600_000);
});

const codexFailure = (message) =>
  replyTo('codex', { lines: [JSON.stringify({ type: 'turn.failed', error: { message } })], exit: exited(1) });

test.each([
  ['Your workspace is out of credits. Add credits to continue.', 'unusable'],
  ['You hit your spend cap set in your workspace.', 'unusable'],
  ['To use Codex with your ChatGPT plan, upgrade to Plus: https://chatgpt.com/explore/plus.', 'unusable'],
  ["You've hit your usage limit. Upgrade to Plus to continue using Codex, or try again later.", 'rate-limit'],
  ['Selected model is at capacity. Please try a different model.', 'outage'],
  ['unexpected status 502 Bad Gateway: gone', 'outage'],
  ['stream disconnected before completion: closed', 'outage'],
  ['internal error; agent loop died unexpectedly', 'fault'],
])('codex: "%s" is %s', (message, kind) => expect(codexFailure(message).kind).toBe(kind));

test.each([
  ['Dec 30th, 2026 3:45 PM', 24 * 60 + 46],
  ['3:45 PM', 46],
  ['2:00 PM', null],
])('codex: a limit until %s lasts %s minutes', (time, minutes) => {
  vi.setSystemTime(new Date(2026, 11, 29, 15, 0));
  onTestFinished(() => vi.useRealTimers());
  expect(codexFailure(`You've hit your usage limit. Try again at ${time}.`).retryAfterMs).toBe(
    minutes && minutes * 60_000,
  );
});

test.each([
  [{}, 'workspace-write'],
  [{ access: 'read' }, 'read-only'],
  [{ isConfined: true }, 'danger-full-access'],
  [{ env: { AUTORESEARCH_IN_CONTAINER: '1' } }, 'danger-full-access'],
])('codex: given %j, its own sandbox is %s', (call, mode) => {
  expect(
    adapterOf('codex')
      .invoke({ ...CALL, ...call })
      .argv.join(' '),
  ).toContain(`-s ${mode}`);
});

test('gemini: a personal login is unusable, and the advice names the key', () => {
  const exit = exited(1, 'Error authenticating: IneligibleTierError: This client is no longer supported');
  expect(replyTo('gemini', { lines: [], exit })).toMatchObject({
    kind: 'unusable',
    detail: expect.stringContaining('GEMINI_API_KEY'),
  });
});

test('opencode: exit 1 after an overflow is an answer only if the work went on after the summary', () => {
  const { lines, exit } = recorded('opencode', 'recovered');
  expect(exit.code).toBe(1);
  expect(replyTo('opencode', { lines, exit })).toMatchObject({ kind: 'answer', text: 'Done.' });
  const summaryEnd = lines.findIndex((line) => line.includes('"synthetic":true'));
  expect(replyTo('opencode', { lines: lines.slice(0, summaryEnd), exit }).kind).toBe('overflow');
});

test('opencode: passes on retry-after', () => {
  expect(replyTo('opencode', recorded('opencode', '429')).retryAfterMs).toBe(1000);
});

test('a strict schema requires every property at every depth, even one named like a keyword', () => {
  const item = { type: 'object', properties: { default: { type: 'number', default: 1 } } };
  const strictItem = {
    type: 'object',
    properties: { default: { type: 'number' } },
    required: ['default'],
    additionalProperties: false,
  };
  expect(strictSchema({ $schema: 'draft', properties: { list: { items: { anyOf: [item] } } } })).toEqual({
    properties: { list: { items: { anyOf: [strictItem] } } },
    required: ['list'],
    additionalProperties: false,
  });
});

describe('a custom agent', () => {
  const lines = ['Done.', '{"usage": {"inputTokens": 7, "outputTokens": 3, "costUsd": 0.5}}'];
  const usage = { tokens: 10, costUsd: 0.5 };

  test('answers with its stdout', () => {
    const text = lines.join('\n');
    expect(replyTo('custom', { lines, exit: exited(0) })).toEqual({ kind: 'answer', text, conversation: null, usage });
  });

  test('asks to be tried later with exit 75, and is still charged', () => {
    expect(replyTo('custom', { lines, exit: exited(75) })).toMatchObject({ kind: 'rate-limit', usage });
  });

  test('may report part of its usage, and cannot report less than nothing', () => {
    const partial = ['{"usage": {"outputTokens": 3, "costUsd": -1}}'];
    expect(replyTo('custom', { lines: partial, exit: exited(0) }).usage).toEqual({ tokens: 3, costUsd: null });
  });

  test('has only the end of a flood kept', () => {
    const reply = replyTo('custom', { lines: [...Array(5000).fill('x'.repeat(1000)), ...lines], exit: exited(0) });
    expect(reply.text.length).toBeLessThanOrEqual(2 ** 20);
    expect(reply.usage).toEqual(usage);
  });
});
