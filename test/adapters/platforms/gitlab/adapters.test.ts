import { expect, test } from 'vitest';
import { withChange } from '../contracts/checkout.js';
import { connectedTo } from '../contracts/world.js';
import { summaryWith } from '../local/project.js';
import { gitlabWorld } from './world.js';

const connected = (context) => connectedTo(gitlabWorld, context);
const proposed = async (context) => withChange(await connected(context));
const job = (name, status, more = {}) => ({ name, status, ...more });
const failed = (name, more) => job(name, 'failed', { failure_reason: 'script_failure', ...more });

test('no text that is posted acts as a quick action', async (context) => {
  const { hub, tracker, file } = await connected(context);
  const issue = file({ id: '1' });
  const body = ' /close\nSee\n/usr/bin/env\n\r/Label ~bug\n/mer\rge';
  await tracker.create({ key: 'one', title: 'One', body, labels: [] });
  expect(hub.issues[1].description).toMatch(/^\\\/close\nSee\n\/usr\/bin\/env\n\\\/Label ~bug\n\\\/merge\n/);
  await tracker.report(summaryWith({ issue: '1', reason: 'no\n/close', left: ['/merge'], next: '/reopen' }));
  expect(issue.reports()).toHaveLength(1);
  expect(() => hub.posted('Done.\n/merge')).toThrow('quick action');
});

test("a stranger's edit is seen also where it leaves only a note about a ticked box", async (context) => {
  const { hub, tracker, file, label } = await connectedTo(gitlabWorld, context);
  file({ id: '1', by: 'stranger', body: '- [ ] it works' });
  label('1', 'maintainer', 'ready');
  expect(await tracker.readOffered('1', 'ready')).not.toBeNull();
  hub.issues[0].description = '- [x] it works\n- [ ] it leaks';
  hub.note(hub.issues[0], 'stranger', 'marked the checklist item **it works** as completed', { system: true });
  expect(await tracker.readOffered('1', 'ready')).toBeNull();
});

test("a pipeline's verdict goes by its jobs, its children and outside statuses", async (context) => {
  const { hub, inspect, repository } = await proposed(context);
  hub.pageSize = 1;
  const jobs = [job('build', 'success')];
  const log = 'section_start:1:step\r\u001b[0K$ npm test\n\u001b[31mexpected 2\u001b[0m';
  const cases = [
    [
      { checks: 'green' },
      { jobs: [...jobs, failed('audit', { allow_failure: true }), job('deploy', 'manual', { allow_failure: true })] },
    ],
    [{ checks: 'green' }, { outside: jobs }],
    [{ checks: 'green' }, { jobs, isOnMergedResult: true }],
    [
      { checks: 'none', expectsChecks: true },
      { jobs, sha: repository.tip('main') },
    ],
    [
      { checks: 'none', expectsChecks: true },
      { jobs, sha: 'f'.repeat(40), isOnMergedResult: true },
    ],
    [{ checks: 'pending' }, { jobs, status: 'waiting_for_resource' }],
    [{ checks: 'pending' }, { jobs: [job('build', 'running'), job('deploy', 'manual')] }],
    [{ obstacles: ['"deploy" awaits approval'] }, { jobs: [...jobs, job('deploy', 'manual')] }],
    [{ obstacles: ['"the pipeline" failed to start'] }, { status: 'failed' }],
    [{ obstacles: ['"test" failed to start'] }, { jobs: [failed('test', { failure_reason: 'ci_quota_exceeded' })] }],
    [{ failures: [{ text: 'test: failed\n$ npm test\nexpected 2' }] }, { jobs: [...jobs, failed('test', { log })] }],
    [{ failures: [{ id: 'inner' }] }, { bridges: [job('child', 'failed', { child: { jobs: [failed('inner')] } })] }],
    [
      { failures: [{ text: 'jenkins: failed\nsee there' }] },
      { jobs, outside: [job('jenkins', 'failed', { description: 'see there' })] },
    ],
  ];
  for (const [verdict, pipeline] of cases) {
    hub.ci = ({ request }) => (request ? pipeline : null);
    expect(await inspect(), JSON.stringify(pipeline)).toMatchObject(verdict);
  }
});

test('a refused merge keeps its reason, and no merge goes past a train', async (context) => {
  const { hub, merge, repository, forge } = await proposed(context);
  hub.rules = { review: true };
  expect(await merge()).toMatchObject({ kind: 'refused', reason: expect.stringContaining('not_approved') });
  hub.rules = { isLinear: true };
  repository.commit('main', { 'NEWS.md': '' });
  expect(await merge()).toMatchObject({ kind: 'behind' });
  Object.assign(hub, { rules: {}, mergeLevel: 40, pushRule: { reject_unsigned_commits: true } });
  expect(await merge()).toMatchObject({ kind: 'refused', reason: expect.stringContaining('may not merge into main') });
  expect(await forge.demandsOf('main')).toEqual({ mayMerge: false, needsSignature: true });
  hub.mergeLevel = 30;
  hub.failNext('GET ', { status: 200, body: { ...hub.project, merge_trains_enabled: true } });
  expect(await merge()).toMatchObject({ kind: 'refused', reason: expect.stringContaining('merge trains') });
  hub.lag = 2;
  expect(await merge()).toEqual({ kind: 'accepted' });
});

test("the token's role and scopes are checked, and a rate limit is handed back with its wait", async (context) => {
  const { hub, forge, tracker } = await connected(context);
  hub.scopes = ['read_api', 'write_repository'];
  await expect(forge.check()).rejects.toThrow('lacks the scope api');
  hub.levels.runner = 20;
  await expect(forge.check()).rejects.toThrow('Developer role');
  hub.failNext('GET issues/*', { status: 429, headers: { 'retry-after': '40' } });
  await expect(tracker.read('1')).rejects.toMatchObject({ name: 'TryLater', afterMs: 40_000 });
  expect(hub.writes).toEqual([]);
});

test('what is confidential stays out, an issue with open tasks is left, and a moved one is not done', async (context) => {
  const { hub, tracker } = await connected(context);
  hub.note(hub.issue(1, { description: `Depends on ${hub.pageOf('issues', { iid: 4 })}` }), 'maintainer', 'Hush.', {
    internal: true,
  });
  hub.issue(2, { confidential: true });
  hub.issue(3, { issue_type: 'task', parent: 1 });
  hub.issue(4, { state: 'closed', moved_to_id: 9 });
  const busy = (await tracker.survey(null)).issues.map((listed) => listed.busy);
  expect(busy).toEqual(['it has open sub-issues', expect.stringContaining('confidential'), undefined]);
  expect(await tracker.read('1')).toMatchObject({ body: expect.not.stringContaining('Hush'), dependencies: ['4'] });
  expect(await tracker.stateOf('4')).toMatchObject({ state: 'closed', abandoned: true });
  await expect(tracker.read('2')).rejects.toThrow('confidential');
  hub.project.visibility = 'private';
  expect(await tracker.read('2')).toMatchObject({ id: '2' });
});
