import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decideKeep, isLoss, meetsTarget, profileOf } from '../../../src/domain/experiment/keep.js';
import { research } from '../../workflows/experiment/research.js';

const reading = (given) => ({ pass: null, others: {}, ...(typeof given === 'number' ? { value: given } : given) });
const pairsOf = (best, candidate) =>
  best.map((value, index) => ({ best: reading(value), candidate: reading(candidate[index]) }));
const using = (memory_mb, value = 100) => ({ value, others: { memory_mb } });

function decide({ baseline = [100], first, control, pairs = [], netLines = 0, ...rule }) {
  const evidence = { best: profileOf(baseline.map(reading)), first: reading(first), control, pairs, netLines };
  return decideKeep(research(rule), evidence).kind;
}

const NOISY = [97, 100, 103];
const FIVE = [98, 102, 100, 97, 103];
const shifted = (by) =>
  pairsOf(
    FIVE,
    FIVE.map((value) => value + by),
  );
const MAXIMIZE = { name: 'score', direction: 'maximize', target: null };
const BELOW_90 = { name: 'ms', direction: 'minimize', target: { comparison: '<', value: 90 } };

test.each([
  ['a gain', 'keep', { first: 99 }],
  ['a loss, even with less code', 'discard', { first: 101, netLines: -50 }],
  ['a higher value when maximizing', 'keep', { first: 101, metric: MAXIMIZE }],
  ['a gain below zero', 'keep', { baseline: [-5], first: -6 }],
  ['a gain from zero', 'keep', { baseline: [0], first: 1, metric: MAXIMIZE, netLines: 99 }],
  ['a tie', 'discard', { first: 100 }],
  ['a tie with less code', 'keep', { first: 100, netLines: -1 }],
  ['a tie with less memory', 'keep', { baseline: [using(10)], first: using(9) }],
  [
    'a tie with less of what is no resource',
    'discard',
    { baseline: [{ value: 1, others: { tokens_per_s: 9 } }], first: { value: 1, others: { tokens_per_s: 8 } } },
  ],
  ['a tie with a noisy saving', 'measure-pairs', { baseline: NOISY.map((mb) => using(mb)), first: using(95) }],
  [
    'a saving that fresh pairs do not bear out',
    'discard',
    {
      baseline: NOISY.map((mb) => using(mb)),
      first: using(95),
      pairs: pairsOf(
        FIVE.map((mb) => using(mb)),
        FIVE.map((mb) => using(mb - 1)),
      ),
    },
  ],
  ['a tiny gain for 20 lines', 'discard', { first: 99.95, netLines: 20 }],
  ['a tiny gain for 19 lines', 'keep', { first: 99.95, netLines: 19 }],
  ['a gain under the least delta', 'discard', { first: 99, minDelta: { amount: 2, percent: true } }],
  [
    'a gain of exactly the least delta',
    'keep',
    { baseline: [0.3], first: 0.2, minDelta: { amount: 0.1, percent: false } },
  ],
  ['a noisy gain at first sight', 'measure-pairs', { baseline: NOISY, first: 50 }],
  ['a noisy loss at first sight', 'measure-best', { baseline: NOISY, first: 101 }],
  ['a noisy loss, with the best as it was', 'discard', { baseline: NOISY, first: 101, control: 102 }],
  ['a gain on a machine that has slowed', 'measure-pairs', { baseline: NOISY, first: 110, control: 130 }],
  ['a loss on a machine that has slowed', 'discard', { baseline: NOISY, first: 140, control: 130 }],
  ['a lucky first reading', 'discard', { baseline: NOISY, first: 50, pairs: shifted(-1) }],
  ['a gain in fresh pairs', 'keep', { baseline: NOISY, first: 99, pairs: shifted(-10) }],
  ['less code and no loss', 'keep', { baseline: NOISY, first: 101, pairs: shifted(-1), netLines: -1 }],
  ['less code and a slight loss', 'discard', { baseline: NOISY, first: 101, pairs: shifted(1), netLines: -1 }],
  ['a loss under always_keep', 'keep', { first: 500, keepPolicy: 'always_keep' }],
  ['a gain short of the target under pass_only', 'discard', { first: 90, keepPolicy: 'pass_only', metric: BELOW_90 }],
  ["the evaluator's pass under pass_only", 'keep', { first: { value: 101, pass: true }, keepPolicy: 'pass_only' }],
  [
    'a lucky pass under pass_only',
    'discard',
    { baseline: NOISY, first: 89, pairs: shifted(0), keepPolicy: 'pass_only', metric: BELOW_90 },
  ],
])('%s: %s', (_name, expected, given) => {
  expect(decide(given)).toBe(expected);
});

const value = fc.integer({ min: -1000, max: 1000 });
const five = fc.array(value, { minLength: 5, maxLength: 5 });
const cases = fc.record({
  baseline: fc.array(value, { minLength: 1, maxLength: 3 }),
  first: value,
  best: five,
  candidate: five,
  netLines: fc.integer({ min: -30, max: 30 }),
});
const always = (predicate) => fc.assert(fc.property(cases, predicate), { seed: 5, numRuns: 500 });
const sum = (values) => values.reduce((total, each) => total + each);

test('fresh pairs always settle the matter, and never keep a worse change that removes no code', () => {
  always(({ best, candidate, ...given }) => {
    const kind = decide({ ...given, pairs: pairsOf(best, candidate) });
    expect(['keep', 'discard']).toContain(kind);
    if (sum(candidate) >= sum(best) && given.netLines >= 0) expect(kind).toBe('discard');
  });
});

test('under noise one reading never keeps anything', () => {
  always(({ first, netLines }) => {
    expect(decide({ baseline: NOISY, first, netLines })).not.toBe('keep');
  });
});

test('maximizing is minimizing the negative', () => {
  const negative = (values) => values.map((each) => -each);
  always(({ baseline, first, best, candidate, netLines }) => {
    const mirrored = {
      baseline: negative(baseline),
      first: -first,
      pairs: pairsOf(negative(best), negative(candidate)),
    };
    expect(decide({ ...mirrored, netLines, metric: MAXIMIZE })).toBe(
      decide({ baseline, first, netLines, pairs: pairsOf(best, candidate) }),
    );
  });
});

test('a holdout contradicts a change only when it is worse beyond its noise', () => {
  const contradicts = (pairs) => isLoss(research().metric, pairs);
  expect([pairsOf([5], [5]), pairsOf([5], [5.01]), shifted(1), shifted(5)].map(contradicts)).toEqual([
    false,
    true,
    false,
    true,
  ]);
});

test.each([
  ['<', false, true],
  ['<=', true, true],
  ['>', false, false],
  ['>=', true, false],
])('the target %s 1 at 1 and at 0', (comparison, ...expected) => {
  const metric = { ...MAXIMIZE, target: { comparison, value: 1 } };
  expect([1, 0].map((each) => meetsTarget(metric, [reading(each)]))).toEqual(expected);
});
