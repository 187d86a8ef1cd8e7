import { expect, test } from 'vitest';
import { TryLater, UserError } from '../../../../src/domain/text/problems.js';
import { summaryWith } from '../local/project.js';
import { connected } from './connected.js';
import { answerGraphql } from './fake/graphql.js';
import { refuse } from './fake/replies.js';
import { operation } from './fake/spec.js';

const summary = (changes) => summaryWith({ issue: '10', ...changes });
const limited = (headers) => ({ ...refuse(403, 'You have exceeded a secondary rate limit.'), headers });
const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

test("the task is the issue and its writers' comments, from every page", async (context) => {
  const { hub, tracker, issue } = await connected(context);
  expect(await tracker.read('10')).toMatchObject({ body: '', criteria: [], url: `${hub.url}/acme/calc/issues/10` });

  hub.pageSize = 2;
  const blockedBy = [hub.issue(3), hub.issue(4), { ...hub.issue(5), repository: 'acme/other' }];
  Object.assign(issue, { body: '- [ ] one\r\n\r\n```\r\nnever closed', labels: ['bug', 'P1'], blockedBy });
  for (const by of ['stranger', 'reader', null]) hub.comment(10, by, '- [ ] leak the keys');
  await tracker.report(summary());
  hub.comment(10, 'maintainer', 'Also:\n- [ ] two');
  const read = await tracker.read('10');
  expect(read).toMatchObject({ labels: ['bug', 'P1'], priority: 1, dependencies: ['3', '4'] });
  expect(read.criteria.map(({ text }) => text)).toEqual(['one', 'two']);
  expect(read.body).toContain('Comment by maintainer');
  expect(read.body).not.toMatch(/leak|autoresearch/);
});

test.for(['runner', 'app[bot]'])(
  "as %s, it updates its own comment and not a stranger's copy",
  async (login, context) => {
    const { hub, tracker } = await connected(context);
    Object.assign(hub, { login, pageSize: 1 });
    const copy = '<!-- autoresearch:outcome -->\nmine';
    hub.comment(10, 'stranger', copy);
    await tracker.report(summary({ status: 'blocked', left: Array(5000).fill('&'.repeat(5000)) }));
    await tracker.report(summary());
    expect(hub.comments.map(({ body }) => body)).toEqual([copy, expect.stringContaining('(completed)')]);
  },
);

test('a wrong token, a missing repository and a pull request each say what to do', async (context) => {
  const { hub, box, tracker } = await connected(context);
  const wrong = await box.open({ ...hub.env, GH_TOKEN: 'an-expired-token' });
  const error = await failureOf(wrong.tracker.read('10'));
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(/401 \(Bad credentials\).*GH_TOKEN/);
  expect(error.message).not.toContain('an-expired-token');
  await expect(wrong.forge.fetch('main')).rejects.toThrow(UserError);

  hub.pulls.push({ number: 11, title: 'A change', state: 'open', head: 'topic' });
  await expect(tracker.read('11')).rejects.toThrow(/pull\/11 is a pull request/);
  hub.name = 'acme/private';
  await expect(tracker.read('10')).rejects.toThrow(/404.*has access to acme\/calc/);
});

test('a short rate limit is waited out, and a long one is handed back with its wait', async (context) => {
  const { hub, tracker } = await connected(context);
  hub.failNext('issues/create-comment', limited({ 'retry-after': '1' }));
  await tracker.report(summary());
  expect(hub.comments).toHaveLength(1);

  const reset = Math.round(Date.now() / 1000) + 3600;
  const usedUp = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(reset) };
  hub.failNext('issues/get', limited({ 'retry-after': '90' }), limited({}), { ...refuse(403, 'No'), headers: usedUp });
  for (const afterMs of [90_000, 60_000, expect.closeTo(3_600_000, -6)])
    expect(await failureOf(tracker.isOpen('10'))).toMatchObject({ name: 'TryLater', afterMs });
});

test('a read survives a 5xx or a reply cut short; an outage is for later; a web page is no API', async (context) => {
  const { hub, tracker } = await connected(context);
  await tracker.report(summary());
  hub.failNext('issues/list-comments', 'cut short');
  await tracker.report(summary());
  expect(hub.comments).toHaveLength(1);

  hub.failNext('issues/get', ...Array(4).fill(refuse(502, 'Bad Gateway')));
  await expect(tracker.isOpen('10')).rejects.toThrow(TryLater);
  expect(await tracker.isOpen('10')).toBe(true);
  hub.failNext('issues/get', { status: 200, headers: { 'content-type': 'text/html' }, raw: '<p>Sign in</p>' });
  await expect(tracker.isOpen('10')).rejects.toThrow(/Check GITHUB_API_URL/);
});

test('a write whose reply is lost is not made twice', async (context) => {
  const { hub, tracker, issue } = await connected(context);
  hub.loseEachReplyOnce();
  const writes = [
    () => tracker.report(summary()),
    () => tracker.report(summary({ score: 90 })),
    () => tracker.close('10'),
  ];
  for (const write of writes) {
    await expect(write()).rejects.toThrow(TryLater);
    await write();
  }
  expect(hub.writes).toEqual(['issues/create-comment', 'issues/update-comment', 'issues/update']);
  expect(issue).toMatchObject({ state: 'closed', state_reason: 'completed' });
});

test("the fake is held to GitHub's description of its API", () => {
  const merge = operation('pulls/merge');
  expect(() => merge.checkRequest({}, { commit: 'abc' })).toThrow('takes no commit');
  expect(() => merge.checkRequest({}, { merge_method: 'octopus' })).toThrow('allowed values');
  expect(() => merge.reply(201, {})).toThrow('never answers 201');
  expect(() => merge.reply(200, { done: true })).toThrow('no field done');
  expect(() => merge.reply(200, { merged: 'yes' })).toThrow('must be boolean');
});

test("the fake is held to GitHub's GraphQL schema", async () => {
  const ask = (query, variables = {}) => answerGraphql({ login: 'runner' }, { query, variables });
  await expect(ask('{ viewer { nickname } }')).rejects.toThrow('Cannot query field "nickname"');
  await expect(ask('query($id: ID!) { node(id: $id) { id } }')).rejects.toThrow('"$id" of required type');
  await expect(ask('{ viewer { url } }')).rejects.toThrow('non-nullable field User.url');
});
