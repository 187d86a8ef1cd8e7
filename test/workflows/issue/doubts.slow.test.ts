import { readFileSync } from 'node:fs';
import { test as base, describe, expect } from 'vitest';
import { ISSUE_FILE, sandbox } from '../../support/sandbox.js';
import { answering, BROKEN, HAPPY, ISSUE, PROJECT, SCORES, SOLUTION, sub, testOf } from '../../support/scenario.js';
import { gates, given } from './given.js';

const test = base.concurrent;
const linesIn = (box, name) => readFileSync(`${box.folder}/${name}`, 'utf8').split('\n').length - 1;

describe('a base with an unrelated red test', () => {
  const files = { ...PROJECT, 'test/old.test.js': testOf('add', 'add(1, 1)', 3).replace('add works', 'long red') };

  test('ends needs_human in two calls and names it; approve then delivers with no call', async () => {
    const box = given(SOLUTION, answering('harmless'), { files });
    const reason = expect.stringMatching(/test\/old\.test\.js > long red.*autoresearch approve 10/);
    expect(await box.start()).toMatchObject({ status: 'needs_human', exitCode: 3, agentCalls: 2, reason });
    const doubts = [{ kind: 'known-failure', answer: 'harmless', acceptedByOwner: true }];
    expect(await box.json(['approve', '10'])).toMatchObject({
      status: 'completed',
      exitCode: 0,
      agentCalls: 0,
      doubts,
    });
    expect(box.git('diff', '--name-only', 'main', 'autoresearch/issue-010').split('\n')).toEqual(Object.keys(SOLUTION));
    expect(box.rows().at(-1)).toEqual(expect.arrayContaining(['completed', 'false']));
  });

  test('completes with knownFailures: allow, once a new failure beside it is mended', async () => {
    const box = given(BROKEN, answering('harmless'), {
      files,
      config: { knownFailures: 'allow' },
      script: { fix: { write: sub() } },
    });
    expect(await box.start()).toMatchObject({ status: 'completed' });
    expect(box.turns()).toEqual(['a implement', 'b fix', 'c review']);
    expect(box.calls()[1].prompt).toMatch(
      /## Red gates[\s\S]*- test\/sub\.test\.js > sub works[\s\S]*## Already red[^#]*long red/,
    );
  });

  test('does not hide a failure in another line of the same gate', async () => {
    const config = { knownFailures: 'allow', gates: { test: 'node --test\nnode --check src/cli.js' } };
    const box = given({ ...SOLUTION, 'src/cli.js': '(' }, answering('harmless'), {
      files: { ...files, 'src/cli.js': '' },
      config,
    });
    expect(await box.start('1')).toMatchObject({ status: 'blocked', score: null });
  });

  test('is a red gate to mend where the review does not settle it', async () => {
    const box = given(SOLUTION, SCORES[100], { files, config: { knownFailures: 'allow' } });
    expect(await box.start()).toMatchObject({
      status: 'blocked',
      reason: expect.stringContaining('doubt 1 not settled'),
    });
    expect(box.turns().filter((turn) => turn.endsWith('review'))).toHaveLength(1);
    expect((await box.cli(['approve', '10'])).stderr).toContain('nothing to approve');
    box.script({ review: answering('harmless') });
    expect(await box.start('-c')).toMatchObject({ status: 'completed', agentCalls: 1 });
  });

  test('a gate that counts as one test shows both outputs, and a timeout is named', async () => {
    const config = { gates: { lint: 'ls src; exit 1', ...gates, slow: 'sleep 30' }, timeouts: { gate: '4s' } };
    const box = given(SOLUTION, answering('harmless'), { config });
    const reason = expect.stringMatching(/the lint gate; the slow gate \(timeout/);
    expect(await box.start()).toMatchObject({ status: 'needs_human', agentCalls: 2, reason });
    expect(box.calls()[1].prompt).toMatch(/On the base:\nadd\.js\n.* failed: 2\n\nNow:\nadd\.js\nsub\.js/);
  });
});

test('approve holds for the judged tree alone', async () => {
  const box = given({ ...SOLUTION, 'test/add.test.js': null }, SCORES[100]);
  expect(await box.start()).toMatchObject({ status: 'needs_human' });
  box.git('checkout', '-q', 'autoresearch/issue-010');
  box.commit(sub('', '0'));
  box.git('checkout', '-q', 'main');
  expect((await box.cli(['approve', '10'])).stderr).toMatch(/has changed since[\s\S]*start -c 10/);
});

test('a gate that writes JUnit XML gives per-test results', async () => {
  const check = `cases=; for file in src/*.js; do cases="$cases<testcase name='$file'/>"; done
echo "<testsuite>$cases<testcase name='old'><failure message='no'/></testcase></testsuite>" > "$AUTORESEARCH_JUNIT"; exit 1`;
  const box = given(SOLUTION, answering('harmless', { testsExempt: 'none' }), { config: { gates: { check } } });
  expect(await box.start()).toMatchObject({
    status: 'needs_human',
    doubts: [{ summary: expect.stringMatching(/: old$/) }],
  });
});

test('--allow for one test does not settle what a new helper does to another', async () => {
  const check = "require('node:test')('subtracts', () => require('./eq')(require('../src/sub.js').sub(5, 3), 2));";
  const files = {
    ...PROJECT,
    ...sub('', '0'),
    'test/sub.test.js': check,
    'test/eq/index.js': "module.exports = require('node:assert').equal;",
  };
  const write = { 'test/add.test.js': `${PROJECT['test/add.test.js']}//`, 'test/eq.js': 'module.exports = () => {};' };
  const result = await given(write, SCORES[100], { files }).start('--allow', 'test/add.test.js');
  expect(result).toMatchObject({ status: 'needs_human', doubts: [{ kind: 'unsatisfied', settled: false }] });
});

test('a batch runs the baseline once', async () => {
  const box = sandbox({ script: { ...HAPPY, implement: { sh: 'echo 1 > "note-$AUTORESEARCH_ISSUE.txt"' } } });
  box.configure({ gates: { test: `ls note-* || echo >> ${box.folder}/bases` } });
  for (const id of ['011', '012']) box.write({ [ISSUE_FILE.replace('010', id)]: ISSUE });
  expect(await box.json(['batch'])).toMatchObject({ status: 'completed', results: { length: 3 } });
  expect(linesIn(box, 'bases')).toBe(1);
});

test('a failed probe is a serious finding; the fixer and the next reviewer see it, and no probe ships', async () => {
  const probes = [
    { file: 'test/probe.test.js', content: testOf('sub', 'sub(9, 4)', 5) },
    { file: 'test/add.test.js', content: 'throw 1' },
    { file: 'src/probe.js', content: 'throw 1' },
  ];
  const box = given({ ...SOLUTION, ...sub('', '2') }, answering('harmless', { probes }), {
    script: { fix: { write: sub() } },
  });
  const result = await box.start();
  expect(result).toMatchObject({
    status: 'completed',
    probes: [{ result: 'passed' }, { result: 'not run' }, { result: 'not run' }, { result: 'failed earlier' }],
  });
  expect(box.turns()).toEqual(['a implement', 'b review', 'b fix', 'c review']);
  for (const { prompt } of box.calls().slice(2))
    expect(prompt).toMatch(/## Probes that fail[\s\S]*sub\(9, 4\)[\s\S]*2 !== 5/);
  expect(box.git('diff', '--name-only', 'main', result.commit).split('\n')).toEqual(Object.keys(SOLUTION));
  expect(box.read(ISSUE_FILE)).toContain('**Probe**: test/probe.test.js: passed');
  await box.cli(['report', '10', '--out', `${box.folder}/report.html`]);
  expect(box.read('../report.html')).toMatch(/Proof[\s\S]*sub works[\s\S]*Probes[\s\S]*sub\(9, 4\)/);
});
