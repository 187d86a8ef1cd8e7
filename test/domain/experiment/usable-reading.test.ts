import { expect, test } from 'vitest';
import { readEvaluatorOutput } from '../../../src/domain/experiment/evaluator-output.js';
import { brokenLimit } from '../../../src/domain/experiment/limits.js';
import { leastGain, targetIn } from '../../../src/domain/experiment/units.js';
import { usableReading } from '../../../src/domain/experiment/usable-reading.js';

const TIME = { name: 'time', direction: 'minimize', target: null };
const below = (value, unit = undefined) => ({ comparison: '<', value, unit });
const readingOf = (output, name = 'time') => readEvaluatorOutput(output, name).reading;

/** What becomes of `output`, where the baseline printed `first`. */
function after(first, output, { limits = [], minDelta = { amount: 0, percent: false }, ...own } = {}) {
  const metric = { ...TIME, ...own };
  const { value, units, pass } = readingOf(first, metric.name);
  return usableReading({ metric, minDelta, limits }, readingOf(output, metric.name), { value, units, passes: pass });
}

test.each([
  ['time', '900 ms', '2.5 s', 2500],
  ['time', '2 seconds', '900ms', 0.9],
  ['time', '1 ms', '250 µs', 0.25],
  ['time', '90 s', '2 min', 120],
  ['size', '900 kB', '1.2 MB', 1200],
  ['size', '900 KiB', '2 MiB', 2048],
  ['rate', '900 rows/s', '6000 rows/min', 100],
  ['rate', '900 MB/s', '1.5 GB/sec', 1500],
  ['bugs', '2 bugs', '1 bug', 1],
  ['total_ms', '900', '2.5 s', 2500],
  ['total_ms', '2 s', '900', 0.9],
])('%s: after %s, %s is %d', (name, first, next, value) => {
  expect(after(`${name}: ${first}`, `${name}: ${next}`, { name }).reading.value).toBe(value);
});

test.each([
  ['time', '900 ms', '2.5'],
  ['time', '900', '2.5 s'],
  ['time', '900 ms', '2 MB'],
  ['time', '90 s', '2 m'],
  ['size', '900 MB', '2 Gb'],
  ['count', '900', '2 k'],
  ['share', '0.9', '50%'],
  ['rows_per_s', '900', '2 ms'],
])('%s: after %s, %s fails', (name, first, next) => {
  expect(after(`${name}: ${first}`, `${name}: ${next}`, { name }).why).toContain('Print it in one unit');
});

test('other numbers are converted, fail, or are told apart', () => {
  const first = 'time: 1\nmemory: 900 MB\ncache: 3 hits';
  const { others } = after(first, 'time: 1\nmemory: 1.2 GB\ncache: 2 misses').reading;
  expect(others).toEqual({ memory: 1200, 'cache (misses)': 2 });
  expect(after(first, 'time: 1\nmemory: 1.2').why).toContain('memory with no unit, but in MB');
});

test('a target and Min delta are taken in the unit that is printed', () => {
  const metric = { ...TIME, target: below(0.5, 's') };
  const minDelta = { amount: 0.01, percent: false, unit: 's' };
  expect([targetIn(metric, { time: 'ms' }).value, targetIn(metric, { time: '' }).value]).toEqual([500, 0.5]);
  expect(targetIn({ ...metric, name: 'total_ms' }, {}).value).toBe(500);
  expect(leastGain({ metric, minDelta }, 900, { time: 'ms' })).toBe(10);
  expect(after('time: 1 MB', 'time: 1 MB', metric).why).toContain('the target cannot be converted');
  expect(after('time: 1 MB', 'time: 1 MB', { minDelta }).why).toContain('Min delta cannot be converted');
});

test.each([
  [[false, 100], 0, { target: below(50) }, 'crash'],
  [[false, 100], 40, { target: below(50) }, 'crash'],
  [[false, 100], 80, { target: below(50) }, 'reading'],
  [[true, 100], 80, { target: below(50) }, 'crash'],
  [[false, 100], 80, {}, 'reading'],
  [[false, 100], 0, {}, 'crash'],
  [[false, 100], -1, {}, 'crash'],
  [[false, -100], 0, { direction: 'maximize' }, 'crash'],
  [[false, 0], 0, { direction: 'maximize' }, 'reading'],
  [[false, 0.5], 0, { direction: 'maximize' }, 'reading'],
])('after %j, pass: false with %d under %j is a %s', ([pass, first], score, metric, kind) => {
  expect(after(JSON.stringify({ pass, score: first }), JSON.stringify({ pass: false, score }), metric).kind).toBe(kind);
});

test('a limit on a number that is not printed fails, naming those that are', () => {
  const limits = [{ name: 'memory_mb', ...below(500) }];
  expect(after('time: 1', 'time: 1\nrss: 3', { limits }).why).toMatch(/no memory_mb.*printed: time, rss/);
  expect(brokenLimit(limits, [readingOf('time: 1')])).toContain('cannot be checked');
});

test.each([
  ['memory_mb', below(500), ['memory_mb: 499'], null],
  ['memory_mb', below(500), ['memory_mb: 500'], 'the limit memory_mb < 500 is broken: it is 500'],
  ['memory_mb', { comparison: '<=', value: 500 }, ['Memory MB: 500'], null],
  ['memory_mb', below(500), ['memory_mb: 1', 'memory_mb: 0.6 GB'], 'the limit memory_mb < 500 is broken: it is 0.6 GB'],
  ['memory', below(1, 'GB'), ['memory: 900 MB'], null],
  ['recall', { comparison: '>=', value: 0.9 }, ['recall: 0.8'], 'the limit recall >= 0.9 is broken: it is 0.8'],
  ['time', below(1), [''], 'the limit time < 1 is broken: it is 1'],
])('%s %j with %j gives %j', (name, bound, lines, why) => {
  const readings = lines.map((line) => readingOf(`time: 1\n${line}`));
  expect(brokenLimit([{ name, ...bound }], readings)).toBe(why);
});
