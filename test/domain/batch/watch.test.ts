import { expect, test } from 'vitest';
import { freeSlots, readinessOf } from '../../../src/domain/batch/board.js';
import { commentsDue, NOT_WATCHED } from '../../../src/domain/batch/comments.js';
import { nextAllotment } from '../../../src/domain/batch/shares.js';
import { endingAfter, restAfter } from '../../../src/domain/batch/watch.js';
import { budgetOf, withDailyBudget } from '../../../src/domain/run/budget.js';
import { firstState } from '../../../src/domain/state/run.js';
import { WATCH_RULES, waitsOf, whyDayIsOver } from '../../../src/domain/state/watch.js';

const settings = { budget: { usd: 10, tokens: null, timeMs: null }, concurrency: 1, agents: [], merge: 'auto' };
const request = {
  ...{ id: 'watch', key: 'watch', project: { dir: '/' }, settings, source: { hasForge: true } },
  selection: { ids: [], label: 'ready', everyMs: 1000 },
};
const item = (id, more = {}) => ({ id, title: '', after: [], closed: [], obstacle: null, stamp: 'a', ...more });

/** A watch's state, and what can happen to it. */
function watch() {
  const it = {
    state: firstState(WATCH_RULES.firstView(request), request, 0),
    apply: (event) => Object.assign(it, { state: WATCH_RULES.apply(it.state, event, request) }),
    lists: (items, date = 'Monday') =>
      it.apply({ type: 'surveyed-again', survey: { kind: 'found', items, whySkipped: [], digest: '', date } }),
    starts: (each) => it.apply({ type: 'issue-started', active: { item: each, run: each.id, isChild: true } }),
    ends(each, { status = 'blocked', changeUrl = null, merged = false, costUsd = null } = {}) {
      const rest = restAfter(it.state.work, each, { status, reason: null, changeUrl }, { merged });
      return it.apply({ type: 'issue-ended', item: each, status, merged, toLand: [], spend: { costUsd }, rest });
    },
    pending: () => it.state.work.pending.map(({ id }) => id),
    comments: () => commentsDue(it.state.work, waitsOf(it.state, request)),
  };
  return it.apply({ type: 'surveyed', items: [], whySkipped: [] });
}

test('an ended issue rests until its stamp changes, and stays due until it has been looked at', () => {
  const it = watch()
    .lists([item('1')])
    .ends(item('1'));
  expect(it.lists([item('1')]).pending()).toEqual([]);
  expect(it.lists([item('1', { stamp: 'b' })]).pending()).toEqual(['1']);
  expect(it.lists([item('1')]).pending()).toEqual(['1']);
});

test('open changes take turns at being looked at', () => {
  const items = ['1', '2', '3'].map((id) => item(id));
  const open = { status: 'completed', changeUrl: 'https://example.com/pull/1' };
  const it = watch().lists(items);
  for (const each of items) it.ends(each, open);
  expect(it.lists(items).pending()).toEqual(['1', '2']);
  for (const each of items.slice(0, 2)) it.ends(each, open);
  expect(it.lists(items).pending()).toEqual(['1', '3']);
});

test('the state does not grow with the issues that have come and gone', () => {
  const it = watch();
  const sizes = Array.from({ length: 300 }, (_, at) => {
    const each = item(String(1000 + at));
    it.lists([each]).apply({ type: 'comment-written', comment: it.comments()[0] });
    it.starts(each).ends(each, { status: 'completed', merged: true }).lists([]);
    return JSON.stringify(it.state).length;
  });
  expect(sizes.at(-1)).toBe(sizes[100]);
});

test('a dependant waits for a prerequisite that is closed while its run is still open', () => {
  const dependant = item('2', { closed: ['1'] });
  const it = watch()
    .lists([item('1')])
    .starts(item('1'))
    .lists([dependant]);
  expect(readinessOf(dependant, it.state.work, request).kind).toBe('not-yet');
  expect(readinessOf(dependant, it.ends(item('1'), { status: 'completed' }).state.work, request).kind).toBe('ready');
});

test('the budget starts anew with the date, also while the tracker is down', () => {
  const it = watch()
    .lists([item('1')])
    .starts(item('1'))
    .ends(item('1'), { costUsd: 10 });
  expect(whyDayIsOver(it.lists([]).state, request)).toMatch(/\$10\.00 is used up/);
  it.apply({ type: 'surveyed-again', survey: { kind: 'failed', failure: 'down', afterMs: 0, date: 'Tuesday' } });
  expect(whyDayIsOver(it.state, request)).toBeNull();
  expect(it.state.view).toMatchObject({ costUsd: 10, watch: { today: { costUsd: 0 } } });
  expect(it.state.view.notes).toEqual([expect.stringContaining('down')]);
});

test('a limit on time alone leaves a watch its default budget', () => {
  const daily = (given) =>
    withDailyBudget({ budget: budgetOf({ usd: null, tokens: null, timeMs: null, ...given }, 9) });
  expect([{}, { timeMs: 1 }, { usd: 7 }].map((given) => daily(given).budget.usd)).toEqual([50, 50, 7]);
});

test("a comment is written once, keeps the machine's errors to itself, and is taken back with the label", () => {
  const it = watch().lists([item('1', { obstacle: 'its prerequisite 9 cannot be read: /home/owner/secret' })]);
  const [comment] = it.comments();
  expect(comment.markdown).toMatch(/its prerequisite 9 cannot be read\.$/);
  expect(it.apply({ type: 'comment-written', comment }).comments()).toEqual([]);
  const markdown = `${NOT_WATCHED} It takes an open issue whose present text has been labelled by someone with write access.`;
  expect(it.lists([]).comments()).toEqual([{ id: '1', markdown }]);
  expect(it.apply({ type: 'comment-written', comment: { id: '1', markdown } }).comments()).toEqual([]);
});

const ASKING = { agent: 'a', writes: true, number: 0, allotment: null };
const CALLING = { ...ASKING, allotment: { kind: 'share', share: { costUsd: 1, tokens: null } } };

test.each([
  ['closed', {}, 'a person closed the issue'],
  ['closed', { aside: 'delivery' }, undefined],
  ['closed', { aside: 'delivery', claim: ASKING }, 'a person closed the issue'],
  ['unlabelled', { aside: 'delivery' }, 'a person removed the label'],
  ['unlabelled', { isChild: false }, undefined],
])('an issue that is %s, with a run that is %j, is stopped as: %s', (kind, run, reason) => {
  const active = [{ item: item('1'), isChild: true, ...run }];
  expect(endingAfter({ id: '1', kind }, { active })?.reason).toBe(reason);
});

test.each([
  ['a run at work', [{}], 0, 0, undefined],
  ['runs that wait for a person and for CI', [{ aside: 'pause' }, { aside: 'delivery' }], 0, 1, undefined],
  ['a run that was only joined', [{ isChild: false }], 0, 1, undefined],
  ['a fixer that asks', [{ aside: 'delivery', claim: ASKING }], 0, 0, 0],
  ['a fixer that asks while an issue is being opened', [{ aside: 'delivery', claim: ASKING }], 1, 0, undefined],
  [
    'a fixer behind another',
    [
      { aside: 'delivery', claim: CALLING },
      { aside: 'pause', claim: ASKING },
    ],
    0,
    -1,
    undefined,
  ],
  ['a fixer beside the run that has the slot', [{ aside: 'delivery', claim: ASKING }, { claim: ASKING }], 0, -1, 1],
])('the one slot, with %s', (_, runs, opening, free, answered) => {
  const board = { active: runs.map((each, run) => ({ run, isChild: true, ...each })), pending: [] };
  expect(freeSlots(board, 1)).toBe(free);
  expect(nextAllotment(board, { spent: {}, peaks: [] }, settings, opening)?.to.run).toBe(answered);
});
