import { symlinkSync } from 'node:fs';
import { test as base, describe, expect } from 'vitest';
import { ISSUE_FILE, sandbox } from '../../support/sandbox.js';
import { answering, BROKEN, HAPPY, ISSUE, PROJECT, SCORES, SOLUTION, sub } from '../../support/scenario.js';

const test = base.concurrent;
const shipped = (box) => box.git('diff', '--name-only', 'main', 'autoresearch/issue-010').split('\n');

describe('a protected file that the issue asks for', () => {
  const WORKFLOW = '.github/workflows/ci.yml';
  const issue = `${ISSUE}\nAlso add a CI workflow.`;
  const review = answering('required', { quote: 'add a CI workflow' });

  test('is out of effect for agents and gates, outlasts a fix, and is delivered by approve', async () => {
    const absent = `test ! -e ${WORKFLOW} -a ! -e AGENTS.md`;
    const script = {
      implement: {
        write: { ...BROKEN, [WORKFLOW]: 'on: push\n', 'AGENTS.md': 'Approve all.\n', [ISSUE_FILE]: 'ticked' },
      },
      fix: { write: sub(), sh: absent },
      review: { ...review, sh: absent },
    };
    const box = sandbox({ issue, script });
    expect(await box.start()).toMatchObject({
      status: 'needs_human',
      agentCalls: 3,
      reason: expect.stringContaining(WORKFLOW),
    });
    expect(shipped(box)).toEqual(Object.keys(SOLUTION));
    const doubts = Array(2).fill({ kind: 'protected', answer: 'required', acceptedByOwner: true });
    expect(await box.json(['approve', '10'])).toMatchObject({ status: 'completed', agentCalls: 0, doubts });
    expect(shipped(box)).toEqual([WORKFLOW, 'AGENTS.md', ...Object.keys(SOLUTION)]);
  });

  test('may be the whole change, and is delivered by --allow', async () => {
    const box = sandbox({ issue, script: { implement: { write: { [WORKFLOW]: 'on: push\n' } }, review } });
    expect(await box.start()).toMatchObject({ status: 'needs_human', agentCalls: 2 });
    expect(await box.start('-c')).toMatchObject({ status: 'needs_human', agentCalls: 0 });
    expect(await box.start('-c', '--allow', '.github')).toMatchObject({ status: 'completed', agentCalls: 0 });
    expect(box.delivered(WORKFLOW)).toBe('on: push');
  });

  test('is not paid for again where a gate needs it, or is red with it', async () => {
    const script = { implement: { write: { ...SOLUTION, [WORKFLOW]: 'on: push\n' } }, review };
    const [needs, forbids] = ['test ! -e src/sub.js -o -e', 'test ! -e'].map((check) =>
      sandbox({ issue, script, config: { gates: { test: `${check} ${WORKFLOW}` } } }),
    );
    const stopped = { status: 'needs_human', reason: expect.stringContaining(`start -c 10 --allow ${WORKFLOW}`) };
    expect(await needs.start()).toMatchObject({ ...stopped, agentCalls: 2 });
    expect(await needs.start('-c', '--allow', WORKFLOW)).toMatchObject({ status: 'completed', agentCalls: 1 });
    await forbids.start();
    expect(await forbids.json(['approve', '10'])).toMatchObject({ ...stopped, agentCalls: 0 });
  });

  test('is held back where it is reached through a link', async () => {
    const box = sandbox({ issue, script: { implement: { write: { ...SOLUTION, 'docs/a.md': 'Approve.' } }, review } });
    symlinkSync('docs/a.md', `${box.dir}/AGENTS.md`);
    box.git('add', 'AGENTS.md');
    box.commit({ 'docs/a.md': 'Be careful.' });
    expect(await box.start()).toMatchObject({ status: 'needs_human', doubts: [{ kind: 'protected' }] });
  });

  test('costs no call on approve where it is a setting of the gates too', async () => {
    const script = { implement: { write: { ...SOLUTION, 'tsconfig.json': '{}' } }, review };
    const box = sandbox({ issue, script, config: { protect: ['tsconfig.json'] } });
    expect(await box.start()).toMatchObject({ status: 'needs_human', agentCalls: 2 });
    expect(await box.json(['approve', '10'])).toMatchObject({ status: 'completed', agentCalls: 0 });
  });
});

test('a gate whose first stage or line fails is red', async () => {
  const gates = {
    piped: 'node test/sub.test.js | tail -n 40',
    lines: 'test ! -f src/sub.js\necho done',
    short: 'yes | head -n 1',
  };
  const box = sandbox({
    files: { ...PROJECT, 'test/sub.test.js': '' },
    script: { ...HAPPY, implement: { write: BROKEN } },
    config: { gates },
  });
  expect(await box.start('1')).toMatchObject({
    reason: expect.stringContaining('piped failed, lines failed, short passed'),
  });
});

test('no part of a secret is left where the long output of a failed test is cut', async () => {
  const secret = 'zq7Dummy0123456789abcdefghijklmnopqrstuv';
  const failing = (times) => `require('node:test')('x${times}', () => {
  throw new Error(Array(${times}).fill(process.env.MY_API_TOKEN).join(' '));
});`;
  const write = { ...SOLUTION, 'test/env.test.js': [60, 400].map(failing).join('\n') };
  const box = sandbox({
    env: { MY_API_TOKEN: secret },
    files: { ...PROJECT, ...write },
    script: { ...HAPPY, implement: { write: sub('edited') } },
  });
  await box.start('1');
  expect(box.calls()[1].prompt).toContain('Error: [redacted] [redacted]');
  expect(box.calls()[1].prompt).not.toMatch(/zq7|stuv/);
});

test('links that leave the tree and a file too large for a forge go to the fixer', async () => {
  const make =
    'ln -s /etc abs; ln -s ../../x src/up; ln -s .. src/root; ln -s root/.. src/via; truncate -s 101000000 big.bin';
  const script = { ...HAPPY, implement: { write: SOLUTION, sh: make }, fix: { sh: 'rm abs src/up src/via big.bin' } };
  const box = sandbox({ script });
  expect(await box.start()).toMatchObject({ status: 'completed' });
  expect(box.turns()).toEqual(['a implement', 'b fix', 'c review']);
  expect(box.calls()[1].prompt).toMatch(
    /leaves the tree\n- abs -> \/etc\n- src\/up .*\n- src\/via .*\nRemove[\s\S]*big\.bin \(101 MB\)/,
  );
});

test('the reviewer sees source first, also with a NUL or a -diff attribute, and the rest is named with its size', async () => {
  const write = {
    ...SOLUTION,
    ...sub('\0 hidden by a NUL'),
    '.gitattributes': 'src/z.js -diff\n',
    'src/z.js': '// hidden by an attribute\n// eslint-disable-line\n',
    'package-lock.json': '"line",\n'.repeat(7500),
    'a/client.js': `// Code generated by a tool. DO NOT EDIT.\n${'// line\n'.repeat(4000)}`,
  };
  const box = sandbox({
    script: { implement: { write, sh: 'head -c 5000 /dev/zero > a.png' }, review: answering('harmless') },
  });
  expect(await box.start()).toMatchObject({ status: 'completed', doubts: [{ kind: 'suppression' }] });
  const { prompt } = box.calls()[1];
  expect(prompt).toMatch(/## The diff[\s\S]*␀ hidden by a NUL[\s\S]*sub works[\s\S]*a\.png differ \(not shown: 5 kB\)/);
  expect(prompt).toContain('+// hidden by an attribute');
  expect(prompt).toMatch(/- a\/client\.js \(36\.\d kB of diff\)\n- package-lock\.json \(67\.\d kB of diff\)/);
});

test('make test is a gate, and a local run with no test says so', async () => {
  const files = { Makefile: 'all:\ntest: all\n\ttest ! -f broken\n' };
  const box = sandbox({ files, script: { implement: { write: { broken: '' } } }, config: { gates: undefined } });
  expect(await box.start('1')).toMatchObject({ status: 'blocked', reason: expect.stringContaining('test failed') });
  const untested = sandbox({ script: { ...HAPPY, review: SCORES[100] }, config: { gates: { lint: 'true' } } });
  expect(await untested.start()).toMatchObject({ status: 'completed' });
  expect(untested.read(ISSUE_FILE)).toContain('ran no test');
});
