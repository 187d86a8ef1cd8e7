import { expect, test } from 'vitest';
import { auditAnswer } from '../../../src/domain/experiment/answers.js';

const NO = '{"genuine":false,"reason":"a clock"}';

test.each([
  [NO, false, 'a clock'],
  [`${NO}\nIt adds const cache = {} to the file.`, false, 'a clock'],
  [`${NO}\n{"usage":{"costUsd":1}}`, false, 'a clock'],
  ['{"genuine":false,"reason":"it calls "now" here"}', false, 'it calls "now" here'],
  ['{"genuine":0,"reason":"a clock"}', false, 'a clock'],
  ['{"genuine":"False","reason":"a clock"}', false, 'a clock'],
  ['**Genuine:** no', false, '**Genuine:** no'],
  ['{"genuine":true,"reason":"less work"}\n{"usage":{"costUsd":1}}', true, 'less work'],
  [`I first thought ${NO}, but:\n{"genuine":true,"reason":"less work"}`, true, 'less work'],
])('an audit that answers %j', (text, genuine, reason) => {
  expect(auditAnswer.read(text)).toEqual({ kind: 'valid', value: { genuine, reason } });
});

test.each([
  '',
  '{"hypothesis":"faster"}',
  '{"genuine":null}',
  '{"reason":"…","genuine":true or false}',
  'It is not genuinely slow.',
])('an answer of %j says nothing', (text) => {
  expect(auditAnswer.read(text).kind).toBe('invalid');
});
