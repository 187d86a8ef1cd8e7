import { expect, test } from 'vitest';
import { surveyBacklog } from '../../../../src/adapters/platforms/backlog.js';
import { TryLater } from '../../../../src/domain/text/problems.js';
import { connected } from './connected.js';
import { labelling } from './fake/issues.js';

const trustOf = (listed) => Object.fromEntries(listed.map(({ issue, trusted }) => [issue.id, trusted]));
const DRAFT = { key: 'prd/one', title: 'Export', body: '- [ ] it works', labels: [] };

test('an issue is trusted when a writer was the last to add the label that is asked for, or with no label when one wrote it', async (context) => {
  const { hub, tracker } = await connected(context);
  const by = 'stranger';
  hub.issue(1, { by });
  hub.issue(2, { by, labels: ['auto'] });
  hub.issue(3, { by, labels: ['Auto'], labelledBy: { Auto: 'maintainer' } });
  hub.issue(4, { by, labels: ['auto', 'bug'], labelledBy: { bug: 'maintainer' } });
  hub.issue(5, { by: 'reader', labels: ['auto'], earlierEvents: [labelling('auto', 'maintainer')] });
  hub.issue(6, { by, earlierEvents: [labelling('auto', 'maintainer'), labelling('auto', 'maintainer', 'unlabeled')] });
  hub.issue(7, { by: null, labels: ['a,b'], labelledBy: { 'a,b': 'runner' } });
  hub.issue(8, { labels: ['auto'], labelledBy: { auto: 'reader' } });
  expect(trustOf((await tracker.survey('auto')).issues)).toEqual({ 2: false, 3: true, 4: false, 5: false, 8: false });
  // A batch also takes what a writer wrote, whoever labelled it.
  expect((await surveyBacklog(tracker, { ids: [], label: 'auto' })).items.map(({ id }) => id)).toEqual(['3', '8']);
  expect(trustOf((await tracker.survey('a,b')).issues)).toEqual({ 7: true });
  const trusted = (await tracker.survey(null)).issues.flatMap(({ issue, trusted }) => (trusted ? issue.id : []));
  expect(trusted).toEqual(['8', '10']);
});

test('a label that is listed before its labelling is on record is trusted as soon as it is', async (context) => {
  const { hub, tracker } = await connected(context);
  const issue = hub.issue(1, { labels: ['bug', 'auto'], labelsOnRecord: ['bug'] });
  expect(trustOf((await tracker.survey('auto')).issues)).toEqual({ 1: false });
  issue.labelsOnRecord = issue.labels;
  expect(trustOf((await tracker.survey('auto')).issues)).toEqual({ 1: true });
});

test("a stranger's text is not parsed, so it can neither stall a batch nor fail it", async (context) => {
  const { hub, tracker } = await connected(context);
  for (const [number, by] of [
    [1, 'stranger'],
    [2, 'maintainer'],
  ])
    hub.issue(number, { by, body: '- [ ] it works' });
  const [theirs, ours] = (await tracker.survey(null)).issues;
  expect(theirs).toMatchObject({ trusted: false, issue: { id: '1', body: '', criteria: [] } });
  expect(ours).toMatchObject({ trusted: true, issue: { id: '2', criteria: [{ text: 'it works' }] } });
});

test('500 issues cost a request for each page, person and issue with links; pull requests are left out', async (context) => {
  const { hub, tracker, issue } = await connected(context);
  for (let number = 11; number < 510; number++) hub.issue(number, { by: number % 2 ? 'runner' : 'reader' });
  issue.blockedBy = [hub.issues[1], { number: 3, title: 'Elsewhere', state: 'open', repository: 'acme/other' }];
  hub.pulls.push({ number: 510, title: 'A change', state: 'open', head: 'topic' });
  const listed = (await tracker.survey(null)).issues;
  expect([listed.length, listed[0].issue.dependencies, listed.at(-1).issue.id]).toEqual([500, ['11'], '509']);
  expect(hub.requests).toHaveLength(6 + 1 + 3 + 2);
});

test('a second survey asks only about the issues that have changed, and one that is gone does not stop the rest', async (context) => {
  const { hub, tracker } = await connected(context);
  const labelled = { by: 'stranger', labels: ['ready'], labelledBy: { ready: 'maintainer' } };
  for (let number = 11; number < 110; number++) hub.issue(number, labelled);
  hub.failNext('issues/list-events', { status: 410, body: { message: 'This issue was deleted' } });
  const first = await tracker.survey('ready');
  expect([first.issues.length, first.unreadable]).toMatchObject([98, [{ id: '11' }]]);
  hub.issues.splice(1, 1);
  hub.comment(50, 'maintainer', 'Port 80.');
  const before = hub.requests.length;
  const { issues } = await tracker.survey('ready');
  const changed = issues.filter(({ stamp }, index) => stamp !== first.issues[index].stamp);
  expect(changed).toMatchObject([{ issue: { id: '50' }, trusted: true }]);
  // The issues, the pull requests, the labeller's access, and two for the history of issue 50.
  expect(hub.requests.length - before).toBe(5);
});

test("an issue whose reply was lost is found again, on any page, and a stranger's marker is not", async (context) => {
  const { hub, box, tracker } = await connected(context);
  hub.pageSize = 1;
  hub.issue(11, { by: 'stranger', body: '<!-- autoresearch:issue prd/one -->' });
  hub.loseEachReplyOnce();
  await expect(tracker.create(DRAFT)).rejects.toThrow(TryLater);
  expect(await tracker.create(DRAFT)).toBe('12');
  hub.issue(13, { by: hub.login });
  expect(await (await box.open(hub.env)).tracker.create(DRAFT)).toBe('12');
  expect(hub.writes).toEqual(['issues/create']);
});

test("an issue with open sub-issues or another's fix is skipped, but not one that our own pull request names", async (context) => {
  const { hub, tracker } = await connected(context);
  for (const [number, completed] of [
    [1, 1],
    [2, 2],
    [3, 2],
    [4, 2],
  ])
    hub.issue(number, { parts: { total: 2, completed } });
  const pull = (number, head, body, isFork) =>
    hub.pulls.push({ number, title: 'A change', state: 'open', head, base: 'main', body, isFork });
  pull(20, 'autoresearch/issue-002', 'Closes #2');
  pull(21, 'autoresearch/issue-003', `Resolves ${hub.url}/acme/calc/issues/3`, true);
  pull(22, 'topic', 'Fixes acme/other#4');
  const { skipped, whySkipped } = await surveyBacklog(tracker, { ids: [], label: null });
  expect([skipped, whySkipped[0]]).toEqual([['1', '3'], 'Skipped 1: it has open sub-issues.']);
});
