import { expect, test } from 'vitest';
import { proseLines } from '../../../src/domain/text/markdown.js';
import { blocksOf } from '../../../src/domain/text/markdown-blocks.js';

const said = (markdown) => blocksOf(markdown).flatMap(proseLines);

test('a paragraph of any length keeps its lines, and loses its markup in each', () => {
  const numbers = Array.from({ length: 2000 }, (_, index) => index);
  const lines = numbers.map((number) => `**line** ${number} ~~old~~[link][to]`);
  expect(said(`${lines.join('\n')}\n\n[to]: /there`)).toEqual(numbers.map((number) => `line ${number} link`));
});

test('a line of any length keeps every character', () => {
  const line = 'word 😀 '.repeat(5000).trim();
  expect(said(line)).toEqual([line]);
});

test('a link says its words, whatever its scheme', () => {
  expect(said('Depends on [#3](file:///a)')).toEqual(['Depends on #3']);
});

test('a line with no mark after a quote is still read', () => {
  expect(said('> # one\ntwo\n> three\nfour')).toEqual(['one', 'two', 'three', 'four']);
});
