import { expect, test } from 'vitest';
import { readEvaluatorOutput } from '../../../src/domain/experiment/evaluator-output.js';

test.each([
  ['{"pass": true, "score": 0.5}', 0.5, true, {}],
  ['{"pass": false, "score": -2, "metric_value": 2, "mb": 7, "id": "x"}\ndone\n', 2, false, { mb: 7 }],
  ['{\n  "loss": 3,\n  "parts": { "score": 9 }\n}', 3, null, {}],
  ['loss:   0.9979\r\npeak_mb: 450.5 MB\r\nnote: fine\r\n', 0.9979, null, { peak_mb: 450.5 }],
  ['METRIC loss=-1.5e-3 mb=2', -0.0015, null, { mb: 2 }],
  ['\x1b[32mLoss：12 ms\x1b[0m', 12, null, {}],
  ['loss: 0', 0, null, {}],
  ['loss: nan\r{"pass": true, "score": 1}\nMETRIC loss=2', 2, null, {}],
  ['loss: 2\n{"loss": 1}\n{"event": "done"}', 1, null, {}],
  ['loss: 2\nval_loss: 1', 2, null, { val_loss: 1 }],
])('%j is read as %j', (stdout, value, pass, others) => {
  expect(readEvaluatorOutput(stdout, 'loss')).toEqual({ kind: 'reading', reading: { value, pass, others } });
});

test.each([
  ...['NaN', 'Infinity', '-inf', 'null', '12abc', '', '1,5', '1 234', '3 / 4', '0x10', '1e999'].map(
    (text) => `loss: ${text}`,
  ),
  ...['NaN', '-Infinity', 'null', '"12"', '1e999', '1'.repeat(400)].map((text) => `{"pass": true, "score": ${text}}`),
  '{"score": 1, "metric_value": null}',
  '{"pass": "false", "score": 1}',
  '{"pass": false}',
  '{"pass": true, "score": 0.',
])('%j is a crash, whatever came before it', (line) => {
  expect(readEvaluatorOutput(`loss: 1\n${line}\n`, 'loss').kind).toBe('crash');
});

test('a missing metric is a crash that says what to print', () => {
  expect(readEvaluatorOutput('accuracy: 1\n', 'loss')).toEqual({
    kind: 'crash',
    why: expect.stringContaining('"loss: <number>"'),
  });
});

test('the last twelve other numbers are recorded', () => {
  const stdout = `${Array.from({ length: 30 }, (_, n) => `n${n}: ${n}`).join('\n')}\nloss: 1`;
  const others = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`n${n + 18}`, n + 18]));
  expect(readEvaluatorOutput(stdout, 'loss')).toEqual({ kind: 'reading', reading: { value: 1, pass: null, others } });
});

test.each(['{"level":"info","score":3}', '{ items: 4 }'])('the log line %s does not replace the metric', (line) => {
  expect(readEvaluatorOutput(`ms: 100\n${line}\n`, 'ms').reading.value).toBe(100);
});
