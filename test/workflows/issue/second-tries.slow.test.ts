import { test as base, expect } from 'vitest';
import { ISSUE_FILE } from '../../support/sandbox.js';
import { PROJECT, SCORES, SOLUTION } from '../../support/scenario.js';
import { given } from './given.js';

const test = base.concurrent;

test.for([
  ['fails', 1, 'the base'],
  ['fails', 2, 'the head'],
  ['fails', 3, 'the old exam'],
  ['skips', 2, 'the head'],
])('a test that %s only in run %i, on %s, costs no call and raises no doubt', async ([how, nth]) => {
  const flaky = `const fs = require('node:fs');
require('node:test')('now and then', (t) => {
  fs.appendFileSync(process.env.RUNS, 'x');
  if (fs.readFileSync(process.env.RUNS, 'utf8').length === ${nth}) ${how === 'skips' ? 't.skip()' : "throw new Error('unlucky')"};
});`;
  const write = { ...SOLUTION, 'test/add.test.js': `${PROJECT['test/add.test.js']}// edited\n` };
  const box = given(write, SCORES[100], { files: { ...PROJECT, 'test/flaky.test.js': flaky } });
  const result = await box.json(['start', '10'], { RUNS: `${box.folder}/runs` });
  expect(result).toMatchObject({
    status: 'completed',
    agentCalls: 2,
    doubts: [],
    proof: [{ test: expect.stringContaining('sub works') }],
  });
  expect(box.read(ISSUE_FILE)).toMatch(/flaky.*now and then/);
});

test('a test that passes only on what its first try left behind is red', async () => {
  const write = {
    ...SOLUTION,
    'test/once.test.js':
      "const fs = require('node:fs'); if (!fs.existsSync('left')) { fs.writeFileSync('left', ''); throw 1; }",
  };
  expect(await given(write, SCORES[100]).start('1')).toMatchObject({ status: 'blocked', score: null });
});

test('collecting results never turns a gate red', async () => {
  const box = given(SOLUTION, SCORES[100], { config: { gates: { test: 'test -z "$NODE_OPTIONS" && node --test' } } });
  expect(await box.start()).toMatchObject({
    status: 'completed',
    agentCalls: 2,
    doubts: [],
    proof: [{ test: 'the test gate' }],
  });
});
