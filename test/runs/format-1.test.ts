// Histories that 0.1.0 recorded, cut off at every workflow task: wherever an upgrade may find a run.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { historyFromJSON } from '@temporalio/common/proto-utils';
import { describe, expect, test } from 'vitest';
import { nextDuty } from '../../src/domain/state/progress.js';
import { fateOf } from '../../src/runs/format-1/index.js';
import { callsOf } from '../../src/runs/format-1/jobs.js';
import { Past } from '../../src/runs/format-1/past.js';

const DIR = join(import.meta.dirname, '../fixtures/format-1');
const ROLES = { implement: 'implement', 'fix-gate': 'fix', 'fix-findings': 'fix', review: 'review' };

/** Each cut has the state that it is carried over with, and the history so far. */
function cutsOf(name) {
  const { events } = historyFromJSON(JSON.parse(gunzipSync(readFileSync(join(DIR, `${name}.json.gz`)))));
  const ends = events.flatMap((event, index) => (event.workflowTaskCompletedEventAttributes ? index : []));
  return ends.map((end) => {
    const sofar = events.slice(0, end);
    const fate = fateOf(sofar, Date.now());
    return { fate, state: fate.carried?.state, past: new Past(sofar, 0), at: `${name}, before event ${end + 1}` };
  });
}

const names = readdirSync(DIR).map((file) => file.replace('.json.gz', ''));

describe.each(names.filter((name) => name !== 'merged-2'))('%s', (name) => {
  const cuts = cutsOf(name);

  test('a call in flight is taken up, and no step name is used again', () => {
    for (const { state, past, at } of cuts) {
      const inFlight = callsOf(past).flatMap(({ args, done }) => (done ? [] : args[1]));
      const taken = state.begun.flatMap(({ kind, attempt, outcome }) => (kind === 'call' && !outcome ? attempt : []));
      expect(taken, at).toEqual(inFlight);
      for (const { args } of callsOf(past))
        expect(state.steps, at).toBeGreaterThanOrEqual(Number(args[1].step.slice(0, 4)));
    }
  });
});

test('a request gets the settings of the UI gate that 0.1.0 did not have', () => {
  const { ui } = cutsOf('completed-1').at(-1).fate.carried.request.settings;
  expect(ui).toMatchObject({
    when: 'planned',
    viewports: [{ name: 'desktop' }, { name: 'phone' }],
    login: null,
    reach: [],
  });
});

test("an issue's next round is the one whose call is in flight", () => {
  const issues = [
    'completed-1',
    'blocked-with-rollback-1',
    'failures-and-budget-1',
    'continue-as-new-1',
    'continue-as-new-2',
    'merged-1',
  ];
  const cuts = issues.flatMap(cutsOf).filter(({ state }) => state.work && state.begun.length > 0);
  for (const { state, at } of cuts) {
    const { role, round, from } = state.begun[0].attempt;
    const { work } = state;
    expect([ROLES[nextDuty(work).kind], work.round + 1, work.head.commit], at).toEqual([role, round, from]);
  }
  expect(new Set(cuts.map(({ state }) => nextDuty(state.work).kind)).size).toBe(4);
});

test('work stays accepted through its delivery, with its one change, until CI sends it back', () => {
  const cuts = cutsOf('merged-1').filter(({ state }) => state.work);
  const changes = cuts.map(({ state }) => state.work.accepted).filter((now, at, all) => now !== all[at - 1]);
  expect(changes).toEqual([false, true, false, true]);
  expect(cuts.at(-1).state).toMatchObject({ ending: { status: 'completed' }, view: { merged: true } });
  expect(cuts.at(-1).state.work.delivery.change.url).toBe(cuts.at(-1).state.view.changeUrl);
});

test('a pause, guidance and an abort come along, whether or not the run had seen them', () => {
  const cuts = cutsOf('signals-1');
  const seen = cuts.map(({ state }) => `${state.pause !== null} ${state.guidance.length} ${state.aborted}`);
  expect(seen.filter((now, at) => now !== seen[at - 1])).toEqual([
    'false 0 false',
    'true 0 false',
    'true 1 false',
    'false 1 false',
    'false 1 true',
  ]);
  expect(cutsOf('cancelled-1').at(-1).state.aborted).toBe(true);
});

test('every issue of a batch is in one place, and none that was started is started again', () => {
  for (const { state, past, at } of cutsOf('batch-1').filter(({ state }) => state.work)) {
    const { pending, active, ended } = state.work;
    const begun = [...active.map(({ item }) => item.id), ...Object.keys(ended)];
    expect([...pending.map(({ id }) => id), ...begun].sort(), at).toEqual(['1', '2', '3']);
    expect(begun, at).toEqual(expect.arrayContaining(past.children().map(([{ request }]) => request.issue)));
  }
});

test('the turn to merge is given up', () => {
  expect(cutsOf('merged-2').map(({ fate }) => fate)).toEqual([{ kind: 'end' }, { kind: 'end' }]);
});
