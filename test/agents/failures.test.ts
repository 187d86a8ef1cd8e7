import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DEFAULT_AGENTS } from '../../src/adapters/agents/registry.js';
import { refuse, say, TOKENS_PER_REPLY, TOOLS } from './model.js';
import { workplace } from './workplace.js';

const limited = (seconds) => refuse(429, { type: 'rate_limit_error', message: 'Rate limit reached' }, seconds);
const tooLong = refuse(400, {
  type: 'invalid_request_error',
  code: 'context_length_exceeded',
  message: 'prompt is too long: 250000 tokens > 200000 maximum',
});
/** What each CLI prints as it begins to wait, and the longest wait that it accepts. */
const WAITS = {
  claude: { stopWhen: /api_retry/, seconds: 50 },
  codex: { stopWhen: /Reconnecting/, seconds: 3600 },
  opencode: { stopWhen: /stream error.*\n/, seconds: 3600 },
};

const IMPATIENT = { CLAUDE_CODE_RETRY_WATCHDOG_MAX_WAIT_MS: '2000' };

describe.each(DEFAULT_AGENTS)('%s', (kind) => {
  async function replyTo(script, options) {
    const place = await workplace(kind);
    return (await place.call(script, { env: { ...place.env, ...IMPATIENT }, ...options })).reply;
  }

  test('a 401 makes it unusable', async () => {
    const reply = await replyTo([refuse(401, { type: 'authentication_error', message: 'Bad key' })], {
      recordAs: '401',
    });
    expect(reply).toMatchObject({ kind: 'unusable', detail: expect.stringContaining('Bad key') });
  });

  test('having no key makes it unusable', async () => {
    const place = await workplace(kind);
    const { ANTHROPIC_API_KEY, MOCK_API_KEY, ...env } = place.env;
    const model = kind === 'opencode' ? 'anthropic/claude-sonnet-4-5' : null;
    const { reply } = await place.call([say('Unreached.')], { env, model, recordAs: 'no-key' });
    expect(reply).toMatchObject({ kind: 'unusable' });
  });

  test('a 429 is a rate limit', async () => {
    const retryAfterMs = { claude: expect.any(Number), codex: null, opencode: 1000 }[kind];
    expect(await replyTo([limited(1)], { recordAs: '429' })).toMatchObject({ kind: 'rate-limit', retryAfterMs });
  });

  test('being stopped while it waits out a 429 is a rate limit', async () => {
    const { stopWhen, seconds } = WAITS[kind];
    expect(await replyTo([limited(seconds)], { stopWhen, recordAs: 'waiting' })).toMatchObject({ kind: 'rate-limit' });
  });

  test('a 500 is an outage, and the work before it is counted where the CLI reports it', async () => {
    // Without the header OpenCode backs off for a minute.
    const place = await workplace(kind, { headers: { 'retry-after-ms': '10' } });
    const script = [
      TOOLS[kind].read(join(place.dir, 'README.md')),
      refuse(500, { type: 'api_error', message: 'Broken' }),
    ];
    const { reply } = await place.call(script, { recordAs: '500' });
    expect(reply).toMatchObject({ kind: 'outage', usage: { tokens: kind === 'codex' ? null : TOKENS_PER_REPLY } });
  });

  test('a prompt that is too long is an overflow', async () => {
    expect(await replyTo([tooLong], { recordAs: 'overflow' })).toMatchObject({ kind: 'overflow' });
  });
});

test.each([...DEFAULT_AGENTS, 'gemini'])('%s: a provider that cannot be reached is an outage', async (kind) => {
  const place = await workplace(kind);
  // Nothing listens there: the namespace is the tests' own, and its servers take higher ports.
  const astray = (text) => text.replaceAll(place.env.ANTHROPIC_BASE_URL, 'http://127.0.0.1:19999');
  for (const name of ['.codex/config.toml', '.config/opencode/opencode.json']) {
    writeFileSync(join(place.env.HOME, name), astray(readFileSync(join(place.env.HOME, name), 'utf8')));
  }
  const env = JSON.parse(astray(JSON.stringify(place.env)));
  const { reply } = await place.call([say('Unreached.')], { env, stopWhen: /stream error.*\n|waiting for network/ });
  expect(reply.kind).toBe('outage');
});

test('claude: seconds of 529s do not end a call', async () => {
  const overloaded = refuse(529, { type: 'overloaded_error', message: 'Overloaded' });
  const { reply } = await (await workplace('claude')).call([...Array(4).fill(overloaded), say('Done.')]);
  expect(reply).toMatchObject({ kind: 'answer', text: 'Done.' });
});

test("claude: a subscription's limit is left to the workflow to wait out", async () => {
  const limit = {
    status: 'rejected',
    reset: String(Math.round(Date.now() / 1000) + 7200),
    'representative-claim': 'five_hour',
  };
  const headers = Object.fromEntries(
    Object.entries(limit).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]),
  );
  const place = await workplace('claude', { headers });
  const { ANTHROPIC_API_KEY, ...env } = place.env;
  const { reply, exit } = await place.call([limited(7200)], {
    env: { ...env, CLAUDE_CODE_OAUTH_TOKEN: 'dummy' },
    stopWhen: /api_retry/,
  });
  expect([reply.kind, exit.stopped]).toEqual(['rate-limit', null]);
  expect(reply.retryAfterMs).toBeGreaterThan(3_600_000);
});

test.each([
  ['a usage limit', 429, { type: 'usage_limit_reached', message: 'Used up' }, 'rate-limit'],
  ['a plan without Codex', 429, { type: 'usage_not_included', message: 'Upgrade' }, 'unusable'],
  ['a model at capacity', 503, { code: 'server_is_overloaded', message: 'Busy' }, 'outage'],
])('codex: %s', async (_, status, error, kind) => {
  const { reply } = await (await workplace('codex')).call([refuse(status, error)]);
  expect(reply.kind).toBe(kind);
});

test.each(['claude', 'opencode'])('%s: an overflow that it recovers from ends in an answer', async (kind) => {
  const place = await workplace(kind);
  const script = [TOOLS[kind].read(join(place.dir, 'README.md')), tooLong, say('A summary.'), say('Done.')];
  const { reply, requests } = await place.call(script, { recordAs: 'recovered' });
  const tokens = (requests.length - 1) * TOKENS_PER_REPLY;
  expect(reply).toMatchObject({ kind: 'answer', text: 'Done.', usage: { tokens } });
});
