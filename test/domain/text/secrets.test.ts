import fc from 'fast-check';
import { expect, test } from 'vitest';
import { finder } from '../../../src/domain/text/finder.js';
import { redactor } from '../../../src/domain/text/secrets.js';
import { githubToken, random } from '../../support/secrets.js';

test('the longest string that starts at each place is found', () => {
  const text = (minLength, maxLength) => fc.string({ unit: fc.constantFrom('a', '\uffff'), minLength, maxLength });
  fc.assert(
    fc.property(fc.array(fc.oneof(text(1, 12), text(8, 10))), text(0, 300), (strings, whole) => {
      const expected = [...whole].flatMap((_, start) => {
        const lengths = strings.filter((each) => whole.startsWith(each, start)).map(({ length }) => length);
        return lengths.length > 0 ? [[start, start + Math.max(...lengths)]] : [];
      });
      expect(finder(strings)(whole)).toEqual(expected);
    }),
  );
});

test('a secret is hidden as programs print it', () => {
  const secret = 'a "quoted" pass/wörd';
  const redact = redactor([secret]);
  const base64 = (text) => Buffer.from(text).toString('base64');
  expect(redact(JSON.stringify(JSON.stringify(secret)))).toBe('"\\"[redacted]\\""');
  expect([encodeURIComponent(secret), base64(secret)].map(redact)).toEqual(['[redacted]', '[redacted]']);
  for (const user of ['a:', 'ab:', 'abc:']) expect(redact(base64(user + secret))).toMatch(/^.{4,8}\[redacted\].{0,4}$/);
});

test('no part is left of secrets that overlap, or of a very long one', () => {
  expect(redactor(['first-shared', 'shared-second'])('a first-shared-second b')).toBe('a [redacted] b');
  expect(redactor([random('long', 5000)])(random('long', 5000))).toBe('[redacted]'.repeat(3));
});

test('a token is hidden by its shape, also after an escaped line end or a colour', () => {
  const token = githubToken('shape');
  expect(redactor([])(`${token} \\n${token} \x1b[31m${token}`)).toBe('[redacted] \\n[redacted] \x1b[31m[redacted]');
});
