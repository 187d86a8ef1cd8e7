import { existsSync, rmSync } from 'node:fs';
import { test as base, expect } from 'vitest';
import { until } from '../../support/owner.js';
import { SOLUTION, sub, testOf } from '../../support/scenario.js';
import { backlog, branchOf, statusesOf, turnsOf } from '../batch/backlog.js';
import { expire } from '../record/owner.js';
import { APPROVE, BRANCH, diamond, project, promptsOf, rolesOf } from './answers.js';

const test = base.concurrent;
const ADD = 'exports.add = (a, b) => a + b;\n';
const counted = { gates: { test: 'echo >> "$GATE_LOG"; for file in test/*.js; do node $file || exit 1; done' } };

async function completed(script = {}) {
  const box = project(
    { implement: { write: { ...SOLUTION, 'src/add.js': `${ADD}// ours\n` } }, ...script },
    { config: counted },
  );
  box.env.GATE_LOG = `${box.folder}/gated`;
  const { commit, run } = await box.start();
  return {
    box,
    commit,
    run,
    gated: () => box.read('../gated').length,
    merge: (...args) => box.json(['merge', '10', ...args]),
  };
}

test('an unmoved target gets the very commit, with no gate run, and keeps edits that are not in the way', async () => {
  const { box, commit, run, gated, merge } = await completed();
  await expire(box, run);
  box.write({ '.gitignore': 'mine\n', 'notes.txt': 'mine\n' });
  const before = gated();
  expect(await merge()).toMatchObject({ exitCode: 0, status: 'completed', agentCalls: 0, commit });
  expect([box.git('rev-parse', 'main'), gated(), box.read('.gitignore')]).toEqual([commit, before, 'mine\n']);
  expect(box.git('status', '--short', '-uno')).toBe('M .gitignore');
  expect(await merge()).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('Already completed') });
  expect(await box.json(['status', '10'])).toMatchObject({ status: 'completed', changeState: 'merged' });
});

test('a target that has moved is taken in and gated, and one that is not checked out is moved alone', async () => {
  const { box, gated, merge } = await completed();
  box.commit({ 'other.txt': 'other\n' });
  box.git('switch', '-qc', 'mine');
  const before = gated();
  expect(await merge()).toMatchObject({ status: 'completed', agentCalls: 0 });
  expect(gated()).toBeGreaterThan(before);
  expect(box.git('log', '--format=%s', 'mine..main')).toBe('feat: Add subtraction');
  expect(existsSync(`${box.dir}/src/sub.js`)).toBe(false);
});

test('a target that has been rewritten does not get back what was taken out of it', async () => {
  const box = project();
  box.commit({ 'withdrawn.txt': 'no\n' });
  await box.start();
  box.git('reset', '-q', '--hard', 'HEAD~');
  expect(await box.json(['merge', '10'])).toMatchObject({ status: 'completed', agentCalls: 0 });
  expect(box.git('ls-tree', '-r', '--name-only', 'main')).toMatch(/^(?![\s\S]*withdrawn)[\s\S]*src\/sub\.js/);
});

test('a change that the moved target turns red is mended and reviewed before it lands', async () => {
  const { box, merge } = await completed({ fix: { write: sub('', 'a - (b ?? 0)') } });
  box.commit({
    'test/sub-one.test.js': testOf('sub', 'sub(5)', 5).replace(
      "const { sub } = require('../src/sub.js');",
      "const sub = require('fs').existsSync('src/sub.js') ? require('../src/sub.js').sub : (a) => a;",
    ),
  });
  expect(await merge()).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect(box.read('src/sub.js')).toContain('b ?? 0');
});

test('a conflict that no fixer resolves leaves the target alone', async () => {
  const { box, commit, merge } = await completed({ fix: { say: 'No idea.' } });
  box.commit({ 'src/add.js': `${ADD}// theirs\n` });
  const tip = box.git('rev-parse', 'main');
  expect(await merge()).toMatchObject({ status: 'blocked', exitCode: 1 });
  expect(box.git('rev-parse', 'main', BRANCH)).toBe(`${tip}\n${commit}`);
  box.script({ fix: { write: { 'src/add.js': `${ADD}// both\n` } }, review: APPROVE });
  expect(await merge()).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect(box.read('src/add.js')).toContain('// both');
});

test.for([
  ['an edit', (box) => box.write({ 'src/add.js': 'mine\n' }), 'src/add.js'],
  ['a staged edit', (box) => [box.write({ 'src/add.js': 'mine\n' }), box.git('add', 'src')], 'src/add.js'],
  ['a deletion', (box) => rmSync(`${box.dir}/src/add.js`), 'src/add.js'],
  ['a new file', (box) => box.write({ 'src/sub.js': 'mine\n' }), 'src/sub.js'],
  ['an ignored file', (box) => box.write({ 'src/sub.js': 'mine\n', '.git/info/exclude': 'sub.js\n' }), 'src/sub.js'],
])('local work in the way is refused and kept: %s', async ([, make, path]) => {
  const { box } = await completed();
  box.git('config', 'merge.autoStash', 'true');
  make(box);
  const state = () => [
    box.git('rev-parse', 'main'),
    box.git('status', '--short', '--ignored'),
    box.git('diff', 'HEAD'),
  ];
  const before = state();
  expect(await box.cli(['merge', '10'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(path) });
  expect(state()).toEqual(before);
  expect(await box.json(['status', '10'])).toMatchObject({ status: 'completed', changeState: 'waiting' });
});

test('an edit that gets in the way during the run is kept, and the same command lands later', async () => {
  const { box, merge } = await completed({ fix: { write: { 'src/add.js': `${ADD}// both\n` }, waitFor: 'go' } });
  box.commit({ 'src/add.js': `${ADD}// theirs\n` });
  const landing = merge();
  await until(() => box.calls().length === 3);
  box.write({ 'src/sub.js': 'mine\n' });
  box.release('go');
  expect(await landing).toMatchObject({ status: 'needs_human', reason: expect.stringContaining('src/sub.js') });
  expect(box.read('src/sub.js')).toBe('mine\n');
  rmSync(`${box.dir}/src/sub.js`);
  expect(await merge()).toMatchObject({ status: 'completed', agentCalls: 0 });
});

test('a target that is being rebased is not moved', async () => {
  const { box, merge } = await completed();
  const tip = box.git('rev-parse', 'main');
  box.git('-c', 'sequence.editor=sed -i.bak s/^pick/edit/', 'rebase', '-qi', '--root');
  expect(await merge()).toMatchObject({ status: 'needs_human' });
  expect(box.git('rev-parse', 'main')).toBe(tip);
});

test('a repository with no commit gets its first', async () => {
  const box = project({ implement: { write: { 'a.txt': 'a\n' } } }, { files: {}, config: { gates: {} } });
  await box.start();
  expect(await box.json(['merge', '10'])).toMatchObject({ status: 'completed' });
  expect([box.git('rev-list', '--count', 'main'), box.read('a.txt')]).toEqual(['1', 'a\n']);
});

test('only completed work is merged, and an edited issue is judged again first', async () => {
  const box = project({ review: [{ judge: { unmet: 'add' } }, APPROVE] });
  expect((await box.cli(['merge', '10'])).stderr).toContain('no run to merge');
  await box.start('1');
  expect(await box.cli(['merge', '10'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('ended blocked'),
  });
  await box.start('-c');
  box.write({
    '.autoresearch/issues/issue-010-sub.md': box
      .read('.autoresearch/issues/issue-010-sub.md')
      .replace('is 2', 'is two'),
  });
  expect(await box.json(['merge', '10'])).toMatchObject({ status: 'completed', agentCalls: 1 });
  expect(promptsOf(box).at(-1)).toContain('is two');
  expect(box.git('rev-parse', 'main')).toBe(box.git('rev-parse', BRANCH));
});

test('a diamond that edits one changelog is finished, and lands with the command that its batch gives', async () => {
  const box = diamond();
  const batch = await box.json(['batch']);
  expect(batch, batch.stderr).toMatchObject({ status: 'completed', next: 'autoresearch merge 1 2 3 4' });
  expect(rolesOf(box)).toHaveLength(8);
  const [first] = box.calls().filter(({ issue }) => issue === '4');
  expect(first.prompt).toMatch(/Issue 2: Part 2\n- It is all in one file\.[\s\S]*A merge conflict[\s\S]*CHANGELOG\.md/);
  expect(box.git('log', '-p', '-m', branchOf(4))).not.toContain('<<<<<<<');
  expect((await box.cli(['merge', '4'])).stderr).toContain('autoresearch merge 1 2 3 4');

  const landed = await box.json(['merge', '4', '3', '2', '1']);
  expect(landed, landed.stderr).toMatchObject({ status: 'completed', next: null });
  expect(landed.results.map(({ issue, agentCalls }) => [issue, agentCalls])).toEqual([
    ['1', 0],
    ['2', 0],
    ['3', 2],
    ['4', 2],
  ]);
  expect(box.git('log', '--reverse', '--format=%s', '-4', 'main')).toBe(
    [1, 2, 3, 4].map((id) => `feat: Part ${id}`).join('\n'),
  );
  expect(box.read('CHANGELOG.md').trim().split('\n').sort()).toEqual([
    '# Changes',
    ...[1, 2, 3, 4].map((id) => `- part ${id}`),
  ]);
  expect((await box.json(['status', '-p', '.'])).waiting).toEqual([]);
});

async function chainAfter(...change) {
  const rejected = { write: { 'done-1.txt': '1\n', 'rejected.txt': 'no\n' } };
  const wanted = { write: { 'done-1.txt': 'one\n', 'rejected.txt': null } };
  const script = { '1/implement': [rejected, wanted], '1/fix': wanted, review: APPROVE };
  const box = backlog({ 1: '', 2: 'Depends on #1.', 3: 'Depends on #2.' }, { script });
  await box.json(['batch']);
  expect(await box.json(change)).toMatchObject({ status: 'completed' });
  for (const id of ['2', '3'])
    expect(await box.json(['status', id])).toMatchObject({
      changeState: 'stale',
      reason: expect.stringContaining('stale'),
    });
  return box;
}

test.for([[['revise', '1', 'Leave out rejected.txt.']], [['start', '1', '--again']]])(
  'dependants are stale after %s, and are restacked and judged again before they land',
  async ([change]) => {
    const box = await chainAfter(...change);
    expect(statusesOf(await box.json(['merge', '1', '2', '3']))).toEqual({
      1: 'completed',
      2: 'completed',
      3: 'completed',
    });
    expect([2, 3].map((id) => turnsOf(box, id).length)).toEqual([3, 3]);
    expect(box.git('log', '--name-only', '--format=', 'main')).not.toContain('rejected.txt');
    expect([1, 2, 3].map((id) => box.read(`done-${id}.txt`))).toEqual(['one\n', '2\n', '3\n']);
  },
);

test('a batch restacks stale issues in order, and they then land with no call', async () => {
  const box = await chainAfter('revise', '1', 'Leave out rejected.txt.');
  expect((await box.cli(['start', '3'])).stderr).toContain('autoresearch batch 2 3');
  expect(statusesOf(await box.json(['batch', '3', '2']))).toEqual({ 2: 'completed', 3: 'completed' });
  expect(box.git('log', '--name-only', '--format=', branchOf(3))).not.toContain('rejected.txt');
  expect(await box.json(['status', '3'])).toMatchObject({ status: 'completed', changeState: 'waiting' });
  box.commit({ 'other.txt': 'other\n' });
  const calls = box.calls().length;
  expect(await box.json(['merge', '1,2,3'])).toMatchObject({ status: 'completed' });
  expect(box.calls()).toHaveLength(calls);
});
