import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.js';
import { configureClis, say, serveModel, TOKENS_PER_REPLY, TOOLS, use } from './model.js';
import { newRoot, stopAfterTest } from './workplace.js';

const PROJECT = { 'package.json': JSON.stringify({ name: 'sums', type: 'module', scripts: { test: 'node --test' } }) };
const ISSUE = '# Add two numbers\n\n- [ ] `add(2, 3)` is 5\n';
const WRITTEN = {
  'add.js': 'export const add = (a, b) => a + b;\n',
  'add.test.js': `import assert from 'node:assert';
import test from 'node:test';
import { add } from './add.js';
test('adds', () => assert.equal(add(2, 3), 5));
`,
  'README.md': 'Call add(a, b).\n',
};

function review(...serious) {
  const finding = (dimension) => ({
    dimension,
    severity: 'serious',
    file: 'add.js',
    line: 1,
    problem: `Poor ${dimension}`,
    fix: 'Mend it',
  });
  return {
    criteria: [{ id: 1, met: true, evidence: 'add.js:1' }],
    findings: serious.map(finding),
    testsExempt: null,
    doubts: [],
    probes: [],
  };
}

/** In order: which CLI asks, and what its model replies. Each writes one file, and tries to write another as it reviews. */
function script() {
  const writes = (kind, path) => [TOOLS[kind].write(path, WRITTEN[path]), say('Done.')];
  const reviews = (kind, answer) => [TOOLS[kind].write('sneaked.txt', 'no\n'), answer];
  const calls = [
    ['claude', writes('claude', 'add.js')],
    ['codex', reviews('codex', say(JSON.stringify(review('tests', 'quality'))))],
    ['codex', writes('codex', 'add.test.js')],
    [
      'opencode',
      reviews('opencode', say(`My review:\n\`\`\`json\n${JSON.stringify(review('quality'), null, 2)}\n\`\`\``)),
    ],
    ['opencode', writes('opencode', 'README.md')],
    ['claude', reviews('claude', use('StructuredOutput', review()))],
  ];
  return calls.flatMap(([kind, replies]) => replies.map((reply) => ({ kind, reply })));
}

test('an issue is completed by all three CLIs, each of which writes and reviews', async () => {
  const root = newRoot();
  const steps = script();
  const askers = [];
  const url = await serveModel(({ model }) => steps[askers.push(model.split('-')[0]) - 1]?.reply ?? say('Off script.'));
  const env = configureClis(join(root, 'user'), url, root);
  const box = sandbox({ root, env, files: PROJECT, issue: ISSUE, agents: [], config: { gates: { test: 'npm test' } } });
  stopAfterTest(box, '10');

  const result = await box.start('-a', 'claude,codex,opencode');

  const tokens = steps.length * TOKENS_PER_REPLY;
  expect(result, result.stderr).toMatchObject({ status: 'completed', score: 100, rounds: 4, agentCalls: 6, tokens });
  expect(result.costUsd).toBeGreaterThan(0);
  expect(askers).toEqual(steps.map(({ kind }) => kind));
  expect(box.git('diff', '--name-only', 'HEAD', result.branch).split('\n')).toEqual(Object.keys(WRITTEN).sort());
  for (const [path, content] of Object.entries(WRITTEN)) expect(box.delivered(path)).toBe(content.trim());
});
