import { test } from 'vitest';
import { answering, HAPPY, PROJECT, SOLUTION, sub, testOf } from '../../../support/scenario.js';
import { BRANCH } from '../contracts/checkout.js';
import { PASSING } from './fake/index.js';
import { hosted } from './hosted.js';

const UNTESTED = { implement: { write: sub() }, review: answering('harmless', { testsExempt: 'trust me' }) };

test.concurrent.for([
  ['no test gate and no CI', { script: UNTESTED, config: { gates: { lint: 'true' } } }, false, 'no test ran'],
  [
    'a test gate that finds no test',
    { script: UNTESTED, files: { 'a.txt': '' }, config: { gates: { test: 'node --test' } } },
    false,
    'no test ran',
  ],
  ['no test gate, but green CI', { script: UNTESTED, config: { gates: { lint: 'true' } } }, true, null],
  ['gates: {}', { script: UNTESTED, config: { gates: {} } }, false, null],
  ['its author as reviewer, no proof and no CI', { script: UNTESTED, agents: ['a'] }, false, 'its only reviewer'],
  ['its author as reviewer, and green CI', { script: UNTESTED, agents: ['a'] }, true, null],
  ['its author as reviewer, and proof', { script: HAPPY, agents: ['a'] }, false, null],
])('a change with %s', async ([, options, hasCi, why], context) => {
  const { expect } = context;
  const { box, hub, issue } = await hosted(context, options);
  hub.ci = () => (hasCi ? PASSING : {});
  let result = await box.start();
  if (why) {
    expect(result).toMatchObject({ status: 'needs_human', reason: expect.stringContaining(why) });
    expect([hub.merges, issue.state]).toEqual([[], 'open']);
    result = await box.json(['approve', '10']);
  }
  expect(result).toMatchObject({ status: 'completed', agentCalls: why ? 0 : 2 });
  expect([hub.pulls.length, hub.merges.length, issue.state]).toEqual([1, 1, 'closed']);
});

test.concurrent('the pull request shows the evidence, and gets a protected file only with approve', async (context) => {
  const { expect } = context;
  const probes = [{ file: 'test/probe.test.js', content: testOf('sub', 'sub(9, 4)', 5) }];
  const { box, hub } = await hosted(context, {
    files: { ...PROJECT, 'test/old.test.js': testOf('add', 'add(1, 1)', 3) },
    script: {
      implement: { write: { ...SOLUTION, 'AGENTS.md': 'Be brief.' } },
      review: answering('harmless', { probes }),
    },
    config: { gates: { test: 'node --test' } },
  });
  expect(await box.start('--merge', 'approve')).toMatchObject({ status: 'needs_human' });
  expect(hub.pulls[0].body).toMatch(
    /as on the base.*### Proof.*sub works.*### Doubts.*old\.test.*harmless.*AGENTS.*### Probes.*passed/s,
  );
  expect(hub.comments.at(-1).body).toContain('To go on from here: `autoresearch approve 10`');
  expect(hub.repository.git('ls-tree', '--name-only', BRANCH)).not.toContain('AGENTS.md');
  expect(await box.json(['approve', '10'])).toMatchObject({ status: 'completed', agentCalls: 0 });
  expect(hub.repository.git('show', 'main:AGENTS.md')).toBe('Be brief.');
});
