// What is said of a local issue is checked, and nobody's work is dropped.
import { existsSync, rmSync } from 'node:fs';
import { test as base, expect } from 'vitest';
import { until } from '../../support/owner.js';
import { ISSUE_FILE } from '../../support/sandbox.js';
import { ISSUE, PROJECT, SCORES, SOLUTION, sub } from '../../support/scenario.js';
import { backlog, branchOf, OWN_FILE, statusesOf, turnsOf } from '../batch/backlog.js';
import { BEST, knobs, lab, trial } from '../experiment/lab.js';
import { user, withShell } from '../repositories/user.js';
import { BRANCH, commitOn, edit, expire, move, refsWith, reopen } from './owner.js';

const test = base.concurrent;
const status = (box) => box.json(['status', '10']);
const BLOCKING = {
  script: { review: [SCORES[72], SCORES[100]], fix: { write: sub('fixed') } },
  config: { maxRounds: 1 },
};

async function completed(options) {
  const box = user(options);
  const result = await box.start();
  expect(result, result.stderr).toMatchObject({ status: 'completed', agentCalls: 2 });
  return { box, ...result };
}

test('a completed issue is known after its history has expired and its folder has moved', async () => {
  const { box, run, commit } = await completed();
  await expire(box, run);
  expect(await status(box)).toMatchObject({ status: 'completed', commit, changeState: 'waiting' });
  const there = move(box, 'renamed');
  expect((await there('start', '10')).stdout).toContain('Already completed');
  expect((await there('status')).stdout).toMatch(/completed .* waiting/);
  expect([(await there('logs', '10')).stdout, box.calls().length]).toEqual(['completed', 2]);
});

test.for([
  ['a merge', `git merge -q ${BRANCH}`],
  [
    'a squash, and later edits',
    `git merge -q --squash ${BRANCH}; git commit -qm sub; echo // >> src/sub.js; git commit -qam more`,
  ],
])('status says merged after %s, also with the branch deleted', async ([, sh]) => {
  const { box } = await completed();
  box.sh(`${sh}; git branch -qD ${BRANCH}`);
  expect(await status(box)).toMatchObject({ status: 'completed', changeState: 'merged' });
  expect([(await box.start()).status, box.calls().length]).toEqual(['completed', 2]);
});

test('a deleted branch is gone, and -c brings it back at no cost', async () => {
  const { box } = await completed();
  box.git('branch', '-D', BRANCH);
  expect(await status(box)).toMatchObject({ status: 'needs_human', changeState: 'gone' });
  expect((await box.cli(['start', '10'])).stderr).toContain('was deleted, and not merged');
  expect(await box.start('-c')).toMatchObject({ status: 'completed', agentCalls: 0 });
  expect(box.delivered('src/sub.js')).toContain('sub');
});

test.for([
  ['edited', (box) => edit(box, 'add still works', 'add works as before'), ['b review']],
  ['reopened', reopen, ['b review']],
  [
    'replaced',
    (box) => box.write({ [ISSUE_FILE]: '# Another\n\n- [ ] one\n- [ ] two\n' }),
    ['a implement', 'b review'],
  ],
])('an issue that is %s is not completed until it is judged again', async ([, act, turns]) => {
  const { box } = await completed();
  act(box);
  expect(await status(box)).toMatchObject({ status: 'needs_human' });
  expect(await box.start()).toMatchObject({ status: 'completed', agentCalls: turns.length });
  expect(
    box
      .turns()
      .slice(2)
      .map((turn) => turn.slice(2)),
  ).toEqual(turns.map((turn) => turn.slice(2)));
});

test('ticking a box changes nothing, and another repository at the same path knows nothing', async () => {
  const { box } = await completed();
  edit(box, '[ ]', '[x]');
  expect(await status(box)).toMatchObject({ status: 'completed' });
  rmSync(`${box.dir}/.git`, { recursive: true });
  box.git('init', '-qb', 'main');
  box.commit(PROJECT, 'chore: anew');
  box.write({ [ISSUE_FILE]: ISSUE });
  expect((await box.cli(['status', '10'])).stderr).toContain('There is no run');
  expect(await box.start()).toMatchObject({ status: 'completed', agentCalls: 2 });
});

test('a branch that no known run made is asked about, and never reset by itself', async () => {
  const box = user();
  box.git('branch', BRANCH);
  const mine = commitOn(box, BRANCH, 'mine.txt');
  expect((await box.cli(['start', '10'])).stderr).toContain('from no run that this repository knows');
  expect(statusesOf(await box.json(['batch']))).toEqual({ 10: 'blocked' });
  expect([box.git('rev-parse', BRANCH), box.calls()]).toEqual([mine, []]);
  const { stderr } = await box.start('--again');
  expect(stderr).toContain(refsWith(box, mine)[0]);
});

test('-c keeps the agents, the target and unused guidance, with no history', async () => {
  const box = user({
    ...BLOCKING,
    script: { ...BLOCKING.script, review: [{ ...SCORES[72], waitFor: 'go' }, SCORES[100]] },
  });
  box.git('branch', 'release');
  commitOn(box, 'release', 'release.txt');
  const first = box.start('-a', 'c,b', '--target-branch', 'release');
  await until(() => box.calls().length === 2);
  await box.cli(['steer', '10', 'Keep it short.']);
  box.release('go');
  await expire(box, (await first).run);
  expect(await box.start('-c')).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect(box.turns()).toEqual(['c implement', 'b review', 'c fix', 'b review']);
  expect(box.calls()[2].prompt).toContain('Keep it short.');
  expect(box.git('rev-parse', `${BRANCH}^`)).toBe(box.git('rev-parse', 'release'));
});

test('two worktrees share one run of an issue, and its result', async () => {
  const box = user({ script: { implement: { write: SOLUTION, waitFor: 'go' } } });
  box.sh('git worktree add -q ../side; cp -r .autoresearch ../side');
  const starts = [box.start(), box.start('-p', '../side')];
  await until(() => box.calls().length === 1);
  box.release('go');
  const [one, other] = await Promise.all(starts);
  expect([one.commit, box.calls().length]).toEqual([other.commit, 2]);
  for (const dir of ['.', '../side'])
    expect(await box.json(['status', '10', '-p', dir])).toMatchObject({ status: 'completed' });
});

test("a person's commit between runs is judged, and delivered as theirs", async () => {
  const box = user(BLOCKING);
  await box.start();
  const mine = commitOn(box, BRANCH, 'mine.txt');
  expect(await box.start('-c')).toMatchObject({ status: 'completed', agentCalls: 1 });
  expect(box.calls()[2].prompt).toContain('mine.txt');
  expect(refsWith(box, mine)).toContain(`refs/heads/${BRANCH}`);
});

test("a person's commit during a run is kept under a ref that the result names", async () => {
  const box = user({ script: { review: { ...SCORES[100], waitFor: 'go' } } });
  const running = box.start();
  await until(() => box.calls().length === 2);
  const mine = commitOn(box, BRANCH, 'mine.txt');
  box.release('go');
  expect(await running).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect(box.read(ISSUE_FILE)).toContain(refsWith(box, mine)[0]);
});

test.for([['clean'], ['start', '10', '--again']])('%s saves the commits and edits in a kept checkout', async (args) => {
  const box = user(BLOCKING);
  await box.start();
  const mine = box.sh(
    'echo 1 > mine.txt; git add .; git commit -qm mine; git gc -q; echo 2 > draft.txt; git rev-parse HEAD',
    box.calls()[0].cwd,
  );
  const { stdout } = await box.cli([...args, '-p', '.']);
  const saved = box.git('for-each-ref', '--format=%(refname)', 'refs/autoresearch/*/saved/files-*');
  expect(box.git('show', `${saved}:draft.txt`)).toBe('2');
  for (const ref of [saved, refsWith(box, mine)[0]]) expect(stdout).toContain(ref);
});

test("a person's commit on an experiment's best branch is kept", async () => {
  const experiment = [trial('one', knobs(90)), trial('two', knobs(80))];
  const box = lab({ keys: { 'Max iterations': 1 }, script: { experiment } });
  await box.optimize();
  const mine = withShell(box).sh(
    `git worktree add -q ../best ${BEST}; cd ../best; git commit -q --allow-empty -m mine; git rev-parse HEAD; git switch -q --detach`,
  );
  const { stderr } = await box.optimize('-c');
  expect(stderr).toContain(refsWith(box, mine)[0]);
  expect(box.turns()).toEqual(['a experiment', 'b audit', 'b experiment', 'a audit']);
});

const HALF = { 'src/sub.js': SOLUTION['src/sub.js'] };
const REST = { write: { 'test/sub.test.js': SOLUTION['test/sub.test.js'] } };

test.for([
  ['a usage limit', 75],
  ['a crash', 1],
])('the next call goes on from the edits of one that %s cut short', async ([, exit]) => {
  const box = user({
    script: { implement: [{ write: HALF, sh: 'echo 1 > a.local; git add -f a.local', exit }, REST] },
  });
  expect(await box.start()).toMatchObject({ status: 'completed', agentCalls: 3 });
  expect(box.shipped()).toEqual(['A a.local', 'A src/sub.js', 'A test/sub.test.js']);
});

test('-c goes on from the edits of an aborted call, also on a newer base', async () => {
  const box = user({ script: { implement: [{ write: HALF, sh: 'touch $SCRIPT_DIR/wrote', waitFor: 'never' }, REST] } });
  await box.start('--detach');
  await until(() => existsSync(`${box.folder}/wrote`));
  expect((await box.cli(['abort', '10'])).stdout).toContain('-c goes on from them');
  box.commit({ 'newer.txt': '' });
  expect(await box.start('-c')).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect(box.shipped()).toEqual(['A src/sub.js', 'A test/sub.test.js']);
});

test('a project that moves during a run is not made again, and -c goes on there from the work', async () => {
  const box = user({ script: { implement: [{ write: HALF, waitFor: 'go' }, REST] } });
  const running = box.start();
  await until(() => box.calls().length === 1);
  const there = move(box, 'moved');
  box.release('go');
  expect(await running).toMatchObject({
    status: 'blocked',
    agentCalls: 1,
    reason: expect.stringContaining('moved or deleted'),
  });
  expect(JSON.parse((await there('start', '-c', '10', '--json')).stdout)).toMatchObject({
    status: 'completed',
    agentCalls: 2,
  });
  expect(existsSync(box.dir)).toBe(false);
});

test('start stops at an open prerequisite, builds on one that waits, and stops at one that is gone', async () => {
  const box = backlog({ 1: '', 2: 'Depends on #1', 3: 'Depends on #1' });
  expect((await box.cli(['start', '2'])).stderr).toContain('autoresearch batch 1 2');
  for (const id of ['1', '2']) expect(await box.json(['start', id])).toMatchObject({ status: 'completed' });
  expect(box.delivered('done-1.txt', branchOf(2))).toBe('1');
  box.git('branch', '-D', branchOf(1));
  const gone = {
    status: 'blocked',
    agentCalls: 0,
    reason: expect.stringContaining('prerequisite 1 is not done: its change is gone'),
  };
  expect((await box.json(['batch'])).results).toMatchObject([gone]);
  expect(box.calls()).toHaveLength(4);
});

test('a batch keeps the commit, the issues and the prompts that it began with', async () => {
  const box = backlog(
    { 1: '', 2: '' },
    { script: { '1/implement': { ...OWN_FILE, waitFor: 'go' } }, config: { concurrency: 1 } },
  );
  box.write({ '.autoresearch/program.md': 'House rules.' });
  const running = box.json(['batch']);
  await until(() => box.calls().length === 1);
  box.git('switch', '-qc', 'half-done');
  box.commit({ 'half.txt': '' });
  for (const path of ['issues', 'program.md']) rmSync(`${box.dir}/.autoresearch/${path}`, { recursive: true });
  box.release('go');
  expect(statusesOf(await running)).toEqual({ 1: 'completed', 2: 'completed' });
  expect(box.git('rev-parse', `${branchOf(2)}^`)).toBe(box.git('rev-parse', 'main'));
  expect([turnsOf(box, 2), box.calls()[2].prompt.includes('House rules.')]).toEqual([
    ['a implement', 'b review'],
    true,
  ]);
});

test('a squash is seen where the target has changed the lines beside it, and again since', async () => {
  const { box } = await completed({ files: { ...PROJECT, 'list.txt': 'a\nb\nc\nd\n' }, sh: 'echo e >> list.txt' });
  const change = (from) => `sed s/${from}/x/ list.txt > new; mv new list.txt; git commit -qam ${from}`;
  box.sh(
    `${change('b')}; git merge -q --squash ${BRANCH}; git commit -qm sub; ${change('e')}; git branch -qD ${BRANCH}`,
  );
  expect(await status(box)).toMatchObject({ status: 'completed', changeState: 'merged' });
});

test.for([
  ['reset', `git branch -f ${branchOf(1)} main`],
  ['reverted', `git switch -q ${branchOf(1)}; git revert --no-edit HEAD; git switch -q -`],
  ['edited', 'f=.autoresearch/issues/issue-1-part.md; sed s/exists/is\\ empty/ $f > new; mv new $f'],
])('a prerequisite that was %s is not met', async ([, sh]) => {
  const box = withShell(backlog({ 1: '', 2: 'Depends on #1' }));
  await box.json(['start', '1']);
  box.sh(sh);
  expect(await box.json(['start', '2'])).toMatchObject({ status: 'blocked', agentCalls: 0 });
});

test("in a fresh clone, a prerequisite's work is taken from the remote's branch", async () => {
  const box = withShell(backlog({ 1: '', 2: 'Depends on #1' }));
  await box.json(['start', '1']);
  box.sh('git clone -q . ../clone; cp -r .autoresearch ../clone');
  expect(await box.json(['start', '2', '-p', '../clone'])).toMatchObject({ status: 'completed', agentCalls: 2 });
  expect(box.git('-C', '../clone', 'show', `${branchOf(2)}:done-1.txt`)).toBe('1');
});
