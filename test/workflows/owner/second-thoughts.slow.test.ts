// The owner switches branches, changes their mind, and works on the branches themselves.
import { test as base, expect } from 'vitest';
import { until } from '../../support/owner.js';
import { finding, PROJECT, SOLUTION } from '../../support/scenario.js';
import { backlog, branchOf, turnsOf } from '../batch/backlog.js';
import { commitOn, edit, refsWith } from '../record/owner.js';
import { APPROVE, ASKS, BRANCH, MUL, project, promptsOf } from './answers.js';

const test = base.concurrent;
const ONE = { write: { 'done-1.txt': '1\n', 'extra.txt': 'extra\n' } };
const pair = (script, more) =>
  backlog({ 1: '', 2: 'Depends on #1.', ...more }, { script: { '1/implement': ONE, review: APPROVE, ...script } });
const everHeld = (box) => box.git('log', '--name-only', '--format=', '-m', 'main');

test('a change keeps its target, whichever branch it is continued, tried or revised from', async () => {
  const box = project({ review: [{ judge: { unmet: 'add' } }, APPROVE] });
  await box.start('1');
  box.git('switch', '-qc', 'trial');
  box.commit({ 'trial.txt': 'mine\n' });
  await box.start('-c');
  box.git('cherry-pick', BRANCH);
  const tried = box.git('rev-parse', 'trial');
  box.script({ fix: { write: { 'more.txt': 'more\n' } }, review: APPROVE });
  await box.json(['revise', '10', 'More.']);
  expect(await box.json(['merge', '10'])).toMatchObject({ status: 'completed' });
  expect(box.git('rev-parse', 'trial')).toBe(tried);
  expect(box.git('show', '--name-only', '--format=', 'main')).toMatch(/more\.txt[\s\S]*src\/sub\.js/);
});

test('a dependant is judged again also where its prerequisite has only gained something', async () => {
  const box = pair({ '1/fix': { write: { 'more.txt': 'more\n' } } });
  await box.json(['batch', '1']);
  expect(await box.json(['batch'])).toMatchObject({ next: 'autoresearch merge 1 2' });
  await box.json(['revise', '1', 'More.']);
  expect(await box.json(['merge', '1', '2'])).toMatchObject({ results: [{ agentCalls: 0 }, { agentCalls: 1 }] });
});

test("a person's commit on a stale branch lands without the rejected work beneath it, and is kept", async () => {
  const box = pair({ '1/fix': { write: { 'extra.txt': null } } });
  await box.json(['batch']);
  const mine = commitOn(box, branchOf(2), 'mine.txt');
  await box.json(['revise', '1', 'No extra.']);
  expect(await box.json(['merge', '1', '2'])).toMatchObject({ status: 'completed' });
  expect([box.read('mine.txt'), everHeld(box).includes('extra.txt')]).toEqual(['mine\n', false]);
  expect(refsWith(box, mine).join()).toContain('/saved/');
});

test("a dependency that is taken out takes its prerequisite's work with it", async () => {
  const box = pair();
  await box.json(['batch']);
  const file = '.autoresearch/issues/issue-2-part.md';
  box.write({ [file]: box.read(file).replace('Depends on #1.', '') });
  expect(await box.json(['merge', '2'])).toMatchObject({ status: 'completed', agentCalls: 1 });
  expect(everHeld(box)).toMatch(/^done-2\.txt(?![\s\S]*done-1)/);
});

test("a change that only undoes part of its prerequisite's is not taken for merged", async () => {
  const box = pair({ '2/implement': { write: { 'extra.txt': null } } }, { 3: 'Depends on #2.' });
  await box.json(['batch']);
  expect(await box.json(['status', '2'])).toMatchObject({ changeState: 'waiting' });
  expect(box.git('diff', '--name-only', 'main', branchOf(3))).toBe('done-1.txt\ndone-3.txt');
});

test('the edits that came with a question are not built on once its issue is closed', async () => {
  const box = pair({ '1/implement': { ...ONE, ...ASKS } });
  await box.json(['batch']);
  const file = '.autoresearch/issues/issue-1-part.md';
  box.write({ [file]: `---\nstatus: closed\n---\n${box.read(file)}` });
  expect(await box.json(['batch'])).toMatchObject({ status: 'completed', next: 'autoresearch merge 2' });
  expect([box.git('diff', '--name-only', 'main', branchOf(2)), turnsOf(box, 1).length]).toEqual(['done-2.txt', 1]);
});

test('a conflict in a protected file costs one call, and lands once the owner allows it', async () => {
  const path = '.github/workflows/ci.yml';
  const box = project({
    implement: { write: { ...SOLUTION, [path]: 'ours\n' } },
    fix: { write: { [path]: 'both\n' } },
  });
  box.commit({ [path]: 'first\n' });
  await box.start();
  expect((await box.cli(['diff', '10', '--stat'])).stdout).toMatch(
    /src\/sub\.js.*\n \d files changed[^\n]*\n\nHeld back until you approve:\n \.github\/workflows\/ci\.yml \| 2 \+-\n?$/s,
  );
  await box.json(['approve', '10']);
  box.commit({ [path]: 'theirs\n' });
  const asked = await box.json(['merge', '10']);
  expect(asked).toMatchObject({ status: 'needs_human', agentCalls: 1 });
  expect(asked.reason).toContain(`autoresearch merge 10 --allow ${path}`);
  expect(await box.json(['merge', '10', '--allow', path])).toMatchObject({ status: 'completed', agentCalls: 1 });
  expect(box.read(path)).toBe('both\n');
}, 240_000);

test('a vague issue that is rewritten whole after a question goes on from its work', async () => {
  const box = project(
    { implement: [{ ...ASKS, write: MUL }, { write: SOLUTION }] },
    { issue: '# Do maths\n\nMore.\n' },
  );
  await box.start();
  edit(box, '# Do maths\n\nMore.', '# Add sub\n\n- [ ] sub(5, 3) is 2');
  expect(await box.start()).toMatchObject({ status: 'completed', lifetime: { agentCalls: 3 } });
  expect(box.delivered('src/mul.js')).toContain('a * b');
});

test('an issue is not called done while its review holds a defect', async () => {
  const claims = { json: { outcome: 'already-done' } };
  const review = { ...APPROVE, json: { findings: [finding('security', 'moderate', 'It leaks.')] } };
  const box = project({ implement: claims, fix: claims, review }, { files: { ...PROJECT, ...SOLUTION } });
  expect(await box.start('1')).toMatchObject({ status: 'blocked', findings: [{ problem: 'It leaks.' }] });
});

test('a mistaken revision can be forgotten without losing the work', async () => {
  const box = project({ fix: { waitFor: 'never' } });
  await box.start();
  await box.json(['revise', '10', 'Meant for another.', '--detach']);
  await until(() => box.calls().length === 3);
  await box.cli(['abort', '10']);
  expect(await box.start('-c', '--forget')).toMatchObject({ status: 'completed', agentCalls: 1 });
  expect(promptsOf(box).at(-1)).not.toContain('Meant for another.');
});
