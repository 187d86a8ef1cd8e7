import { test } from 'vitest';
import { until } from '../../../support/owner.js';
import { MERGE_QUEUE, ONE_REVIEW } from './fake/index.js';
import { hosted } from './hosted.js';

test.concurrent('once a person has merged the change that needed them, -c closes the issue with no agent call', async (context) => {
  const { expect } = context;
  const { box, hub, issue } = await hosted(context);
  hub.rules = [ONE_REVIEW];
  const { status, commit, changeUrl } = await box.start();
  expect(status).toBe('needs_human');
  const merged = hub.merge(hub.pulls[0]);
  expect(issue.state).toBe('open');
  const earlierWrites = hub.writes.length;

  expect(await box.start('-c')).toMatchObject({ status: 'completed', exitCode: 0, agentCalls: 0, commit, changeUrl });
  expect(box.turns()).toEqual(['a implement', 'b review']);
  expect([issue.state, hub.pulls.length, hub.repository.tip('main')]).toEqual(['closed', 1, merged]);
  expect(hub.writes.slice(earlierWrites)).toEqual(['git/delete', 'issues/update', 'issues/update-comment']);
});

test.concurrent('a run that is aborted in the merge queue says that its change may still be merged', async (context) => {
  const { expect } = context;
  const { box, hub, issue } = await hosted(context);
  hub.rules = [MERGE_QUEUE];
  const following = box.cli(['start', '10']);
  await until(() => hub.pulls[0]?.queued);

  const { status, changeUrl } = await box.json(['abort', '10']);

  const warning = `may still be merged. To stop that, close ${changeUrl}`;
  expect(status).toBe('aborted');
  expect(await following).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(warning) });
  expect(hub.commentsOn(10)).toMatchObject([{ body: expect.stringContaining('may still be merged') }]);
  expect([hub.pulls[0].queued, hub.merges, issue.state]).toEqual([true, [], 'open']);
});
