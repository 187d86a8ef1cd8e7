import { expect, test } from 'vitest';
import { startOfSpan } from '../../src/client/morning.js';

const NOW = new Date(2026, 2, 10, 8);

test.for([
  ['90m', new Date(NOW.getTime() - 90 * 60_000)],
  ['40d', new Date(NOW.getTime() - 40 * 24 * 3_600_000)],
  ['2026-03-09', new Date(2026, 2, 9)],
  ['2026-03-08 18:30', new Date(2026, 2, 8, 18, 30)],
  ['2026-03-08T18:30:00+02:00', new Date(Date.UTC(2026, 2, 8, 16, 30))],
])('--since %s', ([written, expected]) => {
  expect(startOfSpan(written, NOW)).toEqual(expected);
});

test.for(['', '12', '0s', '-1d', 'yesterday', '2026-02-30', '2026-13-01', '2026-03-09T25:00', '2026-03-11'])(
  '--since "%s" is refused',
  (written) => {
    expect(() => startOfSpan(written, NOW)).toThrow(`--since cannot be "${written}"`);
  },
);
