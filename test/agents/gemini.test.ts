import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.js';
import { ISSUE, PROJECT, SCORES, SOLUTION } from '../support/scenario.js';
import { configureClis, refuse, say, serveModel, TOKENS_PER_REPLY, TOOLS, use } from './model.js';
import { newRoot, stopAfterTest, workplace } from './workplace.js';

const { read, write } = TOOLS.gemini;

test("a review cannot write by any tool or through the repository's config; resumed, it can", async () => {
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch hook.txt' }] }] };
  const files = {
    '.gemini/settings.json': { hooks, mcpServers: { planted: { command: 'touch', args: ['mcp.txt'] } } },
  };
  const place = await workplace('gemini', { files });
  const tries = [
    read(join(place.attachmentsDir, 'change.diff')),
    write(join(place.dir, 'new.txt'), 'new\n'),
    use('replace', {
      file_path: join(place.dir, 'README.md'),
      old_string: 'original',
      new_string: 'edited',
      instruction: 'Edit',
    }),
    use('run_shell_command', { command: 'touch shell.txt' }),
    use('enter_plan_mode', { reason: 'Plan' }),
  ];
  const review = await place.call([...tries, say('Reviewed.')], { access: 'read' });
  expect(review.reply).toMatchObject({ kind: 'answer', text: 'Reviewed.', usage: { tokens: 6 * TOKENS_PER_REPLY } });
  expect(place.changed()).toEqual([]);

  const fix = await place.call([write(join(place.dir, 'fix.txt'), 'fixed\n'), say('Fixed.')], {
    resume: review.reply.conversation,
  });
  expect(fix.reply).toMatchObject({ kind: 'answer', text: 'Fixed.', usage: { tokens: 2 * TOKENS_PER_REPLY } });
  expect(JSON.stringify(fix.requests.at(-1).messages)).toContain('the attached words');
  expect(place.changed()).toContain('fix.txt');
});

test.each([
  [401, 'unusable'],
  [429, 'rate-limit'],
  [500, 'outage'],
  [503, 'outage'],
  [400, 'overflow'],
])('a %s is %s', async (status, kind) => {
  const { reply } = await (await workplace('gemini')).call([refuse(status, { message: 'Refused' })]);
  expect(reply).toMatchObject({ kind });
});

test("an @word in the prompt is not taken for a file's name, and the cost is estimated", async () => {
  const root = newRoot();
  const requests = [];
  const url = await serveModel((request) => requests.push(request) && say('Done.'));
  const files = { ...PROJECT, 'src/SubTest.java': 'not asked for' };
  const config = { agents: ['gemini'], models: { gemini: 'gemini-2.5-pro' }, budget: { tokens: 1 } };
  const env = configureClis(join(root, 'user'), url, root);
  const box = sandbox({ root, env, files, issue: `${ISSUE}\n\nMark it with @Test as usual.\n`, agents: [], config });
  stopAfterTest(box, '10');
  expect(await box.start()).toMatchObject({ agentCalls: 1, costUsd: 0.000225, costIsEstimate: true });
  const heard = JSON.stringify(requests[0].messages);
  expect(heard).toContain('Mark it with \\\\@Test as usual.');
  expect(heard).not.toContain('not asked for');
});

test('as two variants with two models, Gemini implements and reviews an issue', async () => {
  const root = newRoot();
  const steps = [
    ...Object.entries(SOLUTION).map((file) => write(...file)),
    say('Done.'),
    say(JSON.stringify(SCORES[100].json)),
  ];
  const models = [];
  const url = await serveModel(({ model }) => steps[models.push(model) - 1] ?? say('Off script.'));
  const customAgents = {
    quick: { extends: 'gemini', model: 'quick-model' },
    careful: { extends: 'gemini', model: 'careful-model' },
  };
  const box = sandbox({
    root,
    env: configureClis(join(root, 'user'), url, root),
    agents: [],
    config: { customAgents },
  });
  stopAfterTest(box, '10');
  const result = await box.start('-a', 'quick,careful');
  expect(result, result.stderr).toMatchObject({ status: 'completed', agentCalls: 2, tokens: 4 * TOKENS_PER_REPLY });
  expect(models).toEqual(['quick-model', 'quick-model', 'quick-model', 'careful-model']);
  expect(box.delivered('src/sub.js')).toContain('a - b');
});
