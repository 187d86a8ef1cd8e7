import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextAllotment } from '../../src/domain/batch/shares.js';
import { budgetOf, describeBudget, exhausted, withDefaultFor } from '../../src/domain/run/budget.js';
import { remedyFor } from '../../src/domain/run/rotation.js';
import { allot, peaksOf, withPeaks } from '../../src/domain/run/share.js';

const NONE = { usd: null, tokens: null, timeMs: null };
const agents = [{ name: 'stops', stopsAtBudget: true }, { name: 'runs-on' }];
const settings = { agents, budget: { ...NONE, usd: 10 }, concurrency: 4 };
const usd = (costUsd) => ({ costUsd, tokens: null });
const peak = (agent, costUsd, writes = true) => ({ agent, writes, costUsd, tokens: 0 });

test.each([
  ['alone, all that is left', 'stops', { spent: usd(4) }, 6],
  ['beside three others, a fifth', 'stops', { rivals: 3 }, 2],
  ['never less than its kind has needed', 'stops', { rivals: 3, peaks: [peak('stops', 3)] }, 3],
  ['it waits for what its kind has needed', 'stops', { rivals: 1, held: [usd(8)], peaks: [peak('stops', 3)] }, 'wait'],
  ['one that stops gets the last of it', 'stops', { spent: usd(9), peaks: [peak('stops', 3)] }, 1],
  ['one that runs on does not', 'runs-on', { spent: usd(9), peaks: [peak('runs-on', 3)] }, 'refused'],
  ['unless it would end within 5%', 'runs-on', { spent: usd(9), peaks: [peak('runs-on', 1.5)] }, 1],
  ['its first call has a small budget to itself', 'runs-on', { rivals: 3 }, 10],
  ['and waits for that', 'runs-on', { rivals: 2, held: [usd(1)] }, 'wait'],
  [
    'one cheap call does not let many start',
    'runs-on',
    { rivals: 2, held: [usd(6)], peaks: [peak('runs-on', 0.5)] },
    'wait',
  ],
  ['very cheap ones do', 'runs-on', { rivals: 2, held: [usd(6)], peaks: [peak('runs-on', 0.05)] }, 1],
  ['twice what was too little', 'stops', { rivals: 3, peaks: [{ ...peak('stops', 2), stoppedAtUsd: 2 }] }, 4],
  [
    "but no other's is refused for that",
    'runs-on',
    { rivals: 1, spent: usd(6), peaks: [{ ...peak('stops', 3), stoppedAtUsd: 3 }] },
    4,
  ],
  [
    'a first call of its kind does not start on crumbs',
    'runs-on',
    { spent: usd(9.9), peaks: [peak('stops', 9.9, false)] },
    'refused',
  ],
  [
    'outside a batch, a review says little of a fix',
    'runs-on',
    { spent: usd(8), peaks: [peak('runs-on', 8, false)] },
    2,
  ],
])('a share: %s', (_, agent, ledger, expected) => {
  const allotment = allot(
    { agent, writes: true },
    { spent: usd(0), peaks: [], held: [], rivals: null, ...ledger },
    settings,
  );
  expect(allotment?.share?.costUsd ?? allotment?.kind ?? 'wait').toBe(expected);
});

test('a call that was stopped at its share says so, and a refused one tells nothing', () => {
  const call = { agent: 'stops', writes: true };
  expect(peaksOf(call, { kind: 'spent', usage: usd(2) })).toEqual([{ ...peak('stops', 2), stoppedAtUsd: 2 }]);
  expect(peaksOf(call, { kind: 'rate-limit', usage: usd(0.01) })).toEqual([]);
});

/** What a batch spends on calls that would each cost `price`. `steps` decide which ends next, and what follows it. */
function spendOfBatch(agent, price, concurrency, steps) {
  let [spent, peaks] = [0, []];
  const claim = () => ({ agent, writes: steps.next().value % 2 === 0, allotment: null });
  let active = Array.from({ length: concurrency }, () => ({ isChild: true, claim: claim() }));
  while (active.length > 0) {
    const next = nextAllotment({ active, pending: [] }, { spent: usd(spent), peaks }, { ...settings, concurrency });
    if (next) {
      next.to.claim.allotment = next.allotment;
      active = active.filter((each) => each.claim.allotment?.kind !== 'refused');
      continue;
    }
    const calling = active.filter((each) => each.claim.allotment);
    const ended = calling[steps.next().value % calling.length];
    const { allotment, ...call } = ended.claim;
    const cost = agent === 'stops' ? Math.min(price, allotment.share.costUsd) : price;
    spent += cost;
    peaks = withPeaks(peaks, peaksOf(call, { kind: 'answer', usage: usd(cost) }));
    ended.claim = claim();
  }
  return spent;
}

test.each([
  ['stops', 10],
  ['runs-on', 10.5],
])('in whatever order its calls end, a $10 batch whose agent %s ends, at $%s or less', (agent, most) => {
  const given = [fc.integer({ min: 10, max: 1000 }), fc.integer({ min: 1, max: 8 }), fc.infiniteStream(fc.nat())];
  const property = fc.property(...given, (cents, concurrency, steps) => {
    expect(spendOfBatch(agent, cents / 100, concurrency, steps)).toBeLessThan(most + 0.0001);
  });
  fc.assert(property, { numRuns: 500 });
});

test('with no limit given, each kind of run has a finite one, also for agents that report nothing', () => {
  const budget = budgetOf(NONE, 42);
  expect(describeBudget(budget)).toBe(
    '$50.00 (the default; --budget-usd sets another), at most 200 calls of unknown cost',
  );
  expect(['batch', 'experiment', 'prd'].map((kind) => withDefaultFor(kind, { budget }).budget.usd)).toEqual([
    200, 50, 10,
  ]);
  expect(exhausted(budget, usd(null), 0, 199)).toBeNull();
  expect(exhausted(budget, usd(null), 0, 200)).toContain('cannot count what 200 calls used');
  expect(withDefaultFor('batch', { budget: budgetOf({ ...NONE, usd: 5 }, 42) }).budget.usd).toBe(5);
});

test('an outage never drops an agent, and a crash soon does', () => {
  const given = { maxRetries: 5, timeouts: { retryMs: 1000, rateLimitMs: 60_000 } };
  const remedies = (kind) => [1, 5, 6, 2000].map((times) => remedyFor({ kind }, times, given));
  const retries = [1000, 16_000].map((afterMs) => ({ kind: 'retry', afterMs }));
  expect(remedies('outage')).toEqual([...retries, { kind: 'bench', forMs: 32_000 }, { kind: 'bench', forMs: 300_000 }]);
  expect(remedies('fault')).toEqual([...retries, { kind: 'drop' }, { kind: 'drop' }]);
});
