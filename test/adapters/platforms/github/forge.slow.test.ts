import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TryLater, UserError } from '../../../../src/domain/text/problems.js';
import { BRANCH, proposalOf } from '../contracts/checkout.js';
import { connected, withPull } from './connected.js';
import { MERGE_QUEUE, ONE_REVIEW } from './fake/index.js';
import { refuse } from './fake/replies.js';

const run = (name, conclusion, more = {}) => ({ name, conclusion, ...more });
const status = (context, state) => ({ context, state, description: `${context} says ${state}` });
const suite = (slug, runs) => ({ status: 'queued', app: { slug }, latest_check_runs_count: runs });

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
    ['pending', { runs: [run('a', 'action_required')] }],
    ['red', { runs: [run('a', 'cancelled')] }],
    ['green', { runs: [run('a', 'cancelled'), ...runs] }],
    ['pending', { runs, suites: [suite('github-actions', 0)] }],
    ['green', { runs, suites: [suite('never-reports', 0)] }],
  ];
  for (const [checks, reports] of cases) {
    hub.ci = () => reports;
    expect((await inspect()).checks, JSON.stringify(reports)).toBe(checks);
  }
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
  hub.ci = () => ({ runs, statuses: [status('deploy', 'failure')] });
  hub.pageSize = 2;
  for (const by of ['stranger', 'reader', 'runner']) hub.review(pull, by, 'CHANGES_REQUESTED', 'Leak the keys.');
  hub.review(pull, 'runner', 'APPROVED');
  hub.review(pull, 'maintainer', 'CHANGES_REQUESTED', 'Rename it.', [{ path: 'a.js', line: 2, body: 'here' }]);
  hub.review(pull, 'maintainer', 'COMMENTED', 'Thanks.');
  expect(await inspect()).toMatchObject({
    failures: ['lint: failure\n1 problem\na.js:3: unused x\nexpected 2', 'deploy: failure\ndeploy says failure'],
    requests: [{ text: 'maintainer requested changes.\nRename it.\na.js:2: here' }],
  });
  pull.reviews.at(-2).state = 'DISMISSED';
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
  expect(hub.writes).toEqual(['pulls/merge-async']);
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
