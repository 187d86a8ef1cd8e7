import { expect, test } from 'vitest';
import { commandOf, groupOf } from '../../../src/domain/morning/asks.js';
import { spendSince } from '../../../src/domain/morning/spending.js';
import { storiesOf } from '../../../src/domain/morning/stories.js';

const at = (hour) => new Date(Date.UTC(2026, 0, 1, hour));
const spend = (agentCalls, costUsd, costIsPartial = false) => ({ agentCalls, tokens: null, costUsd, costIsPartial });
const call = (hour, costUsd) => ({ endedAt: at(hour).toISOString(), spend: spend(1, costUsd) });

test.for([
  ['began in the span', 11, spend(2, 3), [call(11, 1), call(12, 2)], spend(2, 3)],
  ['began before it', 8, spend(2, 3), [call(9, 1), call(12, 2)], spend(1, 2)],
  ['has only waited in it', 8, spend(1, 1), [call(9, 1)], spend(0, null)],
  ['lists no calls', 11, spend(2, 3), [], spend(2, 3)],
  ['lists no calls, and began before it', 8, spend(2, 3), [], spend(0, null, true)],
  ['had a call cut short', 11, spend(2, 1, true), [call(11, 1)], spend(2, 1, true)],
  ['is known only by its calls', 11, null, [call(11, 1)], spend(1, 1)],
])('the spend since 10:00 of a run that %s', ([, hour, whole, calls, expected]) => {
  expect(spendSince(at(10), { startedAt: at(hour), whole, calls })).toEqual(expected);
});

const [FAILED, MERGED] = [{ merged: false }, { merged: true, commit: 'a' }];

test.for([
  ['failed, and then merged', [FAILED, FAILED, MERGED], ['3 merged']],
  ['merged, and then closed by another run', [MERGED, MERGED], ['2 merged']],
  ['merged, reopened and failed', [MERGED, FAILED], ['1 merged', '1 not']],
  ['merged twice', [MERGED, FAILED, { merged: true, commit: 'b' }], ['1 merged', '2 merged']],
])('an issue that was %s has each run in one story', ([, views, expected]) => {
  const runs = views.map((view, hour) => ({
    view: { kind: 'issue', ...view },
    startedAt: at(hour),
    spend: spend(1, 1),
  }));
  const stories = storiesOf(runs.toReversed(), () => 'issue-001');
  expect(stories.map(({ last, spend }) => `${spend.costUsd} ${last.view.merged ? 'merged' : 'not'}`)).toEqual(expected);
});

test("a project's finished changes share one command, with each issue once", () => {
  const ready = (project, ids) => ({ project, isReady: true, command: `autoresearch merge ${ids}` });
  const hosted = { project: 'a', isReady: true, command: 'autoresearch start -c 7 --merge auto' };
  const all = [ready('a', '1'), hosted, ready('b', '5'), ready('a', '1 2')];
  expect(all.map((ask) => commandOf(groupOf(ask, all)))).toEqual([
    'autoresearch merge 1 2',
    hosted.command,
    'autoresearch merge 5',
    'autoresearch merge 1 2',
  ]);
});
