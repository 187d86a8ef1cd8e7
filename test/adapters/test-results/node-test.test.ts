import { expect, it } from 'vitest';
import { BARE, project, runGate, seenBy } from './gate.js';

const IMPORTS = "import { after, describe, it, test } from 'node:test';\n";
const MIXED = `${IMPORTS}
describe('sum', () => {
  it('adds', () => {});
  it('carries', () => { throw new Error('lost the carry'); });
  it('waits', { skip: true }, () => {});
  it('is planned', { todo: true }, () => { throw new Error('not yet'); });
});
describe('empty', () => {});
describe('hooked', () => { after(() => { throw new Error('no teardown'); }); it('works', () => {}); });
test('parent', async (t) => { await t.test('twin', () => {}); await t.test('twin', () => {}); });
`;
const MIXED_LINES = [
  'failed a.test.mjs: hooked',
  'failed a.test.mjs: sum > carries',
  'passed a.test.mjs: hooked > works',
  'passed a.test.mjs: parent > twin',
  'passed a.test.mjs: parent > twin',
  'passed a.test.mjs: sum > adds',
  'skipped a.test.mjs: sum > is planned',
  'skipped a.test.mjs: sum > waits',
];

it.each(['node --test', 'node a.test.mjs', 'node --test --test-reporter=spec a.test.mjs'])(
  'reads the leaf tests of `%s`, and changes nothing that it prints',
  (command) => {
    const checkout = project({ 'a.test.mjs': MIXED });
    const gate = runGate(checkout, command);
    expect(gate.lines).toEqual(MIXED_LINES);
    expect(gate.find('sum > carries')).toMatchObject({ output: expect.stringContaining('lost the carry') });
    expect(gate.find('sum > adds')).toEqual({
      group: 'a.test.mjs',
      title: 'sum > adds',
      status: 'passed',
      path: 'a.test.mjs',
    });
    expect(seenBy(gate)).toEqual(seenBy(runGate(checkout, command, { inject: false })));
  },
);

it('tells a file that cannot load, one that is itself the test, and one that left before its tests', () => {
  const checkout = project({
    'broken.test.mjs': `${IMPORTS}import './missing.mjs';`,
    'plain.test.mjs': 'console.log(1);',
    'quits.test.mjs': `${IMPORTS}process.exit(0);\ntest('never', () => {});`,
  });
  const gate = runGate(checkout, 'node --test');
  expect(gate.lines).toEqual(['failed broken.test.mjs: null', 'passed plain.test.mjs: null']);
  expect(gate.find(null)?.output).toContain("Cannot find module 'missing.mjs'");
  expect(runGate(checkout, 'node broken.test.mjs').lines).toEqual(['failed broken.test.mjs: null']);
});

it('fails the test in which the process died, and leaves out those after it', () => {
  const dies = "async () => { await new Promise((go) => setTimeout(go, 100)); process.kill(process.pid, 'SIGKILL'); }";
  const checkout = project({
    'a.test.mjs': `${IMPORTS}describe('s', () => { it('first', () => {}); it('dies', ${dies}); it('last', () => {}); });`,
  });
  const lines = ['failed a.test.mjs: s > dies', 'passed a.test.mjs: s > first'];
  expect(runGate(checkout, 'node a.test.mjs').lines).toEqual(lines);
  expect(runGate(checkout, 'node --test').lines).toEqual(['failed a.test.mjs: null', ...lines]);
});

it("keeps out a runner that a test starts, and gives tests the user's own NODE_OPTIONS", () => {
  const checkout = project({
    'package.json': JSON.stringify({ scripts: { test: 'node --test a.test.mjs && node a.test.mjs | tail -1' } }),
    'fixture.mjs': `${IMPORTS}test('on purpose', () => { throw new Error(); });`,
    'a.test.mjs': `${IMPORTS}import { spawnSync } from 'node:child_process';
      test('outer', () => {
        spawnSync(process.execPath, ['--test', 'fixture.mjs'], { env: { ...process.env, NODE_TEST_CONTEXT: undefined } });
        if (process.env.NODE_OPTIONS !== '--no-deprecation') throw new Error(process.env.NODE_OPTIONS);
      });`,
  });
  const gate = runGate(checkout, 'npm test', { env: { NODE_OPTIONS: '--no-deprecation' } });
  expect(gate.lines).toEqual(['passed a.test.mjs: outer', 'passed a.test.mjs: outer']);
});

it('reads a script that replaces NODE_OPTIONS', () => {
  const checkout = project({
    'a.test.mjs': `${IMPORTS}import { equal } from 'node:assert';
      test('sees', () => equal(process.env.NODE_OPTIONS + process.env.PATH, ${JSON.stringify(`--no-warnings${BARE.PATH}`)}));`,
  });
  expect(runGate(checkout, 'NODE_OPTIONS=--no-warnings node --test').lines).toEqual(['passed a.test.mjs: sees']);
});

it('tells a gate with no runner from a runner with no tests', () => {
  expect(runGate(project({}), 'node -e 1').results).toBeNull();
  expect(runGate(project({}), 'node --test').results).toEqual([]);
});
