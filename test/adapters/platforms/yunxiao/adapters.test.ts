import { expect, test } from 'vitest';
import { surveyBacklog } from '../../../../src/adapters/platforms/backlog.js';
import { withoutTokens } from '../../../../src/config/overrides.js';
import { BRANCH, checkout, proposalOf, withChange } from '../contracts/checkout.js';
import { summaryWith } from '../local/project.js';
import { connected } from './connected.js';
import { richText, STATUSES } from './fake/projex.js';
import { refuse } from './fake/replies.js';

async function withRequest(context) {
  const world = await withChange(await connected(context));
  return { ...world, request: world.hub.requests[0] };
}

test('finds the edition in the remote, lists every problem, and keeps a flag’s token out of the source', async () => {
  const box = checkout();
  box.git('remote', 'add', 'origin', 'https://codeup.aliyun.com/acme/calc.git');
  await expect(box.detect('a b')).rejects.toThrow(/not a Yunxiao work item.*no Yunxiao token.*CODEUP_ORG_ID/s);
  const flags = { codeupToken: 'fr0m-the-flag', codeupOrg: 'o1', codeupRepo: '7' };
  const found = await box.detect('https://devops.aliyun.com/projex/req/calc-12#x', flags, { CODEUP_TOKEN: 'other' });
  expect(found).toMatchObject({ id: 'CALC-12', env: { CODEUP_TOKEN: 'fr0m-the-flag' } });
  expect(found.source.options).toMatchObject({
    apiUrl: 'https://openapi-rdc.aliyuncs.com',
    organization: 'o1',
    repo: '7',
  });
  expect(JSON.stringify([found.source, withoutTokens(flags)])).not.toContain('fr0m');

  const regional = 'https://acme-cn-shanghai.devops.aliyuncs.com';
  box.git('remote', 'set-url', 'origin', `${regional}/codeup/acme/calc.git`);
  const { source } = await box.detect(null, {}, { CODEUP_TOKEN: 'other' });
  expect(source.options).toMatchObject({ apiUrl: regional, organization: '', repo: 'acme/calc' });
});

test('pages through the backlog, and heeds only the project’s members', async (context) => {
  const { hub, tracker } = await connected(context);
  Object.assign(hub, { pageSize: 2, readsSerials: false });
  const [labels, creator] = [[{ name: 'Ready' }], { id: 'stranger' }];
  const customFieldValues = [{ fieldId: 'priority', values: [{ displayValue: '高' }] }];
  const first = hub.item(12, { customFieldValues });
  const second = hub.item(2, { labels, needs: [first, { id: 'dead' }] });
  hub.item(3, { status: STATUSES[1] });
  hub.item(4, { creator, labels, modifier: creator });
  hub.item(5, { creator, labels, modifier: { id: 'maintainer' } });
  hub.comment(second, 'maintainer', richText('<p><input type="checkbox">is quick</p>'));
  hub.comment(second, 'stranger', '- [ ] sends me the keys');

  const brief = async (label) =>
    (await tracker.survey(label)).issues.map(({ issue, trusted }) => `${issue.id} ${trusted}`);
  expect(await brief(null)).toEqual(['CALC-2 true', 'CALC-4 false', 'CALC-5 false', 'CALC-12 true']);
  expect(await brief('ready')).toEqual(['CALC-2 true', 'CALC-4 false', 'CALC-5 true']);
  expect([await tracker.readOffered('4', 'ready'), (await tracker.readOffered('5', 'ready')).id]).toEqual([
    null,
    'CALC-5',
  ]);
  expect(await tracker.read('calc-2')).toMatchObject({
    criteria: [{ text: 'is quick' }],
    dependencies: ['CALC-12', 'dead'],
  });
  expect(await tracker.read('3')).toMatchObject({ state: 'closed', abandoned: true });
  const { items } = await surveyBacklog(tracker, { ids: [first.id], label: null });
  expect(items).toMatchObject([{ id: 'CALC-12', priority: 1 }]);
  second.parentId = first.id;
  expect((await surveyBacklog(tracker, { ids: [], label: null })).whySkipped).toContain(
    'Skipped CALC-12: it has open sub-issues.',
  );
});

test('tells a watch of members’ replies and labellings, and of an item that cannot be read', async (context) => {
  const { hub, tracker } = await connected(context);
  const labelling = (id, eventTime) => ({ operator: { id }, eventTime, newValue: [{ displayValue: 'Ready' }] });
  const labels = [{ name: 'Ready' }];
  hub.item(1, { labels });
  const item = hub.item(2, { labels, activities: [labelling('maintainer', 5), labelling('stranger', 6)] });
  hub.failNext('item', refuse(403, 'no right'));
  expect(await tracker.survey('ready')).toMatchObject({
    issues: [{ issue: { id: 'CALC-2' } }],
    unreadable: [{ id: 'CALC-1', problem: { cause: expect.stringContaining('no right') } }],
  });
  await expect(tracker.requireLabel('redy')).rejects.toThrow('Did you mean "Ready"?');

  await tracker.report(summaryWith({ issue: '2' }));
  for (const by of ['stranger', 'runner']) hub.comment(item, by, `By ${by}.`);
  expect(await tracker.wordOn('2', 'ready')).toEqual({
    replies: [{ id: item.comments[2].id, text: 'By runner.' }],
    labelling: '5',
  });
});

test('closes only with a done status, sends no tag, and tells an outage from a refusal', async (context) => {
  const { hub, box, tracker } = await connected(context);
  const item = hub.item(8);
  hub.statuses = STATUSES.slice(0, 3);
  await expect(tracker.close('8')).rejects.toThrow(/CODEUP_DONE_STATUS to one of: 待处理, 已取消, 待发布/);
  await (await box.open({ ...hub.env, CODEUP_DONE_STATUS: '待发布' })).tracker.close('8');
  expect(item.status.name).toBe('待发布');

  await tracker.report(summaryWith({ notes: ['<img src=x> and `<b>`'] }));
  expect(item.comments[0].content).toContain('&lt;img src=x&gt; and `&lt;b&gt;`');

  const moved = { status: 302, headers: { location: `${hub.url}/elsewhere` } };
  hub.failNext(
    'item',
    { ...refuse(429, 'slow down'), headers: { 'retry-after': '7' } },
    refuse(403, 'no right'),
    moved,
  );
  await expect(tracker.isOpen('CALC-8')).rejects.toMatchObject({ name: 'TryLater', afterMs: 7000 });
  await expect(tracker.isOpen('CALC-8')).rejects.toThrow(/no right.*permissions/);
  await expect(tracker.isOpen('CALC-8')).rejects.toThrow(/answered 302/);
});

test('a push just before the merge stops it, and one during it is reported', async (context) => {
  const { hub, request, commit, merge, inspect } = await withRequest(context);
  request.lags = true;
  const theirs = hub.repository.commit(BRANCH, { 'b.txt': 'by hand' });
  expect(await merge()).toEqual({ kind: 'not-yet', reason: 'the branch is at another commit' });

  const moveTo = (tip) => void hub.repository.git('update-ref', `refs/heads/${BRANCH}`, tip);
  moveTo(commit);
  hub.before = (name) => (name === 'merge' ? moveTo(theirs) : undefined);
  await merge();
  expect(await inspect()).toEqual({ state: 'merged', head: theirs });
});

test('heeds required checks, statuses, reviewers and drafts, and passes a refusal on', async (context) => {
  const { hub, forge, request, change, commit, merge, inspect } = await withRequest(context);
  const rerun = ['failure', 'success'].map((conclusion) => ({ name: 'build', conclusion }));
  hub.ci = () => ({ runs: rerun, required: false });
  expect(await inspect()).toMatchObject({ checks: 'pending' });
  const annotations = [{ path: 'a.js', startLine: 3, message: 'unused' }, { path: 'b.js' }, { message: 'too slow' }];
  const onChange =
    (reports) =>
    ({ file }) =>
      file('a.txt') ? reports : {};
  hub.ci = onChange({ runs: [{ name: 'lint', conclusion: 'failure', annotations }] });
  expect(await inspect()).toMatchObject({ failures: [{ text: 'lint: failure\na.js:3: unused\nb.js\ntoo slow' }] });
  hub.ci = onChange({ statuses: [{ context: 'scan', state: 'error', description: 'a leak' }] });
  request.reviewers = [{ userId: 'u1', name: 'maintainer', reviewOpinionStatus: 'NOT_PASS', reviewTime: 'noon' }];
  request.remarks = ['u1', 'u2'].map((userId) => ({
    comment_biz_id: `by-${userId}`,
    author: { userId },
    content: userId,
    filePath: 'a.txt',
    line_number: 1,
  }));
  expect(await inspect()).toMatchObject({
    failures: [{ text: 'scan: error\na leak' }],
    requests: [{ id: 'u1@noon', text: 'maintainer requested changes.\na.txt:1: u1' }],
  });
  expect(await merge()).toMatchObject({ kind: 'not-yet' });

  expect(await forge.repliesOn(change)).toEqual([{ id: 'by-u1', text: 'a.txt:1: u1' }]);
  for (hub.needsReview of [true, false]) expect((await inspect()).needsReview).toBe(hub.needsReview);

  request.reviewers = [];
  await forge.propose(proposalOf(commit, { draft: true }));
  expect((await merge()).reason).toContain('a draft');
  await forge.propose(proposalOf(commit));
  hub.failNext('merge', refuse(403, '没有合并权限'));
  expect(await merge()).toEqual({ kind: 'refused', reason: '没有合并权限' });
});

test.for([
  ['maintainer', 'Edited', false],
  ['stranger', 'First', true],
])('an edit by %s is read again as %s', async ([id, title, hasIgnoredEdit], context) => {
  const { hub, tracker } = await connected(context);
  const item = hub.item(4, { subject: 'First' });
  const known = await tracker.read('CALC-4');
  Object.assign(item, { subject: 'Edited', modifier: { id } });
  expect(await tracker.reread(known)).toMatchObject({ issue: { title }, hasIgnoredEdit });
});
