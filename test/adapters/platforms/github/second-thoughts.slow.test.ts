import { test } from 'vitest';
import { HAPPY, sub } from '../../../support/scenario.js';
import { BRANCH } from '../contracts/checkout.js';
import { PASSING } from './fake/index.js';
import { refuse } from './fake/replies.js';
import { duringCi, hosted } from './hosted.js';

const PENDING = { runs: [{ name: 'build', status: 'in_progress', conclusion: null }] };
const RED = { runs: [{ name: 'build', conclusion: 'failure', summary: 'bad' }] };

test.concurrent('CI that outlasts its timeout needs a person; -c keeps --merge never, and a skipped check has ended', async (context) => {
  const { box, hub } = await hosted(context, { config: { timeouts: { ci: '1s', ciGrace: '100ms' } } });
  hub.ci = () => PENDING;
  context.expect(await box.start('--merge', 'never')).toMatchObject({ status: 'needs_human' });
  hub.ci = () => ({ runs: [{ name: 'build', conclusion: 'neutral' }] });
  context.expect(await box.start('-c')).toMatchObject({ status: 'completed', agentCalls: 0 });
  context.expect(hub.merges).toEqual([]);
});

test.concurrent("--again keeps a person's commit, and a rejection during CI ends the run, for a batch too", async (context) => {
  const { box, hub } = await hosted(context, { script: { ...HAPPY, fix: { write: sub('fixed') } } });
  hub.ci = ({ file, pull }) => (!pull || file('src/sub.js').includes('fixed') ? PASSING : RED);
  duringCi(hub, () => hub.repository.commit(BRANCH, { 'NOTES.md': 'by hand' }));
  await box.start('--merge', 'never');
  hub.ci = () => PENDING;
  const again = box.cli(['start', '10', '--again', '--merge', 'approve']);
  await new Promise((resolve) => again.stdout.on('data', (text) => /Waiting: CI/.test(text) && resolve()));
  await box.cli(['approve', '10', '--reject']);
  context.expect((await again).stdout).toContain('aborted: a person rejected the change');
  context.expect(hub.repository.git('ls-tree', '--name-only', BRANCH)).toContain('NOTES.md');
  const { results } = await box.json(['batch']);
  context
    .expect(results)
    .toMatchObject([{ status: 'blocked', agentCalls: 0, reason: context.expect.stringContaining('rejected') }]);
});

test.concurrent('a commit that was taken out of the target is not merged back', async (context) => {
  const { box, hub } = await hosted(context);
  const before = hub.repository.tip('main');
  hub.repository.commit('main', { 'LEAK.txt': 'oops' });
  duringCi(hub, () => hub.repository.git('update-ref', 'refs/heads/main', before));
  context.expect(await box.start()).toMatchObject({ status: 'needs_human' });
  context.expect(hub.repository.tip('main')).toBe(before);
});

test.concurrent('a target that moves during an outage of the merge call is gated before the retry', async (context) => {
  const { box, hub } = await hosted(context);
  let moved = null;
  hub.before = (name) => {
    if (name !== 'pulls/merge' || moved) return undefined;
    moved = hub.repository.commit('main', { 'other.txt': 'meanwhile' });
    return refuse(502, 'Bad Gateway');
  };
  const { status, commit } = await box.start();
  context.expect(status).toBe('completed');
  context.expect(hub.repository.git('rev-parse', 'main^{tree}')).toBe(box.git('rev-parse', `${commit}^{tree}`));
});

test.concurrent('a merge that reached the target and was never recorded is paid for no further', async (context) => {
  const { box, hub, issue } = await hosted(context);
  const { repository } = hub;
  hub.before = (name) => {
    if (name !== 'pulls/merge') return undefined;
    repository.land('main', `${repository.tip(BRANCH)}^{tree}`, 'feat: half a merge', [repository.tip('main')]);
    repository.commit('main', sub('edited since'));
    return refuse(502, 'Bad Gateway');
  };
  const result = await box.start();
  context.expect(result).toMatchObject({ status: 'completed', agentCalls: 2 });
  context
    .expect(result.stderr)
    .toContain('main already holds the change, though the forge does not show it as merged.');
  context.expect([issue.state, repository.tip(BRANCH)]).toEqual(['closed', null]);
  context.expect(repository.git('rev-list', '--count', 'main')).toBe('3');
});
