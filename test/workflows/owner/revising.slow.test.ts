import { chmodSync } from 'node:fs';
import { test as base, expect } from 'vitest';
import { until } from '../../support/owner.js';
import { ISSUE_FILE } from '../../support/sandbox.js';
import { BROKEN, finding, ISSUE, PROJECT, SOLUTION, sub } from '../../support/scenario.js';
import { backlog, OWN_FILE, statusesOf } from '../batch/backlog.js';
import { edit, expire } from '../record/owner.js';
import { APPROVE, ASKS, BRANCH, MUL, project, promptsOf, rolesOf } from './answers.js';

const test = base.concurrent;
const CLAIMS = { json: { outcome: 'already-done' } };
const finds = (...findings) => ({ ...APPROVE, json: { findings } });
const DEFECT = finding('correctness', 'moderate', 'It rounds.');

test("a fixer's question ends the run with its edits on the branch, and outlives the history", async () => {
  const box = project({ implement: { write: BROKEN }, fix: [{ ...ASKS, write: MUL }, { write: SOLUTION }] });
  const { run, status } = await box.start();
  expect([status, box.delivered('src/mul.js')]).toEqual(['needs_human', expect.stringContaining('a * b')]);
  await expire(box, run);
  expect((await box.cli(['start', '10'])).stderr).toContain('autoresearch revise 10');
  expect(await box.json(['revise', '10', 'Negative.'])).toMatchObject({
    status: 'completed',
    lifetime: { agentCalls: 4 },
  });
  expect(rolesOf(box)).toEqual(['implement', 'fix', 'fix', 'review']);
});

test('a question stops a plan, which the answer takes up without planning again', async () => {
  const plan = { json: { subtasks: [{ title: 'First part' }, { title: 'Second part' }] } };
  const box = project({ plan, implement: [ASKS, { write: SOLUTION }, { write: MUL }] }, { config: { plan: 'always' } });
  expect(await box.start()).toMatchObject({ status: 'needs_human', agentCalls: 2 });
  expect(await box.json(['revise', '10', 'Negative.'])).toMatchObject({ status: 'completed', agentCalls: 3 });
  expect(promptsOf(box)[2]).toContain('## Your subtask\n\nFirst part');
});

test('a batch pays for a question once, until the issue is edited, and a closed issue no longer needs its owner', async () => {
  const script = { '1/implement': [ASKS, OWN_FILE], '2/implement': CLAIMS, review: APPROVE };
  const box = backlog({ 1: '', 2: '', 3: '' }, { script });
  const expected = { 1: 'needs_human', 2: 'needs_human' };
  expect(await box.json(['batch'])).toMatchObject({ exitCode: 3, next: 'autoresearch merge 3' });
  expect(statusesOf(await box.json(['batch']))).toEqual(expected);
  expect(box.calls()).toHaveLength(5);
  const [one, two] = [1, 2].map((id) => `.autoresearch/issues/issue-${id}-part.md`);
  box.write({
    [one]: box.read(one).replace('exists', 'exists, in ASCII'),
    [two]: `---\nstatus: closed\n---\n${box.read(two)}`,
  });
  expect(statusesOf(await box.json(['batch']))).toEqual({ 1: 'completed' });
  const { waiting } = await box.json(['status', '-p', '.']);
  expect(waiting.map(({ command }) => command).sort()).toEqual(['autoresearch merge 1', 'autoresearch merge 3']);
});

test('a false claim that the issue is done goes to the fixer with the findings', async () => {
  const box = project({
    implement: CLAIMS,
    review: [{ judge: { unmet: 'sub(5' } }, APPROVE],
    fix: { write: SOLUTION },
  });
  expect(await box.start()).toMatchObject({ status: 'completed' });
  expect(rolesOf(box)).toEqual(['implement', 'review', 'fix', 'review']);
  expect(promptsOf(box)[2]).toContain('Criterion 1 is not met');
});

test('agents that keep making a false claim end the run blocked, with nothing delivered', async () => {
  const box = project({ implement: CLAIMS, review: { judge: { unmet: 'sub(5' } }, fix: CLAIMS });
  expect(await box.start()).toMatchObject({ status: 'blocked', commit: null });
  expect(box.calls().length).toBeLessThan(8);
});

test('a claim that comes with edits is judged as a change', async () => {
  const box = project({ implement: { ...CLAIMS, write: SOLUTION } });
  expect(await box.start()).toMatchObject({ status: 'completed', agentCalls: 2 });
});

test('what the owner says after "already done" is one more criterion', async () => {
  const box = project({ implement: [CLAIMS, { write: MUL }] }, { files: { ...PROJECT, ...SOLUTION } });
  await box.start();
  expect(await box.json(['revise', '10', 'mul is missing.'])).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect(promptsOf(box)[3]).toContain('3. mul is missing.');
});

test('guidance during the last review gets a review of its own, and stands until it is forgotten', async () => {
  const box = project({ review: [{ ...APPROVE, waitFor: 'go' }, APPROVE] });
  const running = box.start();
  await until(() => box.calls().length === 2);
  expect((await box.cli(['revise', '10', 'Now.'])).stderr).toContain('autoresearch steer 10');
  await box.cli(['steer', '10', 'No new dependency.']);
  box.release('go');
  await expire(box, (await running).run);
  expect((await box.cli(['steer', '10', 'Late.'])).stderr).toContain('autoresearch revise 10');
  expect(await box.start('--again')).toMatchObject({ lifetime: { agentCalls: 5 } });
  await box.start('--again', '--forget');
  const heard = promptsOf(box).map((prompt) => prompt.includes('No new dependency.'));
  expect(heard).toEqual([false, false, true, true, true, false, false]);
});

test('a revision that is stopped before its call has ended is made by -c', async () => {
  const box = project({ fix: [{ waitFor: 'never' }, { write: MUL }] });
  await box.start();
  await box.json(['revise', '10', 'Also add mul.', '--detach']);
  await until(() => box.calls().length === 3);
  await box.cli(['abort', '10']);
  expect(await box.start('-c')).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect(promptsOf(box)[3]).toContain('## What the owner wants now');
  expect(box.git('diff', '--name-only', 'main', BRANCH).split('\n')).toHaveLength(4);
});

test('a change that has been merged is revised on top of its target', async () => {
  const box = project({ implement: [{ write: SOLUTION }, { write: MUL }] });
  await box.start();
  await box.json(['merge', '10']);
  expect(await box.json(['revise', '10', 'Also add mul.'])).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect(box.git('diff', '--name-only', 'main', BRANCH).split('\n')).toEqual(Object.keys(MUL));
});

test('bad input to revise starts nothing', async () => {
  const box = project();
  const said = async (text) => box.cli(['revise', '10', text]).then(({ exitCode, stderr }) => `${exitCode} ${stderr}`);
  expect(await said('More.')).toMatch(/^2 .*no run to revise/s);
  expect(await said(' ')).toMatch(/^2 .*empty/s);
  expect(await said('x'.repeat(4001))).toMatch(/^2 .*limit is 4000/s);
  expect(box.calls()).toEqual([]);
});

test.for([
  ['a criterion', (box) => edit(box, 'still works', 'still works\n- [ ] a third'), '3. a third'],
  ['a ticked box and blank lines', (box) => edit(box, '- [ ] add', '\n\n- [x] add'), '2. add still works\n\n'],
  ['a file that is emptied', (box) => box.write({ [ISSUE_FILE]: '' }), '2. add still works\n\n'],
])('an edit during the first call costs no more calls: %s', async ([, change, expected]) => {
  const box = project({ implement: { write: SOLUTION, waitFor: 'go' } });
  const running = box.start();
  await until(() => box.calls().length === 1);
  change(box);
  box.release('go');
  expect(await running).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect(promptsOf(box)[1]).toContain(expected);
});

test("another branch's version of the issue is no edit", async () => {
  const box = project({ implement: { write: SOLUTION, waitFor: 'go' } });
  box.commit({ [ISSUE_FILE]: `${ISSUE}- [ ] an old wish\n` });
  box.git('branch', 'old');
  box.commit({ [ISSUE_FILE]: ISSUE });
  const running = box.start();
  await until(() => box.calls().length === 1);
  box.git('switch', '-q', 'old');
  box.release('go');
  await running;
  expect(promptsOf(box)[1]).not.toContain('an old wish');
});

test.for(['correctness', 'security'])(
  'a moderate %s finding goes to the fixer, and the rest are listed',
  async (dimension) => {
    const review = [finds({ ...DEFECT, dimension }), finds(finding('quality', 'moderate', 'It is long.'))];
    const box = project({ review, fix: { write: sub('mended') } });
    expect(await box.start()).toMatchObject({
      status: 'completed',
      agentCalls: 4,
      findings: [{ problem: 'It is long.' }],
    });
    expect(promptsOf(box)[2]).toContain('It rounds.');
    expect(box.read(ISSUE_FILE)).toMatch(/\*\*Finding\*\*: .*It is long\./);
  },
);

test("a defect that no fixer mends is the owner's to accept", async () => {
  const box = project({ review: finds(DEFECT), fix: { say: 'It must round.' } });
  const result = await box.start();
  expect(result).toMatchObject({ status: 'needs_human', reason: expect.stringContaining('It rounds.') });
  expect(await box.json(['approve', '10'])).toMatchObject({
    ...{ status: 'completed', agentCalls: 0, findings: [{ problem: 'It rounds.' }] },
    lifetime: { agentCalls: result.agentCalls },
  });
  box.commit({ 'other.txt': 'other\n' });
  expect(await box.json(['merge', '10'])).toMatchObject({ status: 'completed', agentCalls: 0 });
});

test("the writer sees the log's style, and a subject that the hook refuses gives way to the title", async () => {
  const box = project({ implement: { write: SOLUTION, json: { commit: 'Add sub' } } });
  box.write({ '.git/hooks/commit-msg': '#!/bin/sh\ngrep -q "^[a-z]*: " "$1" && ! grep -q "^Add" "$1"\n' });
  chmodSync(`${box.dir}/.git/hooks/commit-msg`, 0o755);
  expect(await box.start()).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect(promptsOf(box)[0]).toContain('```\nchore: start\n```');
  expect(box.git('log', '-1', '--format=%s', BRANCH)).toBe('feat: Add subtraction');
});
