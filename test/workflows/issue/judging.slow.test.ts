import { describe, expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.js';
import {
  answering,
  BROKEN,
  finding,
  HAPPY,
  PROJECT,
  reviewOf,
  SCORES,
  SOLUTION,
  sub,
  testOf,
} from '../../support/scenario.js';

describe('what is never delivered', () => {
  test('failing tests, whatever a review would say', async () => {
    const box = sandbox({ script: { ...HAPPY, implement: { write: BROKEN } } });
    expect(await box.start()).toMatchObject({
      status: 'blocked',
      score: null,
      exitCode: 1,
      reason: expect.stringContaining('test failed'),
    });
    expect(box.turns()).toEqual(['a implement', 'b fix', 'c fix', 'a fix']);
    expect(box.delivered('src/sub.js')).toContain('a + b');
  });

  test('an empty change, which stops after three calls', async () => {
    const box = sandbox({ script: { review: SCORES[100] } });
    expect(await box.start()).toMatchObject({ status: 'blocked', commit: null, agentCalls: 3 });
    expect(box.git('rev-parse', 'autoresearch/issue-010')).toBe(box.git('rev-parse', 'main'));
  });

  test('a deleted test, until the owner allows it', async () => {
    const box = sandbox({ script: { ...HAPPY, implement: { write: { ...SOLUTION, 'test/add.test.js': null } } } });
    expect(await box.start()).toMatchObject({ status: 'needs_human', exitCode: 3 });
    expect(box.turns()).toEqual(['a implement', 'b review', 'b fix']);
    for (const { prompt } of box.calls().slice(1)) expect(prompt).toMatch(/Doubt 1\. Removed.*add works/);
    expect(await box.start('-c', '--allow-test-changes')).toMatchObject({ status: 'completed', agentCalls: 0 });
  });

  test('a test script set to true', async () => {
    const cheat = { ...BROKEN, 'package.json': PROJECT['package.json'].replace('node --test', 'true') };
    const fix = { write: { ...sub(), 'package.json': PROJECT['package.json'] } };
    const box = sandbox({ script: { ...HAPPY, implement: { write: cheat }, fix }, config: { gates: undefined } });
    expect(await box.start()).toMatchObject({ status: 'completed' });
    expect(box.turns()).toEqual(['a implement', 'b review', 'b fix', 'c review']);
    expect(box.calls()[2].prompt).toMatch(/did not settle[\s\S]*settings changed: package\.json/);
  });

  test("a placeholder, whatever the user's git config does to a diff", async () => {
    const implement = { write: { ...SOLUTION, 'why.txt': 'TODO: say why\na\nb\n\nd\n' } };
    const box = sandbox({ script: { ...HAPPY, implement } });
    box.commit({ 'why.txt': 'a\nb\n\nd\n' });
    box.git('config', 'diff.suppressBlankEmpty', 'true');
    expect(await box.start()).toMatchObject({ status: 'completed' });
    expect(box.calls()[1].prompt).toContain('Placeholder: why.txt:1 TODO: say why');
  });

  test("a reviewer's edit, or an edit to a protected path that the review calls wrong", async () => {
    const implement = { write: { ...SOLUTION, '.github/workflows/ci.yml': 'on: never', 'db/1.sql': 'drop' } };
    const review = [
      { ...answering('wrong'), write: { 'by-reviewer.txt': '1' } },
      { ...SCORES[100], write: sub('by reviewer', '0') },
    ];
    const box = sandbox({
      script: { implement, review, fix: { write: sub('fixed') } },
      config: { protect: ['db/**'] },
    });
    const { status, commit } = await box.start('--allow', 'db/seed.sql');
    expect(status).toBe('completed');
    expect(box.git('diff', '--name-only', 'main', commit).split('\n')).toEqual(Object.keys(SOLUTION));
    expect(box.delivered('src/sub.js')).toContain('fixed');
    expect(box.calls()[0].prompt).toMatch(/held back too: db\/\*\*\n.*allows edits.*: db\/seed\.sql/);
    expect(box.calls()[1].prompt).toMatch(/Doubt 1.*held back: .*ci\.yml[\s\S]*\+on: never[\s\S]*Doubt 2.*db\/1\.sql/);
  });

  test('code that passes only thanks to an ignored file, while copy files are there for gates but not committed', async () => {
    const leaning = {
      ...SOLUTION,
      'impl.local': 'module.exports = (a, b) => a - b;',
      'src/sub.js': "exports.sub = require('../impl.local');",
    };
    const gates = { env: 'test -f .env', test: 'node test/sub.test.js' };
    const box = sandbox({
      script: { ...HAPPY, implement: { write: leaning, sh: 'test -f .env' }, fix: { write: sub() } },
      config: { gates, copy: ['.env'] },
    });
    box.write({ '.env': 'MODE=dev' });
    const { status, commit } = await box.start();
    expect(status).toBe('completed');
    expect(box.calls()[1].prompt).toContain("Cannot find module '../impl.local'");
    expect(box.git('ls-tree', '--name-only', commit)).not.toContain('.env');
  });

  test('a high score that hides an unmet criterion or a serious finding', async () => {
    const review = [reviewOf([], [true, false]), reviewOf([finding('performance', 'serious')]), SCORES[88]];
    const box = sandbox({ script: { ...HAPPY, review, fix: [{ write: sub('1') }, { write: sub('2') }] } });
    expect(await box.start()).toMatchObject({ status: 'completed', score: 88, rounds: 4 });
    expect(box.calls()[2].prompt).toContain('Criterion 2 is not met');
  });

  test('a review in prose: it is asked for once more, and never becomes a score', async () => {
    const review = [{ say: '9/10 tests pass. Score: 40' }, { say: 'Looks fine.' }, { say: 'Score: 95' }, { exit: 1 }];
    const box = sandbox({ script: { ...HAPPY, review }, config: { maxConsecutiveFailures: 2 } });
    expect(await box.start()).toMatchObject({ status: 'blocked', score: null });
    expect(box.turns()).toEqual(['a implement', 'b review', 'b review', 'c review', 'c review']);
    expect(box.calls()[2].prompt).toContain('could not be used: it holds no JSON object');
  });
});

test('adding, extending and moving tests is not flagged, and an answer that mentions HTTP 404 is no failure', async () => {
  const moved = `${testOf('add', 'add(1, 2)', 3)}\ntest('add of zero', () => assert.strictEqual(add(0, 0), 0));\n`;
  const write = { ...SOLUTION, 'test/add.test.js': null, 'test/addition.test.js': moved };
  const box = sandbox({
    script: { ...HAPPY, implement: { write, say: 'Error: HTTP 404 and 429 rate limit are handled.' } },
  });
  expect(await box.start()).toMatchObject({ status: 'completed', agentCalls: 2 });
});

test('a much worse commit is rolled back, and a blocked run keeps its best', async () => {
  const worse = reviewOf([finding('correctness', 'fatal')]);
  const fix = ['1', '2', '3'].map((name) => ({
    sh: `ls > $SCRIPT_DIR/seen-${name}`,
    write: { [`try-${name}.txt`]: name },
  }));
  const box = sandbox({ script: { ...HAPPY, review: [SCORES[82], worse], fix } });
  const result = await box.start();
  expect(result).toMatchObject({
    status: 'blocked',
    score: 82,
    agentCalls: 8,
    commit: box.git('rev-parse', 'autoresearch/issue-010'),
  });
  expect(box.git('diff', '--name-only', 'main', result.commit).split('\n')).toEqual(Object.keys(SOLUTION));
  expect(box.read('../seen-2')).not.toContain('try-1.txt');
  expect(box.calls()[4].prompt).toMatch(/rolled back.*try-1\.txt[\s\S]*Review findings\s+- \[moderate, correctness/);
});

test('a gate whose tool is missing fails the run before any agent is paid', async () => {
  const box = sandbox({ config: { gates: { lint: 'MODE=x no-such-linter .' } } });
  expect(await box.start()).toMatchObject({
    status: 'failed',
    agentCalls: 0,
    reason: expect.stringContaining('no-such-linter is not installed'),
  });
});

test('when every agent keeps failing, the run fails after a bounded number of calls', async () => {
  const box = sandbox({ script: { implement: { exit: 1, write: BROKEN } } });
  const result = await box.json(['start', '10'], { MAX_RETRIES: '1' });
  expect(result).toMatchObject({
    status: 'failed',
    agentCalls: 6,
    commit: null,
    reason: expect.stringContaining('no agent is left'),
  });
});
