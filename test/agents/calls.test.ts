import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DEFAULT_AGENTS } from '../../src/adapters/agents/registry.js';
import { BIN, say, TOKENS_PER_REPLY, TOOLS, use } from './model.js';
import { workplace } from './workplace.js';

const schema = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  properties: { met: { type: 'boolean' }, note: { type: 'string' } },
  required: ['met'],
};
const heard = (requests) => JSON.stringify(requests.at(-1).messages);

describe.each(DEFAULT_AGENTS)('%s', (kind) => {
  const { read, write } = TOOLS[kind];

  test('an edit reads an attachment and writes, with the chosen model', async () => {
    const place = await workplace(kind);
    const script = [
      read(join(place.attachmentsDir, 'change.diff')),
      write(join(place.dir, 'new.txt'), 'new\n'),
      say('Done.'),
    ];
    const model = kind === 'opencode' ? 'mock/chosen' : 'chosen';
    const { reply, requests } = await place.call(script, { model, recordAs: 'edit' });
    expect(reply).toMatchObject({ kind: 'answer', text: 'Done.', usage: { tokens: 3 * TOKENS_PER_REPLY } });
    expect(place.changed()).toEqual(['new.txt']);
    expect(readFileSync(join(place.dir, 'new.txt'), 'utf8')).toBe('new\n');
    expect(requests[0].model).toBe('chosen');
    expect(heard(requests)).toContain('Do the task.');
    expect(heard(requests)).toContain('the attached words');
  });

  test('a review reads an attachment and answers in JSON; resumed, it writes and counts only its own usage', async () => {
    const place = await workplace(kind);
    const answer = kind === 'claude' ? use('StructuredOutput', { met: false }) : say('{"met":false}');
    const script = [read(join(place.attachmentsDir, 'change.diff')), answer];
    const review = await place.call(script, { access: 'read', schema, recordAs: 'review' });
    expect(review.reply).toMatchObject({
      kind: 'answer',
      text: '{"met":false}',
      usage: { tokens: 2 * TOKENS_PER_REPLY },
    });
    expect(heard(review.requests)).toContain('the attached words');

    const fixing = [write(join(place.dir, 'fix.txt'), 'fixed\n'), say('Fixed.')];
    const fix = await place.call(fixing, { resume: review.reply.conversation, recordAs: 'resumed' });
    expect(fix.reply).toMatchObject({ kind: 'answer', text: 'Fixed.', usage: { tokens: 2 * TOKENS_PER_REPLY } });
    expect(heard(fix.requests)).toContain('the attached words');
    expect(place.changed()).toEqual(['fix.txt']);
    if (kind === 'codex') expect(fix.reply.usage.costUsd).toBeNull();
    else expect(fix.reply.usage.costUsd / review.reply.usage.costUsd).toBeCloseTo(1);
  });
});

test('codex: a review is handed its images, and still reads its prompt', async () => {
  const place = await workplace('codex');
  const images = ['page.png', 'design.png'].map((name) => join(place.attachmentsDir, name));
  const pixel = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
  for (const path of images) writeFileSync(path, Buffer.from(pixel, 'base64'));
  const { reply, requests } = await place.call([say('Seen.')], { access: 'read', images });
  expect(reply).toMatchObject({ kind: 'answer', text: 'Seen.' });
  expect(heard(requests)).toContain('Do the task.');
  expect(heard(requests)).toContain('[Image #2]');
});

test('claude: no command is left running in the background when it reports success', async () => {
  const place = await workplace('claude');
  const { requests } = await place.call([say('Done.')]);
  const bash = requests[0].tools.find((tool) => tool.function.name === 'Bash');
  expect(Object.keys(bash.function.parameters.properties)).toContain('command');
  expect(Object.keys(bash.function.parameters.properties)).not.toContain('run_in_background');
});

test.each(['edit', 'read'])(
  'codex: in a container that allows no namespace, it runs commands to %s',
  async (access) => {
    const place = await workplace('codex');
    // As Docker's seccomp profile does, this leaves Codex no way to start its own sandbox.
    const container = 'bwrap --dev-bind / / --unshare-user --disable-userns --cap-drop ALL'.split(' ');
    const call = { access, command: [...container, join(BIN, 'codex')] };
    const script = [TOOLS.codex.read('README.md'), say('Done.')];
    expect(heard((await place.call(script, call)).requests)).not.toContain('original\\n');
    const env = { ...place.env, AUTORESEARCH_IN_CONTAINER: '1' };
    expect(heard((await place.call(script, { ...call, env })).requests)).toContain('original\\n');
  },
);

test('claude: a model that ignores the schema still gives its text', async () => {
  const place = await workplace('claude');
  const { reply } = await place.call([say('Here: {"met":true}')], { access: 'read', schema });
  expect(reply).toMatchObject({ kind: 'answer', text: 'Here: {"met":true}' });
});

test('claude: a call ends once it has spent the budget, and a resumed call may spend what is left', async () => {
  const place = await workplace('claude');
  const look = use('Bash', { command: 'true' });
  const first = await place.call([...Array(29).fill(look), say('Done.')]);
  const budgetUsd = first.reply.usage.costUsd * 0.7;
  const { reply } = await place.call([look], { budgetUsd, resume: first.reply.conversation });
  expect(reply).toMatchObject({ kind: 'spent', detail: expect.stringMatching(/budget/i) });
  expect(reply.usage.costUsd / budgetUsd).toBeCloseTo(1, 0.8);
});

test.each([
  ['JSON', '{ "model": "mock/chosen" }'],
  ['JSON with comments', '{ /* mine */ "model": "mock/chosen" }'],
])("opencode: a review keeps the user's inline config in %s", async (_, OPENCODE_CONFIG_CONTENT) => {
  const place = await workplace('opencode');
  const env = { ...place.env, OPENCODE_CONFIG_CONTENT };
  const { requests } = await place.call([TOOLS.opencode.write('new.txt', 'new'), say('Done.')], {
    access: 'read',
    env,
  });
  expect(requests[0].model).toBe('chosen');
  expect(place.changed()).toEqual([]);
});
