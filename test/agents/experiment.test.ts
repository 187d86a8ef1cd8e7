import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BEST, knobs, lab } from '../workflows/experiment/lab.js';
import { configureClis, say, serveModel, TOKENS_PER_REPLY, TOOLS, use } from './model.js';
import { newRoot, stopAfterTest } from './workplace.js';

const GENUINE = { reason: 'It does less.', genuine: true };

test('each CLI makes an experiment that is measured and kept, and audits one', async () => {
  const root = newRoot();
  const kinds = ['claude', 'codex', 'opencode'];
  const replies = kinds.flatMap((kind, index) => [
    ...(kind === 'codex' ? [] : [TOOLS[kind].read('src/knobs')]),
    TOOLS[kind].write('src/knobs', knobs(90 - index * 10)['src/knobs']),
    say(`I changed it.\n\`\`\`json\n{"hypothesis": "the idea of ${kind}"}\n\`\`\``),
    // The next one audits it.
    kind === 'opencode' ? use('StructuredOutput', GENUINE) : say(JSON.stringify(GENUINE)),
  ]);
  const tokens = replies.length * TOKENS_PER_REPLY;
  const url = await serveModel(() => replies.shift() ?? say('Off script.'));
  const env = configureClis(join(root, 'user'), url, root);
  const box = lab({ root, env, agents: [], keys: { 'Max iterations': 3 } });
  stopAfterTest(box, 'optimize-tune');

  const result = await box.optimize('-a', kinds.join(','));

  expect(result, result.stderr).toMatchObject({ status: 'completed', kept: 3, metric: { best: 70 }, tokens });
  expect(
    box
      .results()
      .slice(1)
      .map(({ notes }) => notes.split(/; | \[/)[1]),
  ).toEqual(kinds.map(() => 'audited'));
  expect(box.subjects(BEST)).toEqual(kinds.map((kind) => `experiment: the idea of ${kind}`));
});
