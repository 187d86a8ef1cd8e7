import assert from 'node:assert/strict';
import { sampleText } from './text.mjs';
import { topWords } from './words.mjs';

const shown = (text, limit) => topWords(text, limit).join(' ');

assert.equal(shown('', 3), '');
assert.equal(shown('The cat, the DOG; the dog-days.', 2), 'the,3 dog,2');
assert.equal(shown('b a c', 5), 'a,1 b,1 c,1');
assert.equal(shown('constructor x9x constructor', 5), 'constructor,2 x,2');

// The text that is timed, and another, against a plain count.
for (const seed of [1, 2]) {
  const text = sampleText(seed, 4000);
  const counts = new Map();
  for (const word of text.split(' ').sort()) counts.set(word, (counts.get(word) ?? 0) + 1);
  assert.deepEqual(topWords(text, 10), [...counts].sort((a, b) => b[1] - a[1]).slice(0, 10));
}
