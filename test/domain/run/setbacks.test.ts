import { expect, test } from 'vitest';
import { askedMsIn, outageType, pauseAfterErrorMs, pauseInOutageMs } from '../../../src/domain/run/setbacks.js';

const [MINUTE, HOUR] = [60_000, 3_600_000];

test.for([
  ['at first', 0, 0, 1000],
  ['after a minute', MINUTE, 0, 12_000],
  ['after hours', 23 * HOUR, 0, 5 * MINUTE],
  ['as long as the service asks', 0, HOUR, HOUR],
  ['not after a day', 24 * HOUR, 0, null],
  ['not for a rate limit that ends after that', 20 * HOUR, 5 * HOUR, null],
])('the pause in an outage: %s', ([, lastedMs, askedMs, pauseMs]) => {
  expect(pauseInOutageMs(lastedMs, askedMs, 1000)).toBe(pauseMs);
});

test("a day's outage takes too few tries to fill a history, however short the first pause", () => {
  let [tries, lastedMs] = [0, 0];
  for (let pause = 0; pause !== null; pause = pauseInOutageMs(lastedMs, 0, 1))
    [tries, lastedMs] = [tries + 1, lastedMs + pause];
  expect([Math.floor(lastedMs / HOUR), tries < 400]).toEqual([24, true]);
});

test('an unexpected error gets three more tries, and only an outage has a wait in its type', () => {
  expect([1, 2, 3, 4].map(pauseAfterErrorMs)).toEqual([250, 500, 1000, null]);
  expect([outageType(null), outageType(1500.5), 'UserError', null].map(askedMsIn)).toEqual([0, 1501, null, null]);
});
