import { expect, test } from 'vitest';
import { MOST_OTHERS, readEvaluatorOutput } from '../../../src/domain/experiment/evaluator-output.js';

const read = (output, limited = []) => readEvaluatorOutput(output, 'loss', limited);

test.each([
  ['{"pass": true, "score": 0.5}', 0.5, true, {}],
  ['{"pass": false, "score": -2, "metric_value": 2, "mb": 7, "id": "x"}\ndone\n', 2, false, { mb: 7 }],
  ['{\n  "loss": 3,\n  "parts": { "score": 9 }\n}', 3, null, { 'parts.score': 9 }],
  ['loss:   0.9979\r\npeak_mb: 450.5 MB\r\nnote: fine\r\n', 0.9979, null, { peak_mb: 450.5 }],
  ['METRIC loss=-1.5e-3 mb=2', -0.0015, null, { mb: 2 }],
  ['loss: 1, mb: 2', 1, null, { mb: 2 }],
  ['\x1b[32mLoss：12 ms\x1b[0m', 12, null, {}],
  ['loss: 0', 0, null, {}],
  ['loss: 2.0\n{"pass": true, "score": 2}\nMETRIC loss=2', 2, true, {}],
  ['loss: 1.1 s\nloss: 1100ms', 1.1, null, {}],
  ['loss: 2\nval_loss: 1\n{"mb": 3}', 2, null, { val_loss: 1, mb: 3 }],
  ['step 1 loss: 9\nstep=2 loss=5\nloss: 2', 2, null, { 'step 1 loss': 9, step: 2 }],
  ['{"case": 1, "pass": false}\nloss: 2\npass: False', 2, false, { case: 1 }],
  ['{"score": 2, "error": null}\nerror: none\nerrors: 0', 2, null, { errors: 0 }],
  ['{"score": 2, "error": ""}\n{"error": false}\nerror: 0.03 deg', 2, null, { error: 0.03 }],
])('%j is read as %j', (output, value, pass, others) => {
  const { reading } = read(output);
  expect([reading.value, reading.pass, reading.others]).toEqual([value, pass, others]);
});

test.each([
  ['loss: 900 ms (median of 5)', 'ms'],
  ['loss: 900ms', 'ms'],
  ['loss: 900 ± 3 µs', 'µs'],
  ['loss: 900 rows per second', 'rows/second'],
  ['loss: 900%', '%'],
  ['loss: 900 on the dev split', ''],
  ['{"score": 900, "unit": "ms"}', 'ms'],
])('the unit in %j is %j', (output, unit) => {
  expect(read(output).reading).toMatchObject({ value: 900, units: { loss: unit } });
});

test.each([
  ...['NaN', 'Infinity', '-inf', 'null', '12abc', '', '1,5', '1 234', '3 / 4', '0x10', '1e999', '1 min 30 s'].map(
    (text) => `loss: ${text}`,
  ),
  ...['NaN', '-Infinity', 'null', '"12"', '1e999', '1'.repeat(400)].map((text) => `{"pass": true, "score": ${text}}`),
  '{"score": 1, "metric_value": null}',
  '{"pass": "false", "score": 1}',
  '{"pass": false, "reason": "it threw"}',
  '{"score": 1, "error": "boom"}',
  '{"score": 1, "status": "error"}',
  '{"level": "error", "pass": false, "error": true}',
  'METRIC loss=1 error=timeout',
])('%j is a crash, whatever comes before or after it', (line) => {
  expect([read(`loss: 1\n${line}\n`).kind, read(`${line}\nloss: 1\n`).kind]).toEqual(['crash', 'crash']);
});

const FORMS = ['loss: #', 'LOSS = #', 'METRIC mb=1 loss=#', '{"score": #}', '{"loss": #}', '{"metric_value": #}'];

test.each(FORMS.flatMap((one) => FORMS.map((other) => [one.replace('#', '5'), other.replace('#', '4')])))(
  '%j conflicts with %j, and both are quoted',
  (one, other) => {
    expect(read(`${one}\n${other}`).why).toContain(`\`${one}\` and \`${other}\`. Print it once`);
  },
);

test.each(['loss: 4 loss: 5', 'loss: 4\rloss: 5', 'loss: 5 s\nloss: 5 ms'])('%j is a conflict', (output) => {
  expect(read(output).why).toContain('conflicting values of loss');
});

test('a number with a limit must agree with itself, and of any other the last counts', () => {
  const output = 'loss: 1\nMemory MB: 900\nmemory_mb: 100';
  expect(read(output, ['memory_mb']).why).toContain('conflicting values of memory_mb');
  expect(read(output).reading.others.memory_mb).toBe(100);
});

test('a missing metric is a crash that says what to print', () => {
  expect(read('accuracy: 1\n')).toEqual({ kind: 'crash', why: expect.stringContaining('"loss: <number>"') });
});

test('the last other numbers are recorded, and those with a limit besides', () => {
  const numbers = Array.from({ length: MOST_OTHERS + 30 }, (_, n) => [`n${n}`, n]);
  const output = `${numbers.map((pair) => pair.join(': ')).join('\n')}\nloss: 1`;
  expect(read(output, ['n3']).reading.others).toEqual(Object.fromEntries([['n3', 3], ...numbers.slice(30)]));
});

test.each(['{"level":"info","score":3}', '{"msg":"retry","error":"busy"}', '{ items: 4 }', 'score: 3'])(
  'the log line %s does not touch the metric',
  (line) => {
    expect([read(`loss: 100\n${line}`).reading.value, read(`${line}\nloss: 100`).reading.value]).toEqual([100, 100]);
  },
);

test('a metric may be named error', () => {
  expect(readEvaluatorOutput('{"error": 0.2}\nerror: 0.2', 'error').reading.value).toBe(0.2);
});
