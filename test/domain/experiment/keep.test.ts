import { randomLcg, randomNormal } from 'd3-random';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { gainOf } from '../../../src/domain/experiment/final-measurement.js';
import { describeGain } from '../../../src/domain/experiment/gain.js';
import { meetsTarget } from '../../../src/domain/experiment/keep.js';
import { research } from '../../workflows/experiment/research.js';
import { type Evaluator, simulatedRun } from './simulated-run.js';

const MAXIMIZE = { name: 'score', direction: 'maximize', target: null };
const BELOW_90 = { name: 'ms', direction: 'minimize', target: { comparison: '<', value: 90 } };
const SEEDS = Array.from({ length: 20 }, (_, index) => (index + 1) / 21);

const exact: Evaluator = (truth) => truth;
function noisy(deviation: number, seed = 0.5) {
  const noise = randomNormal.source(randomLcg(seed))(0, deviation);
  return (truth: number) => truth + noise();
}
const start = (evaluate: Evaluator, rule = {}, baseline = 100) => simulatedRun(research(rule), evaluate, baseline);

describe('without noise', () => {
  const saving = (name: string) => (truth: number) => ({ value: 1, others: { [name]: truth } });
  test.each([
    ['a gain', 'a real gain', { to: 99 }],
    ['a loss, even with less code', 'worse than the best', { to: 101, netLines: -50 }],
    ['a higher value when maximizing', 'a real gain', { to: 101, metric: MAXIMIZE }],
    ['a gain below zero', 'a real gain', { from: -5, to: -6 }],
    ['a gain from zero', 'a real gain', { from: 0, to: 1, metric: MAXIMIZE, netLines: 99 }],
    ['a tie', 'no real gain', { to: 100 }],
    ['a tie with less code', 'as good, with less code', { to: 100, netLines: -1 }],
    ['a tie with less memory', 'as good, with less memory_mb', { to: 90, evaluate: saving('memory_mb') }],
    ['a tie with less of what is no resource', 'no real gain', { to: 90, evaluate: saving('tokens_per_s') }],
    ['a tiny gain for 20 lines', 'a tiny gain for 20 more lines', { to: 99.95, netLines: 20 }],
    ['a tiny gain for 19 lines', 'a real gain', { to: 99.95, netLines: 19 }],
    ['a gain under Min delta', 'no real gain', { to: 99, minDelta: { amount: 2, percent: true } }],
    ['a gain of exactly Min delta', 'a real gain', { from: 0.3, to: 0.2, minDelta: { amount: 0.1, percent: false } }],
    ['a loss under always_keep', 'always_keep', { to: 500, keepPolicy: 'always_keep' }],
    ['a gain short of the target', 'it does not pass', { to: 90, keepPolicy: 'pass_only', metric: BELOW_90 }],
    [
      "the evaluator's own pass",
      'it passes',
      { to: 101, keepPolicy: 'pass_only', evaluate: (truth) => ({ pass: truth === 101 }) },
    ],
  ])('%s: %s', (_name, why, { from = 100, to, netLines = 0, evaluate = exact, ...rule }) => {
    expect(start(evaluate, rule, from).weigh(to, netLines).why).toBe(why);
  });

  test('three runs prove the baseline, each change costs one, and the gain is exact', () => {
    const run = start(exact);
    expect([120, 80, 80, 60.5].map((to) => run.weigh(to).kind)).toEqual(['discard', 'keep', 'discard', 'keep']);
    expect(run.runs()).toBe(3 + 4);
    expect(run.confirm()).toMatchObject({ baseline: 100, best: 60.5, percent: { low: 39.5, high: 39.5 }, runs: 2 });
  });

  test('a gain in the last digit is checked once, and later ones are believed', () => {
    const run = start(exact);
    run.weigh(99);
    const before = run.runs();
    expect([before, run.weigh(98).kind, run.runs() - before]).toEqual([8, 'keep', 1]);
  });

  test.each([1, 0.01, 5])(
    'a timer with ticks of %s that agrees three times and then gains one is found out',
    (tick) => {
      const ticks = [12, 12, 11, 12];
      const run = start((_, at) => tick * (ticks[at] ?? 12 - Number(at % 5 === 0)), {}, 12);
      expect(run.weigh(12).kind).toBe('discard');
      expect(run.best.profile.spread).toBeGreaterThan(0);
    },
  );

  test('a holdout refuses any loss', () => {
    expect([100, 90, 100.01].map((to) => start(exact).refuses(to))).toEqual([false, false, true]);
  });
});

describe('under noise', () => {
  test('a 20% gain at 0.1% noise takes seven runs, from the baseline to the final measurement', () => {
    for (const seed of SEEDS) {
      const run = start(noisy(0.1, seed));
      expect([run.weigh(80).kind, Math.round(run.confirm().percent.estimate), run.runs()]).toEqual(['keep', 20, 7]);
    }
  });

  test.each([0.1, 1])('with noise of %s in 100, no single slow reading decides, wherever it falls', (deviation) => {
    for (const factor of [1.1, 1.25, 3]) {
      for (let slow = 0; slow < 16; slow++) {
        const place = `run ${slow} times ${factor}`;
        const [gaining, idle] = [0.3, 0.7].map((seed) => {
          const read = noisy(deviation, seed);
          return start((truth, at) => read(truth) * (at === slow ? factor : 1));
        });
        expect([gaining.weigh(80).kind, idle.weigh(100).kind], place).toEqual(['keep', 'discard']);
        expect(Math.abs(gaining.best.profile.mean - 80), place).toBeLessThan(3);
        expect(Math.abs(gaining.confirm().percent.estimate - 20), place).toBeLessThan(3);
      }
    }
  });

  test.each([0.7, 1.5])(
    'a machine whose times go to %s of what they were decides nothing, whenever it does',
    (factor) => {
      for (let from = 1; from < 10; from++) {
        const [gaining, idle] = [0.3, 0.7].map((seed) => {
          const read = noisy(0.5, seed);
          return start((truth, at) => read(truth) * (at >= from ? factor : 1));
        });
        const baseline = gaining.best.profile.mean;
        expect([gaining.weigh(80).kind, idle.weigh(100).kind], `from run ${from}`).toEqual(['keep', 'discard']);
        expect(gaining.best.profile.mean / baseline, `from run ${from}`).toBeCloseTo(0.8, 1);
      }
    },
  );

  test.each([
    ['a score', MAXIMIZE, 0.5, 0.6],
    ['a score that starts at zero', MAXIMIZE, 0, 0.1],
    ['a loss below zero', research().metric, -1, -1.1],
    ['a loss that crosses zero', research().metric, 0.05, -0.05],
  ])('%s gains, and its interval holds the truth', (_name, metric, from, to) => {
    const run = start(noisy(0.01), { metric }, from);
    expect([run.weigh(from).kind, run.weigh(to).kind]).toEqual(['discard', 'keep']);
    const { amount, percent } = run.confirm();
    expect([amount.low < 0.1, amount.high > 0.1, amount.low > 0]).toEqual([true, true, true]);
    if (from === 0) expect(percent).toBeNull();
  });

  test('a tie with less code is no gain, and leaves the figure as it was', () => {
    const whys = SEEDS.map((seed) => {
      const run = start(noisy(3, seed));
      const { mean } = run.best.profile;
      const { why } = run.weigh(100, -1);
      expect(run.best.profile.mean).toBe(mean);
      return why;
    });
    expect(whys).not.toContain('a real gain');
    expect(whys.filter((why) => why === 'as good, with less code').length).toBeGreaterThan(SEEDS.length / 2);
  });

  test('a hundred ties that each lose 1% do not add up', () => {
    for (const seed of SEEDS.slice(0, 5)) {
      const run = start(noisy(3, seed));
      for (let change = 0; change < 100; change++) run.weigh(run.best.truth + 1, -1);
      expect(run.best.truth).toBeLessThan(108);
    }
  });

  test('a noisy resource wins a tie only when the saving is real', () => {
    const read = noisy(3);
    const run = start((truth) => ({ value: 1, others: { memory_mb: read(truth) } }));
    expect(SEEDS.map(() => run.weigh(100).kind)).not.toContain('keep');
    expect(run.weigh(80).why).toBe('as good, with less memory_mb');
  });

  test('Min delta holds', () => {
    const run = start(noisy(1), { minDelta: { amount: 10, percent: true } });
    expect([run.weigh(94).kind, run.weigh(85).kind]).toEqual(['discard', 'keep']);
  });

  test.each(['pass_only', 'always_keep', 'score_improvement'])(
    'one lucky reading meets no target under %s',
    (keepPolicy) => {
      const read = noisy(0.2);
      const run = start((truth, at) => (at === 2 ? 80 : read(truth)), { keepPolicy, metric: BELOW_90 });
      const lucky = run.weigh(95);
      expect([lucky.readings[0].value, meetsTarget(BELOW_90, lucky.readings)]).toEqual([80, false]);
      expect(lucky.kind).toBe(keepPolicy === 'pass_only' ? 'discard' : 'keep');
      const real = run.weigh(85);
      expect([real.kind, meetsTarget(BELOW_90, real.readings)]).toEqual(['keep', true]);
    },
  );

  test('Noise runs: 1 believes each reading, and a higher number asks for as many pairs', () => {
    const [off, careful] = [1, 6].map((noiseRuns) => start(noisy(0.1), { noiseRuns }));
    expect([off.weigh(80).kind, off.runs(), off.best.profile.spread, off.confirm().runs]).toEqual(['keep', 2, 0, 2]);
    expect([careful.weigh(80).kind, careful.runs()]).toEqual(['keep', 6 + 12]);
    expect(careful.confirm().runs).toBeGreaterThanOrEqual(12);
  });

  test('a holdout passes neutral changes and refuses a real loss', () => {
    const run = start(noisy(3));
    expect(SEEDS.map(() => run.refuses(100))).not.toContain(true);
    expect(run.refuses(112)).toBe(true);
  });

  test('the profile that 0.1.0 stored is enough to go on from', () => {
    const [quiet, loud] = [start(exact), start(noisy(3))];
    quiet.best.profile = { mean: 100, spread: 0, resources: {} };
    loud.best.profile = { mean: 100, spread: 3, resources: { memory_mb: { mean: 5, spread: 1 } } };
    expect([quiet.weigh(90).readings.length, loud.weigh(100).kind, loud.weigh(85).kind]).toEqual([
      1,
      'discard',
      'keep',
    ]);
  });
});

describe('whatever the readings are', () => {
  const values = fc.array(fc.oneof(fc.integer({ min: -2, max: 2 }), fc.double({ min: -1e6, max: 1e6, noNaN: true })), {
    minLength: 1,
    maxLength: 40,
  });
  const always = (predicate) =>
    fc.assert(fc.property(values, fc.integer({ min: -2, max: 2 }), predicate), { seed: 5, numRuns: 200 });
  const replaying =
    (list: number[], sign = 1) =>
    (_truth: number, at: number) =>
      sign * list[at % list.length];

  test('the rule ends, with a bounded profile and an interval of plain numbers', () => {
    always((list, netLines) => {
      const run = start(replaying(list));
      for (let change = 0; change < 3; change++) run.weigh(100, netLines);
      const { amount } = run.confirm();
      const { mean, spread, wobbles } = run.best.profile;
      expect(run.runs()).toBeLessThanOrEqual(3 + 3 * 110 + 20);
      expect(wobbles.length).toBeLessThanOrEqual(30);
      expect([mean, spread, amount.low, amount.high].every(Number.isFinite)).toBe(true);
      expect(amount.low <= amount.estimate && amount.estimate <= amount.high).toBe(true);
    });
  });

  test('maximizing is minimizing the negative', () => {
    always((list, netLines) => {
      const mirrored = start(replaying(list, -1), { metric: MAXIMIZE });
      expect(mirrored.weigh(100, netLines).why).toBe(start(replaying(list)).weigh(100, netLines).why);
    });
  });
});

test.each([
  ['<', false, true],
  ['<=', true, true],
  ['>', false, false],
  ['>=', true, false],
])('the target %s 1 at 1 and at 0', (comparison, ...expected) => {
  const metric = { ...MAXIMIZE, target: { comparison, value: 1 } };
  expect([1, 0].map((value) => meetsTarget(metric, [{ value, pass: null, others: {} }]))).toEqual(expected);
});

test('a final measurement that is cut short uses its whole pairs', () => {
  const recorded = { baseline: 100, best: { mean: 80, spread: 1 } };
  const gain = gainOf(research(), { baseline: [100, 101], best: [80, 80.8, 500] }, recorded);
  expect(gain).toMatchObject({ percent: { estimate: 20 }, runs: 4 });
});

test.each([
  [[20.12, 18.91, 21.3], true, '20.1% better (95% interval 18.9% to 21.3%), from 12 fresh runs'],
  [[-2, -5, 1], true, '2% worse (95% interval -1% to 5%, so it may be no change), from 12 fresh runs'],
  [[3, 3, 3], false, 'errors better by 3 (the readings did not vary), from 12 fresh runs'],
])('a gain of %j reads as one line', ([estimate, low, high], hasPercent, line) => {
  const amount = { estimate, low, high };
  expect(describeGain({ baseline: 0, best: 0, amount, percent: hasPercent ? amount : null, runs: 12 }, 'errors')).toBe(
    line,
  );
});
