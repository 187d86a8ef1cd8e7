import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadSettings } from '../../../../src/config/load.js';
import { nextPollMs } from '../../../../src/domain/delivery/poll.js';
import { TryLater, UserError } from '../../../../src/domain/text/problems.js';
import { BRANCH, proposalOf } from '../contracts/checkout.js';
import { connected, withPull } from './connected.js';
import { MERGE_QUEUE, ONE_REVIEW } from './fake/index.js';
import { refuse } from './fake/replies.js';

const run = (name, conclusion, more = {}) => ({ name, conclusion, ...more });
const status = (context, state) => ({ context, state, description: `${context} says ${state}` });
const suite = (slug, runs) => ({ status: 'queued', app: { slug }, latest_check_runs_count: runs });
const dead = (conclusion) => ({ ...suite('github-actions', 0), id: 1, status: 'completed', conclusion });
const workflow = (check_suite_id, workflow_id, event = 'pull_request') => ({ check_suite_id, workflow_id, event });
const onPull =
  (reports) =>
  ({ pull }) =>
    pull ? reports : {};
const twice = [run('a', 'failure', { suite: 1 }), run('a', 'success', { suite: 2 })];

test('access is proved without writing anything', async (context) => {
  const { hub, forge } = await connected(context);
  for (const name of ['git-receive-pack', 'checks/list-for-ref', 'pulls/list']) {
    hub.failNext(name, refuse(403, 'Resource not accessible by personal access token'));
    await expect(forge.check()).rejects.toThrow(UserError);
  }
  await forge.check();
  hub.settings.permissions.push = false;
  await expect(forge.check()).rejects.toThrow('cannot write to acme/calc');
  expect(hub.writes).toEqual([]);
});

test('an approval that classic protection wants is missed until it is given', async (context) => {
  const { hub, inspect } = await withPull(context);
  Object.assign(hub, { classicApprovals: 2, needsSignatures: true });
  for (const by of ['maintainer', 'runner']) {
    expect((await inspect()).needsReview).toBe(true);
    hub.review(hub.pulls[0], by, 'APPROVED');
  }
  expect((await inspect()).needsReview).toBe(false);
});

test('CI is every page of check runs and statuses, and what is required or still to come', async (context) => {
  const { hub, inspect } = await withPull(context);
  hub.pageSize = 2;
  const runs = [run('a', 'success'), run('b', 'neutral'), run('c', 'skipped')];
  const statuses = [status('x', 'success'), status('y', 'success')];
  const cases = [
    ['green', { runs }],
    ['green', { statuses }],
    ['skipped', { runs: runs.slice(1) }],
    ['red', { runs: [...runs, run('d', 'timed_out')] }],
    ['red', { runs, statuses: [...statuses, status('z', 'error')] }],
    ['pending', { runs, statuses: [...statuses, status('z', 'pending')] }],
    ['stuck', { runs: [run('a', 'action_required')] }],
    ['stuck', { runs: [run('a', null, { status: 'waiting' })] }],
    ['stuck', { runs: [run('a', 'cancelled')] }],
    ['red', { runs: [run('a', 'cancelled'), run('b', 'failure')] }],
    [
      'stuck',
      {
        runs: [...'abcdefg'].map((name) =>
          run(name, 'failure', { summary: 'The job was not started because payments have failed.' }),
        ),
      },
    ],
    ...['startup_failure', 'failure', 'action_required'].map((conclusion) => ['stuck', { suites: [dead(conclusion)] }]),
    ['stuck', { runs, suites: [dead('startup_failure')] }],
    [
      'green',
      {
        runs,
        suites: [dead('startup_failure'), { ...dead('success'), id: 2 }],
        workflows: [workflow(1, 7), workflow(2, 7)],
      },
    ],
    ['green', { runs: twice, workflows: [workflow(1, 7), workflow(2, 7)] }],
    ['red', { runs: twice, workflows: [workflow(1, 7), workflow(2, 8)] }],
    ['red', { runs: twice, workflows: [workflow(1, 7), workflow(2, 7, 'push')] }],
    ['red', { runs: twice }],
    ['stuck', { statuses: [{ context: 'ci', state: 'error', description: 'Build was killed' }] }],
    ['green', { runs: [run('a', 'cancelled'), ...runs] }],
    ['pending', { runs, suites: [suite('github-actions', 1)] }],
    ['green', { runs, suites: [suite('never-reports', 0)] }],
  ];
  for (const [checks, reports] of cases) {
    hub.ci = onPull(reports);
    expect((await inspect()).checks, JSON.stringify(reports)).toBe(checks);
  }
  expect((await inspect()).expectsChecks).toBe(false);
  hub.ci = onPull({ runs, suites: [suite('github-actions', 0)] });
  expect(await inspect()).toMatchObject({ checks: 'green', expectsChecks: true });
  const parameters = { required_status_checks: [{ context: 'late' }], strict_required_status_checks_policy: false };
  for (const [checks, rules, protectedBy] of [
    ['pending', [{ type: 'required_status_checks', parameters }], []],
    ['pending', [], ['late']],
    ['green', [], ['a']],
  ]) {
    Object.assign(hub, { rules, protectedBy });
    expect((await inspect()).checks).toBe(checks);
  }
});

test("a failure comes with its summary, annotations and log; requests come only from writers' standing reviews", async (context) => {
  const { hub, pull, inspect } = await withPull(context);
  const annotations = [{ path: 'a.js', start_line: 3, message: 'unused x' }];
  const log = '2026-01-01T00:00:00.0Z \u001b[31mexpected 2\u001b[0m\n##[error]Exit 1\nCleaning up';
  const runs = [run('lint', 'failure', { summary: '1 problem', annotations, log })];
  hub.ci = onPull({ runs, statuses: [status('deploy', 'failure')] });
  hub.pageSize = 2;
  for (const by of ['stranger', 'reader', 'runner']) hub.review(pull, by, 'CHANGES_REQUESTED', 'Leak the keys.');
  hub.review(pull, 'runner', 'APPROVED');
  hub.review(pull, 'maintainer', 'CHANGES_REQUESTED', 'Rename it.', [{ path: 'a.js', line: 2, body: 'here' }]);
  hub.review(pull, 'maintainer', 'COMMENTED', 'Thanks.');
  expect(await inspect()).toMatchObject({
    failures: [
      { text: 'lint: failure\n1 problem\na.js:3: unused x\nexpected 2' },
      { text: 'deploy: failure\ndeploy says failure' },
    ],
    requests: [{ text: 'maintainer requested changes.\nRename it.\na.js:2: here' }, { text: '' }],
  });
  pull.reviews.at(-2).state = 'DISMISSED';
  expect((await inspect()).requests).toMatchObject([{ text: expect.stringContaining('a.js:2: here') }]);
  pull.reviews.at(-2).comments[0].isResolved = true;
  hub.review(pull, 'runner', 'PENDING', '', [{ path: 'a.js', line: 2, body: 'not sent yet' }]);
  expect((await inspect()).requests).toEqual([]);
});

test.for([
  ['squash', {}, []],
  ['rebase', { allow_squash_merge: false }, []],
  ['merge', {}, ['merge']],
])('merges by %s where that is the first method allowed', async ([method, settings, allowed], context) => {
  const { hub, merge } = await withPull(context);
  Object.assign(hub.settings, settings);
  const parameters = { ...ONE_REVIEW.parameters, required_approving_review_count: 0, allowed_merge_methods: allowed };
  Object.assign(hub, { mergeabilityLag: 1, rules: allowed.length > 0 ? [{ ...ONE_REVIEW, parameters }] : [] });
  expect(await merge()).toEqual({ kind: 'accepted' });
  expect(hub.merges).toMatchObject([{ method }]);
  expect(hub.repository.git('log', '-1', '--format=%B', 'main')).toBe('feat: subject (#11)\n\nIssue: #10');
});

test("a refusal keeps its reason, and an administrator's token skips no review", async (context) => {
  const { hub, pull, merge } = await withPull(context);
  hub.failNext('pulls/merge', refuse(405, 'Base branch was modified.'), refuse(405, 'Commits must be signed.'));
  expect(await merge()).toEqual({ kind: 'not-yet', reason: 'Base branch was modified.' });
  expect(await merge()).toEqual({ kind: 'refused', reason: 'Commits must be signed.' });
  hub.review(pull, 'runner', 'CHANGES_REQUESTED');
  expect(await merge()).toEqual({ kind: 'not-yet', reason: 'a maintainer has requested changes' });
  pull.reviews = [];
  Object.assign(hub, { login: 'maintainer', rules: [ONE_REVIEW] });
  expect(await merge()).toMatchObject({ kind: 'refused', reason: expect.stringContaining('required review') });
  hub.review(pull, 'runner', 'APPROVED');
  hub.before = (name) => name === 'pulls/merge' && hub.repository.commit(BRANCH, { 'late.txt': '' });
  expect(await merge()).toMatchObject({ kind: 'not-yet' });
  expect(hub.merges).toEqual([]);
});

test('a merge queue may refuse, and is joined once even if the reply is lost', async (context) => {
  const { hub, pull, merge, inspect } = await withPull(context);
  hub.rules = [MERGE_QUEUE, ONE_REVIEW];
  expect(await merge()).toEqual({ kind: 'refused', reason: 'A review is required.' });
  hub.review(pull, 'maintainer', 'APPROVED');
  hub.writes = [];
  hub.loseEachReplyOnce();
  await expect(merge()).rejects.toThrow(TryLater);
  expect(await merge()).toEqual({ kind: 'accepted' });
  expect(await inspect()).toMatchObject({ state: 'open', queued: true });
  expect(hub.writes).toEqual(['graphql/mutation']);
});

test('where there are no drafts, the title says that the work is unfinished', async (context) => {
  const { hub, box, forge } = await connected(context);
  hub.hasDrafts = false;
  const commit = box.version({ 'a.txt': '' });
  for (const draft of [true, false, true]) {
    await forge.propose(proposalOf(commit, { draft }));
    expect(hub.pulls).toMatchObject([{ draft: false, title: `${draft ? 'WIP: ' : ''}feat: Add subtraction` }]);
  }
});

test('a write whose reply is lost is not made twice', async (context) => {
  const { hub, box, forge } = await connected(context);
  const commit = box.version({ 'a.txt': '' });
  const lost = hub.loseEachReplyOnce();
  const retried = (verb) =>
    verb().catch((error) => (error instanceof TryLater ? retried(verb) : Promise.reject(error)));
  const { change } = await retried(() => forge.propose(proposalOf(commit, { draft: true })));
  expect(hub.pulls).toMatchObject([{ draft: true }]);
  await retried(() => forge.propose(proposalOf(commit, { body: 'Now finished.' })));
  expect(await retried(() => forge.merge(change, { commit, target: 'main', message: 'a' }))).toEqual({
    kind: 'accepted',
  });
  await retried(() => forge.deleteBranch(BRANCH, commit));
  expect(lost).toEqual(['git/push', 'pulls/create', 'graphql/mutation', 'pulls/update', 'pulls/merge', 'git/delete']);
  expect(hub.writes).toEqual(lost);
});

test('a push runs no hook, shows the token in no argument, and yields to one that gets there first', async (context) => {
  const { hub, box } = await connected(context);
  const commit = box.version({ 'a.txt': '' });
  box.write({ '.git/hooks/pre-push': '#!/bin/sh\nexit 1\n' });
  chmodSync(join(box.dir, '.git/hooks/pre-push'), 0o755);
  box.git('config', `http.${hub.url}/.extraHeader`, 'Authorization: Basic left-by-ci');
  const { forge } = await box.open({ ...hub.env, GIT_TRACE: join(box.dir, 'trace') });
  await forge.propose(proposalOf(commit));
  expect(box.read('trace')).toContain('force-with-lease');
  for (const form of [hub.token, btoa(`x-access-token:${hub.token}`)]) expect(box.read('trace')).not.toContain(form);

  let theirs = null;
  hub.before = (name) => {
    if (name === 'git-receive-pack') theirs ??= hub.repository.commit(BRANCH, { 'b.txt': '' });
  };
  const pushed = await forge.propose(proposalOf(box.version({ 'a.txt': 'next' }), { replaces: [commit] }));
  expect(pushed).toEqual({ kind: 'foreign', commit: theirs });
  expect(hub.repository.tip(BRANCH)).toBe(theirs);
});

test('a rule that wants signatures is known, in a ruleset or in classic protection', async (context) => {
  const { hub, forge } = await connected(context);
  const needs = async (state) => Object.assign(hub, state) && (await forge.demandsOf('main')).needsSignature;
  expect(await needs({ protectedBy: ['build'] })).toBe(false);
  expect(await needs({ needsSignatures: true })).toBe(true);
  expect(await needs({ needsSignatures: false, rules: [{ type: 'required_signatures' }] })).toBe(true);
});

test('a page that is added after a full one is seen, although that one has not changed', async (context) => {
  const { hub, pull, inspect } = await withPull(context);
  for (let nth = 0; nth < 100; nth++) hub.review(pull, 'maintainer', 'COMMENTED');
  expect((await inspect()).requests).toEqual([]);
  hub.review(pull, 'maintainer', 'CHANGES_REQUESTED');
  expect((await inspect()).requests).toHaveLength(1);
});

test('eight runs that wait an hour for CI use at most 1,000 counted requests', async (context) => {
  const { hub, box } = await connected(context);
  const { timeouts } = loadSettings({ projectDir: box.dir, flags: {}, env: box.env });
  hub.rules = [MERGE_QUEUE, ONE_REVIEW];
  let now = 0;
  // A job ends every five minutes.
  hub.ci = () => ({
    runs: Array.from({ length: 13 }, (_, nth) => run(`job ${nth}`, now > (nth + 1) * 300_000 ? 'success' : null)),
  });
  const runs = [];
  for (const number of [1, 2, 3, 4, 5, 6, 7, 8]) {
    const commit = box.version({ 'a.txt': String(number) });
    hub.issue(number);
    const { change } = await (await box.open(hub.env)).forge.propose(proposalOf(commit, { branch: `issue-${number}` }));
    runs.push({ id: String(number), change, commit });
  }
  hub.counted = [];
  const { tracker, forge } = await box.open(hub.env);
  const look = async ({ id, change, commit }) =>
    (await tracker.isOpen(id)) && (await forge.inspect(change, commit)).checks;
  for (; now <= 3_600_000; now += nextPollMs(now, timeouts))
    expect(await Promise.all(runs.map(look))).toEqual(Array(8).fill('pending'));
  expect(hub.counted.length).toBeLessThanOrEqual(1000);
});
