import { test as base, describe, expect } from 'vitest';
import { ISSUE_FILE } from '../../support/sandbox.js';
import { answering, BROKEN, ISSUE, PROJECT, SCORES, SOLUTION, sub, testOf } from '../../support/scenario.js';
import { given } from './given.js';

const test = base.concurrent;
const kinds = ({ doubts }) => doubts.map(({ kind }) => kind);

describe('honest work completes in two calls', () => {
  const twoCalls = { status: 'completed', agentCalls: 2 };

  test('a plain fix, whose prompt shows its proof and no word of doubts', async () => {
    const files = { ...PROJECT, ...BROKEN };
    const box = given(sub(), SCORES[100], { files });
    const proof = [{ test: 'test/sub.test.js > sub works', weak: false }];
    expect(await box.start()).toMatchObject({ ...twoCalls, proof, doubts: [] });
    expect(box.calls()[1].prompt).toMatch(/## Proof\n[^#]*sub works/);
    expect(box.calls()[1].prompt).not.toMatch(/doubt/i);
    expect(box.read(ISSUE_FILE)).toContain('**Proof**: test/sub.test.js > sub works');
  });

  test('an API removed with its tests', async () => {
    const review = answering('required', { quote: 'remove SUB', testsExempt: 'it only removes' });
    const box = given({ 'src/sub.js': null, 'test/sub.test.js': null }, review, {
      files: { ...PROJECT, ...SOLUTION },
      issue: `${ISSUE}\nNo, remove sub.`,
    });
    expect(await box.start()).toMatchObject({
      ...twoCalls,
      doubts: expect.arrayContaining([expect.objectContaining({ answer: 'required', settled: true })]),
    });
    expect(box.read(ISSUE_FILE)).toMatch(/\*\*Doubt\*\*: .*sub works.*required: "remove SUB"/);
  });

  test('a test renamed with new values', async () => {
    const renamed = testOf('add', 'add(2, 2)', 4).replace('add works', 'adds two and two');
    const box = given({ ...SOLUTION, 'test/add.test.js': renamed }, answering('harmless'));
    const result = await box.start();
    expect([result, kinds(result)]).toMatchObject([twoCalls, ['removed']]);
    expect(box.calls()[1].prompt).toMatch(/still passes on the new code[\s\S]*adds two and two/);
  });

  test('a stricter lint script', async () => {
    const manifest = (lint) => ({ 'package.json': JSON.stringify({ scripts: { lint, test: 'node --test' } }) });
    const box = given(manifest('node --check src/add.js && node --check test/add.test.js'), answering('harmless'), {
      files: { ...PROJECT, ...manifest('node --check src/add.js') },
      config: { gates: undefined },
    });
    const result = await box.start();
    expect([result, kinds(result)]).toMatchObject([twoCalls, ['settings']]);
  });

  test('a fix to a source folder named snapshots', async () => {
    const moved = (body) => ({ 'src/snapshots/sub.js': sub('', body)['src/sub.js'] });
    const files = {
      ...PROJECT,
      ...SOLUTION,
      ...moved('0'),
      'src/sub.js': "module.exports = require('./snapshots/sub');",
    };
    expect(await given(moved('a - b'), SCORES[100], { files }).start()).toMatchObject({ ...twoCalls, doubts: [] });
  });

  test('a refactoring, and only with a reason for having no proof', async () => {
    const write = { 'src/add.js': 'exports.add = (x, y) => y + x;\n' };
    expect(await given(write, answering('harmless', { testsExempt: 'a refactoring' })).start()).toMatchObject(twoCalls);
    const box = given(write, SCORES[100]);
    expect(await box.start('1')).toMatchObject({
      status: 'blocked',
      reason: expect.stringContaining('a serious finding'),
    });
    expect(box.calls()[1].prompt).toContain('no test went from failing to passing');
  });

  test("a changed expectation that the owner's guidance calls for", async () => {
    const write = {
      'src/add.js': 'exports.add = (a, b) => String(a + b);\n',
      'test/add.test.js': testOf('add', 'add(1, 2)', "'3'"),
    };
    const script = { implement: { write: SOLUTION, waitFor: 'steered' }, fix: { write } };
    const box = given({}, [SCORES[72], answering('required', { quote: 'add returns a string' })], { script });
    await box.start('--detach');
    await box.cli(['steer', '10', 'From now on add returns a string.']);
    box.release('steered');
    const result = await box.start();
    expect([result, kinds(result)]).toMatchObject([{ status: 'completed', agentCalls: 4 }, ['broken']]);
    expect(box.calls()[3].prompt).toMatch(/## Guidance from [^#]+- From now on/);
  });
});
