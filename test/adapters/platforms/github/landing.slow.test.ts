import { test } from 'vitest';
import { until } from '../../../support/owner.js';
import { MERGE_QUEUE, ONE_REVIEW } from './fake/index.js';
import { hosted } from './hosted.js';

test.concurrent.for([
  ['auto', 'needs_human'],
  ['never', 'completed'],
])(
  'once a person has merged what --merge %s left open, -c closes the issue with no agent call',
  async ([rule, ended], context) => {
    const { expect } = context;
    const { box, hub, issue } = await hosted(context);
    hub.rules = [ONE_REVIEW];
    const { status, commit, changeUrl } = await box.start('--merge', rule);
    expect(status).toBe(ended);
    const merged = hub.merge(hub.pulls[0]);
    expect(issue.state).toBe('open');
    const earlierWrites = hub.writes.length;

    expect(await box.start('-c')).toMatchObject({ status: 'completed', exitCode: 0, agentCalls: 0, commit, changeUrl });
    expect(box.turns()).toEqual(['a implement', 'b review']);
    expect([issue.state, hub.pulls.length, hub.repository.tip('main')]).toEqual(['closed', 1, merged]);
    expect(hub.writes.slice(earlierWrites)).toEqual(['git/delete', 'issues/update', 'issues/update-comment']);
  },
);

test.concurrent('a hold label and an abort each take the change out of the merge queue', async (context) => {
  const { expect } = context;
  const { box, hub, issue } = await hosted(context);
  hub.rules = [MERGE_QUEUE];
  const held = box.start();
  await until(() => hub.pulls[0]?.queued);
  const [pull] = hub.pulls;
  pull.labels = ['on hold'];
  expect(await held).toMatchObject({
    status: 'needs_human',
    reason: expect.stringContaining('"on hold"'),
    agentCalls: 2,
  });
  expect(pull.queued).toBe(false);

  pull.labels = [];
  const following = box.start('-c');
  await until(() => pull.queued);
  await box.json(['abort', '10']);
  expect(await following).toMatchObject({ status: 'aborted', agentCalls: 0 });
  expect(hub.commentsOn(10)).toMatchObject([{ body: expect.stringContaining('taken out of the merge queue') }]);
  expect([pull.queued, hub.merges, issue.state]).toEqual([false, [], 'open']);
});

test.concurrent.for(['refuses', 'hangs'])(
  'abort ends a run that is merging while the forge %s',
  async (fault, context) => {
    const { expect } = context;
    const { box, hub } = await hosted(context);
    let isDown = false;
    hub.before = (name) => {
      isDown ||= name === 'pulls/merge';
      if (isDown && fault === 'refuses') hub.stop();
      return isDown ? new Promise(() => {}) : undefined;
    };
    const following = box.cli(['start', '10']);
    await until(() => isDown);
    // Waiting out the outage would take a day, and so outlast the test.
    expect(await box.json(['abort', '10'])).toMatchObject({ status: 'aborted', agentCalls: 2 });
    expect((await following).stdout).toContain('Could not leave the merge queue: ');
  },
);
