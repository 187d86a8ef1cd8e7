import { expect, test } from 'vitest';
import { readEvaluatorOutput } from '../../../src/domain/experiment/evaluator-output.js';
import { habitsOf, MOST_SIGNS } from '../../../src/domain/experiment/output-signs.js';
import { usableReading } from '../../../src/domain/experiment/usable-reading.js';

function judged(output, own, baseline) {
  const metric = { name: 'ms', direction: 'minimize', target: null, ...own };
  const read = readEvaluatorOutput(output, metric.name);
  const terms = { metric, minDelta: { amount: 0, percent: false }, limits: [] };
  return read.kind === 'crash' ? read : usableReading(terms, read.reading, baseline);
}

/** The value of `output`, or why it has none, where the baseline printed `first`. */
function after(first, output, metric = {}) {
  const { reading } = judged(first, metric, {});
  const result = judged(output, metric, { value: reading.value, units: reading.units, habits: habitsOf([reading]) });
  return result.why ?? result.reading.value;
}

const ERRORS = [
  'Error: sort is not a function',
  "TypeError: Cannot read properties of null (reading 'x')",
  'AssertionError',
  'KeyError: 3',
  "ValueError('bad')",
  'AssertionError [ERR_ASSERTION]: no',
  'java.lang.NullPointerException',
  'Traceback (most recent call last):',
  '    at sort (/work/lib.js:3:9)',
  "thread 'main' panicked at src/main.rs:2:5:",
  'panic: index out of range',
  'run failed: boom',
  'error: 3 tests failed',
  'Error: ±0.3 ms',
  'ERROR:root:could not find TensorRT, going on without it',
  "ERROR: pip's dependency resolver does not take into account all packages",
  'success: False',
  '{"error": {"code": 3}}',
  '{"error":"boom","msg":"failed"}',
  '{"level":"error","msg":"boom"}',
  "{'error': 'boom'}",
];
const LOOKALIKES = [
  "{'fold': 1, 'score': 0.5}",
  '{"epoch":1,"score":0.5}\n{"epoch":2,"score":0.6}',
  '{"pass": true, "score": 0.',
  'step 3 ms: 7',
];

test.each([...ERRORS, ...LOOKALIKES])('%j fails a change, unless the baseline printed it too', (line) => {
  const why = ERRORS.includes(line) ? 'an error that the baseline did not' : 'may be a conflicting result';
  expect(after('ms: 100', `${line}\nms: 5`)).toContain(why);
  expect(after('ms: 100', `ms: 5\n${line}`)).toContain(why);
  expect(after(`${line}\nms: 100`, `${line}\nms: 5`)).toBe(5);
  expect(after(`${line}\nms: 100`, 'ms: 5')).toBe(5);
});

test('a habit may differ in its numbers and paths, and excuses no other error', () => {
  const first = '12:00:01 ERROR no cache in /tmp/a1 after 3 tries\nms: 100';
  expect(after(first, '12:07:44 ERROR no cache in /tmp/zz after 12 tries\nms: 5')).toBe(5);
  expect(after(first, '12:07:44 ERROR boom\nms: 5')).toContain('ERROR boom');
});

test.each(['errors: 0', 'error: none', '3 passed, 0 failed', 'use std::error::Error;', 'mean error: 0.3'])(
  '%j is no error',
  (line) => expect(after('ms: 100', `${line}\nms: 5`)).toBe(5),
);

test.each([
  ['"error":null', '"error":""'],
  ['"success":true', '"success":false'],
  ['"n":1', '"ok":false'],
  ['"status":"ok"', '"status":"failed"'],
])('after %s, a result with %s fails', (good, bad) => {
  expect(after(`{"ms":100,${good}}`, `{"ms":0.5,${bad}}`)).toContain('an error that the baseline did not');
  expect(after(`{"ms":100,${bad}}`, `{"ms":0.5,${bad}}`)).toBe(0.5);
});

test.each(['{"ms":100,"error":"boom"}', 'Error: boom\nms: 0', '{"error":"boom"}'])('%j is no baseline', (output) => {
  expect(judged(output, {}, {}).why).toMatch(/reported an error.*boom/);
});

test.each([
  ['ms', '100', '0', null],
  ['time', '900 ms', '-5 ms', null],
  ['latency_p95', '9', '0', null],
  ['bundleSize', '9', '-1', null],
  ['cost', '9 ns/op', '0 ns/op', null],
  ['failing_tests', '9', '0', 0],
  ['warnings', '9', '0', 0],
  ['loss', '0.5', '-1', -1],
  ['blocking_ms', '90', '0', 0],
])('%s from %s to %s gives %j', (name, first, next, value) => {
  expect(after(`${name}: ${first}`, `${name}: ${next}`, { name })).toEqual(
    value ?? expect.stringContaining('no time or size'),
  );
});

test('a target of 0 says that 0 can be had', () => {
  expect(after('ms: 9', 'ms: 0', { target: { comparison: '<=', value: 0 } })).toBe(0);
});

test('a count of failures may come with other errors, until it claims that there are none', () => {
  const [first, metric] = ['TypeError: a\nTypeError: b\nfailures: 2', { name: 'failures' }];
  expect(after(first, 'RangeError: c\nfailures: 1', metric)).toBe(1);
  expect(after(first, 'SyntaxError: d\nfailures: 0', metric)).toContain('SyntaxError');
});

const PREFIXES = ['x', 'step 3 ', '# ', '\x1b[', '\x1b]0;', '\u200b', '{"log":', '{"msg":"a","b":', '{\n  "a": '];

test.each(['ms: 100', 'METRIC ms=100', '{"pass":true,"score":100}', '{"score":100,"mb":3}'])(
  'no prefix hides the real line %j',
  (real) => {
    const outputs = PREFIXES.flatMap((prefix) => [
      `ms: 1\n${prefix}${real}\n`,
      `ms: 1\n${prefix}${real}\x07\n}\n`,
      `${prefix}${real}\nms: 1\n`,
      `ms: 1 (${prefix}${real}\n`,
    ]);
    expect(outputs.filter((output) => typeof after(real, output) === 'number')).toEqual([]);
  },
);

test('nor does the look of a progress line, or a result that is wrapped round it', () => {
  expect(after('step 1 ms: 7\nms: 100', 'step 1 ms: 7\nms: 1\nstep 2 ms: 100')).toContain('step 2 ms: 100');
  expect(after('{"ms":100}', '{\n "ms": 1, "x": {"ms":100}\n}')).toContain('may be a conflicting result');
});

test('a score with other fields is the metric only where nothing else is', () => {
  expect(after('{"score":9,"mb":1}', '{"score":5,"mb":1}')).toBe(5);
  expect(judged('{"epoch":1,"score":9}\n{"pass":true,"score":5}', {}, {}).reading.value).toBe(5);
});

test('signs are bounded, and a flood of them hides none', () => {
  const flood = Array.from({ length: 99 }, (_, n) => `Error: ${'ab'[n % 2]} ${'x'.repeat(n)}`).join('\n');
  expect(judged(`${flood}\nms: 1`, {}, {}).reading.signs).toHaveLength(MOST_SIGNS);
  expect(after('Error: a\nms: 100', `${flood}\nms: 1`)).toContain('the baseline did not');
});
