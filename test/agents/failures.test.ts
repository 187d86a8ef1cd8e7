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

describe.each(DEFAULT_AGENTS)('%s', (kind) => {
  async function replyTo(script, options) {
    return (await (await workplace(kind)).call(script, options)).reply;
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

  test('a 500 is a fault, and the work before it is counted where the CLI reports it', async () => {
    // Without the header OpenCode backs off for a minute.
    const place = await workplace(kind, { headers: { 'retry-after-ms': '10' } });
    const script = [
      TOOLS[kind].read(join(place.dir, 'README.md')),
      refuse(500, { type: 'api_error', message: 'Broken' }),
    ];
    const { reply } = await place.call(script, { recordAs: '500' });
    expect(reply).toMatchObject({ kind: 'fault', usage: { tokens: kind === 'codex' ? null : TOKENS_PER_REPLY } });
  });

  test('a prompt that is too long is an overflow', async () => {
    expect(await replyTo([tooLong], { recordAs: 'overflow' })).toMatchObject({ kind: 'overflow' });
  });
});

test.each(['claude', 'opencode'])('%s: an overflow that it recovers from ends in an answer', async (kind) => {
  const place = await workplace(kind);
  const script = [TOOLS[kind].read(join(place.dir, 'README.md')), tooLong, say('A summary.'), say('Done.')];
  const { reply, requests } = await place.call(script, { recordAs: 'recovered' });
  const tokens = (requests.length - 1) * TOKENS_PER_REPLY;
  expect(reply).toMatchObject({ kind: 'answer', text: 'Done.', usage: { tokens } });
});
