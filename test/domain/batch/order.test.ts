import fc from 'fast-check';
import { expect, test } from 'vitest';
import { endOfBatch, readinessOf } from '../../../src/domain/batch/board.js';
import { orderIssues } from '../../../src/domain/batch/order.js';

const issue = (id, dependencies = [], priority = null) => ({ id, dependencies, priority });
const idsOf = (issues) => orderIssues(issues).issues.map(({ id }) => id);
const SEEDED = { seed: 6, numRuns: 200 };

test.for([
  ['numbers go by value', [issue('10'), issue('9'), issue('100')], ['9', '10', '100']],
  ['so do keys with a prefix', [issue('app-10'), issue('app-9')], ['app-9', 'app-10']],
  ['priority beats number, and none is last', [issue('1'), issue('2', [], 3), issue('3', [], 0)], ['3', '2', '1']],
  ['a dependency beats priority', [issue('1', ['2'], 0), issue('2'), issue('3')], ['2', '1', '3']],
  ['a dependency outside does not count', [issue('1', ['9']), issue('2')], ['1', '2']],
])('order: %s', ([, issues, expected]) => {
  expect(idsOf(issues)).toEqual(expected);
});

const graphs = fc
  .array(fc.record({ on: fc.uniqueArray(fc.nat(11), { maxLength: 2 }), priority: fc.option(fc.nat(3)) }), {
    maxLength: 12,
  })
  .map((nodes) => nodes.map(({ on, priority }, id) => issue(String(id), on.map(String), priority)));

test('any issues give either an order with prerequisites first, whatever way they came, or a true cycle', () => {
  const kinds = new Set();
  const holds = (issues) => {
    const ordered = orderIssues(issues);
    kinds.add(ordered.kind);
    if (ordered.kind === 'cycle') {
      const [first, ...rest] = ordered.ids;
      expect([rest.at(-1), new Set(rest).size]).toEqual([first, rest.length]);
      for (const [at, id] of rest.entries()) expect(issues[ordered.ids[at]].dependencies).toContain(id);
      return;
    }
    const ids = idsOf(issues);
    expect(ids.toSorted()).toEqual(issues.map(({ id }) => id).sort());
    for (const { id, dependencies } of issues) {
      for (const other of dependencies) expect(ids.indexOf(other)).toBeLessThan(ids.indexOf(id));
    }
    expect(idsOf(issues.toReversed())).toEqual(ids);
  };
  fc.assert(fc.property(graphs, holds), SEEDED);
  expect(kinds.size).toBe(2);
});

const MERGED = { status: 'completed', merged: true };
const UNMERGED = { status: 'completed', merged: false };

test.for([
  ['auto', { 1: MERGED }, { kind: 'not-yet' }],
  ['auto', { 1: MERGED, 2: MERGED }, { kind: 'ready', builtOn: [] }],
  ['auto', { 2: { status: 'needs_human' } }, { kind: 'blocked', reason: 'its prerequisite 2 ended needs_human' }],
  ['auto', { 1: MERGED, 2: UNMERGED }, { kind: 'blocked', reason: expect.stringContaining('2 is open, not merged') }],
  ['never', { 1: MERGED, 2: UNMERGED }, { kind: 'ready', builtOn: ['2'] }],
  ['local', { 1: UNMERGED, 2: UNMERGED }, { kind: 'ready', builtOn: ['7', '1', '2'] }],
])('under %s, after %j, a dependant is %j', ([merge, ended, expected]) => {
  const request = { source: { hasForge: merge !== 'local' }, settings: { merge } };
  expect(readinessOf({ after: ['1', '2'], closed: ['7'], obstacle: null }, { ended, active: [] }, request)).toEqual(
    expected,
  );
});

test.for([
  [[], 'completed'],
  [['completed', 'completed'], 'completed'],
  [['completed', 'needs_human'], 'needs_human'],
  [['needs_human', 'failed'], 'blocked'],
  [['completed', 'aborted'], 'blocked'],
])('a batch of %j ends %s', ([statuses, expected]) => {
  expect(endOfBatch({ ended: statuses.map((status) => ({ status })) }).status).toBe(expected);
});
