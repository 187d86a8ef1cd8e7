import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ISSUE_FILE, sandbox } from '../../support/sandbox.js';
import { BROKEN, HAPPY, ISSUE, SCORES, SOLUTION, sub, THREE_REVIEWS } from '../../support/scenario.js';

test('reviews of 72, 82 and 88 complete in round 4 with six calls, one commit and the checkout untouched', async () => {
  const box = sandbox({ script: THREE_REVIEWS, config: { gates: undefined } });
  box.write({ 'src/add.js': 'unfinished edit', '.env': 'PASSWORD=not-for-git-1', 'staged.txt': 'staged' });
  box.git('add', 'staged.txt');
  const checkout = () => [
    box.git('rev-parse', 'HEAD'),
    box.git('branch', '--show-current'),
    box.git('status', '-s'),
    box.git('diff', 'HEAD'),
  ];
  const before = checkout();

  const { exitCode, stderr, ...result } = await box.start();

  const unknown = { reason: null, tokens: null, costUsd: null, changeUrl: null };
  expect(result).toEqual({
    run: expect.stringMatching(/^calc-\w{6}-issue-010$/),
    issue: '10',
    status: 'completed',
    branch: 'autoresearch/issue-010',
    commit: box.git('rev-parse', 'autoresearch/issue-010'),
    score: 88,
    rounds: 4,
    agentCalls: 6,
    lifetime: { agentCalls: 6, costUsd: null, tokens: null },
    decisions: [],
    findings: SCORES[88].json.findings.map(({ fix: _, ...finding }) => finding),
    ...unknown,
    proof: [{ test: 'test/sub.test.js > sub works', weak: true }],
    doubts: [],
    probes: [],
    flows: [],
    pictures: [],
  });
  expect(exitCode).toBe(0);
  expect(stderr).toMatch(/Web UI: http:\/\/127\.0\.0\.1:\d+\/.*issue-010/);
  expect(stderr).toContain('uncommitted changes');
  expect(stderr).not.toContain('Warning');
  expect(stderr).toContain('round 2 · b · review: score 72');
  expect(box.turns()).toEqual(['a implement', 'b review', 'b fix', 'c review', 'c fix', 'a review']);
  expect(box.calls().map(({ round }) => round)).toEqual([1, 2, 2, 3, 3, 4]);
  expect(box.git('log', '--format=%s', 'main..autoresearch/issue-010')).toBe('feat: Add subtraction');
  expect(box.git('diff', '--name-only', 'main', result.commit).split('\n')).toEqual(Object.keys(SOLUTION));
  expect(box.delivered('src/sub.js')).toContain('second fix');
  expect(box.git('for-each-ref', 'refs/autoresearch/*/*-round-*').split('\n')).toHaveLength(3);
  expect(checkout()).toEqual(before);
  expect(box.git('worktree', 'list').split('\n')).toHaveLength(1);

  const calls = box.calls();
  for (const { prompt } of calls) expect(prompt).toContain('The calculator needs a sub function.');
  expect(calls[1].prompt).toContain('+exports.sub = (a, b) => a - b;');
  expect(calls[2].prompt).toContain('src/sub.js:1: a moderate security problem Fix: mend it');
  expect(box.rows()).toEqual([expect.arrayContaining(['10', 'Add subtraction', 'completed', '4', '88'])]);
  expect(box.read(ISSUE_FILE).match(/## autoresearch result/g)).toHaveLength(1);
});

test('a red gate is fixed from its real output, and no review is paid for meanwhile', async () => {
  const box = sandbox({ script: { ...HAPPY, implement: { write: BROKEN }, fix: { write: sub() } } });
  expect(await box.start()).toMatchObject({ status: 'completed', rounds: 3 });
  expect(box.turns()).toEqual(['a implement', 'b fix', 'c review']);
  expect(box.calls()[1].prompt).toContain('8 !== 2');
});

test('one round can complete, and the issue id alone is short for start', async () => {
  const box = sandbox();
  const { stdout, exitCode } = await box.cli(['010', '1']);
  expect(stdout).toContain('Issue 10: completed');
  expect(exitCode).toBe(0);
  expect(box.turns()).toEqual(['a implement', 'b review']);
  expect((await box.cli(['logs', '10'])).stdout).toMatch(/round 1 · gates[\s\S]*sub works/);
  expect((await box.cli(['-p', box.dir, 'status'])).stdout).toMatch(/issue-010 +completed +100/);
});

test('a single agent reviews itself, and the result says so', async () => {
  const box = sandbox({ agents: ['a'] });
  expect(await box.start()).toMatchObject({ status: 'completed' });
  expect(box.read(ISSUE_FILE)).toContain('self-reviewed');
});

test('every subtask of a plan is implemented, in order, before any review', async () => {
  const subtasks = ['one', 'two', 'three'].map((title) => ({ title, description: `make file ${title}` }));
  const implement = subtasks.map(({ title }) => ({ write: { [`${title}.txt`]: title } }));
  const box = sandbox({ script: { ...HAPPY, plan: { json: { subtasks } }, implement }, config: { plan: 'always' } });
  expect(await box.start()).toMatchObject({ status: 'completed', rounds: 2 });
  expect(box.turns()).toEqual(['a plan', 'a implement', 'a implement', 'a implement', 'b review']);
  for (const [index, { title }] of subtasks.entries()) {
    expect(box.calls()[index + 1].prompt).toContain(`make file ${title}`);
    expect(box.delivered(`${title}.txt`)).toBe(title);
  }
});

test('a 177 KB issue arrives whole, and its unusable plan means one subtask', async () => {
  const issue = `${ISSUE}\n${'Some background on subtraction.\n'.repeat(5700)}\nThe very end.`;
  const box = sandbox({ issue, script: { ...HAPPY, plan: { say: 'no idea' } } });
  expect(await box.start()).toMatchObject({ status: 'completed' });
  expect(box.turns()).toEqual(['a plan', 'a implement', 'b review']);
  for (const { prompt } of box.calls()) expect(prompt).toContain('The very end.');
});

test("the project's own prompts replace the shipped ones, and the answer format comes last", async () => {
  const box = sandbox();
  box.write({ '.autoresearch/program.md': 'Our rule.', '.autoresearch/agents/b.md': 'End with "Score: N".' });
  await box.start();
  const [implement, review] = box.calls().map(({ prompt }) => prompt);
  expect(implement).toContain('Our rule.');
  expect(implement).not.toContain('Score: N');
  expect(review).toMatch(/Score: N[\s\S]*Give no score/);
});

test('an agent may commit and switch branch by itself, and only commit hooks run', async () => {
  const sh =
    'git checkout -qb elsewhere && git add -A && git -c user.name=x -c user.email=x@example.com commit -qnm mine && echo 1 > late.txt';
  const box = sandbox({
    script: { ...HAPPY, implement: { write: SOLUTION, sh: sh.replaceAll('git ', 'git -c core.hooksPath=none ') } },
  });
  for (const hook of ['post-commit', 'post-checkout', 'reference-transaction']) {
    writeFileSync(join(box.dir, '.git/hooks', hook), `#!/bin/sh\ntouch ${box.folder}/hook-ran\n`, { mode: 0o755 });
  }
  expect(await box.start()).toMatchObject({ status: 'completed' });
  expect(box.git('rev-list', '--count', 'main..autoresearch/issue-010')).toBe('1');
  expect(box.delivered('late.txt')).toBe('1');
  expect(existsSync(join(box.folder, 'hook-ran'))).toBe(false);
});

test('two runs in one repository leave each other alone', async () => {
  const script = {
    '10/implement': { write: { 'ten.txt': '10' }, sh: 'touch $SCRIPT_DIR/ten', waitFor: 'eleven' },
    '11/implement': { write: { 'eleven.txt': '11' }, sh: 'touch $SCRIPT_DIR/eleven', waitFor: 'ten' },
    review: SCORES[100],
  };
  const box = sandbox({ script });
  box.write({ '.autoresearch/issues/issue-11-other.md': ISSUE });
  const results = await Promise.all([box.start(), box.json(['start', '11'])]);
  expect(results.map(({ commit }) => box.git('diff', '--name-only', 'main', commit))).toEqual([
    'ten.txt',
    'eleven.txt',
  ]);
  expect(box.rows()).toHaveLength(2);
});

test("tokens and cost are summed over calls, and agents get the caller's environment without tracker tokens", async () => {
  const usage = { inputTokens: 100, outputTokens: 20, costUsd: 0.25 };
  const box = sandbox({ script: { implement: { write: SOLUTION, usage }, review: { ...SCORES[100], usage } } });
  const result = await box.json(['start', '10'], { MY_SETTING: 'mine', GH_TOKEN: 'tracker-token-1' });
  expect(result).toMatchObject({ status: 'completed', tokens: 240, costUsd: 0.5 });
  expect(box.calls()[0].env.MY_SETTING).toBe('mine');
  expect(JSON.stringify(box.calls())).not.toContain('tracker-token-1');
});
