import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lastJsonObject } from '../../../src/domain/text/last-json.js';

test.each([
  ['prose around it', 'Here it is: {"a":1}. Thanks!', { a: 1 }],
  ['a fence and indentation', '```json\r\n{\r\n  "a": [1, {"b": null}]\r\n}\r\n```', { a: [1, { b: null }] }],
  ['an earlier draft', '{"a":1} or rather {"a":2}', { a: 2 }],
  ['stray braces and quotes before it', 'if (x) { say("} {" + 5" {"a":1}', { a: 1 }],
  ['stray braces and quotes after it', '{"a":1} } " {x: 1} {"', { a: 1 }],
  ['braces and escapes in its strings', String.raw`{"a":"} \" {} \\"}`, { a: '} " {} \\' }],
  ['no object', '[1, 2] "text" {not json}', null],
  ['a trailing comma', '{"a":1,}', null],
  ['a cut-off end', '{"a": "unfinish', null],
  ['a bad escape or number', String.raw`{"a":"\x"} {"a":01} {"a":[1}]`, null],
])('reads text with %s', (_, text, expected) => {
  expect(lastJsonObject(text)).toEqual(expected);
});

test('finds any object that follows any prose', () => {
  const prose = fc.string({ unit: fc.constantFrom(...'{}[]":,\\ a1\n') });
  const object = fc.dictionary(fc.string(), fc.jsonValue());
  const property = fc.property(prose, object, fc.nat(4), (before, value, indent) => {
    const json = JSON.stringify(value, null, indent);
    expect(lastJsonObject(`${before}\n${json}\nThat is all.`)).toEqual(JSON.parse(json));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each(['{', '{"a":', '{"a":[', '{"', '{"a":"{'])('gets past a megabyte of %s', (noise) => {
  expect(lastJsonObject(`${noise.repeat(2 ** 20 / noise.length)}\nSo: {"a":1}`)).toEqual({ a: 1 });
});
