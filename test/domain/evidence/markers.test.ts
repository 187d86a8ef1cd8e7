import { describe, expect, it } from 'vitest';
import { addedSuppressions, addedPlaceholders as placeholdersIn } from '../../../src/domain/evidence/markers.js';
import { patchesOf } from '../../../src/domain/text/diff.js';

const addedPlaceholders = (text: string) => placeholdersIn(patchesOf(text));

const diff = (path: string, ...lines: string[]) => {
  const size = (sign: string) => lines.filter((line) => !line.startsWith(sign)).length;
  return `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -10,${size('+')} +10,${size('-')} @@\n${lines.join('\n')}\n`;
};

describe('added placeholders', () => {
  it('gives the place of each new one', () => {
    const js = diff(
      'a.js',
      ' // TODO old',
      '-gone()',
      '+++ b/x',
      '+  // FIXME: slow',
      "+throw new Error('Not implemented');",
    );
    expect(addedPlaceholders(js + diff('my lib.rs', '+todo!()'))).toEqual([
      'a.js:12 // FIXME: slow',
      "a.js:13 throw new Error('Not implemented');",
      'my lib.rs:10 todo!()',
    ]);
  });

  it('passes over moved ones and ordinary words', () => {
    expect(
      addedPlaceholders(diff('a.js', '-// TODO x') + diff('b.js', '+  // TODO x', '+todos.push(todo, Status.TODO)')),
    ).toEqual([]);
  });

  it('is bounded', () => {
    const found = addedPlaceholders(diff('a.js', ...Array(50).fill(`+// TODO ${'x'.repeat(999)}`)));
    expect(found.at(-1)).toBe('and 30 more');
    expect(found.join().length).toBeLessThan(4000);
  });
});

describe('added suppressions', () => {
  const found = (text: string) => addedSuppressions(patchesOf(text)).map(({ detail }) => detail);

  it.each([
    ['a.js', '// eslint-disable-next-line no-undef'],
    ['a.js', '/* eslint no-undef: "off" */'],
    ['a.ts', '// @ts-nocheck'],
    ['a.ts', 'f(x); // biome-ignore lint: why'],
    ['a.py', 'import os  # noqa: F401'],
    ['a.py', 'x: int = "" # type: ignore'],
    ['a.go', 'f() //nolint:errcheck'],
    ['a.rs', '#![allow(dead_code)]'],
    ['a.rs', '#[cfg_attr(test, allow(unused))]'],
    ['A.java', '@SuppressWarnings("all")'],
  ])('finds one in %s: %s', (path, line) => expect(found(diff(path, `+${line}`))).toEqual([`${path}:10 ${line}`]));

  it('passes over prose, built files, and a line that had one already', () => {
    const edited = diff('a.py', '-import a  # noqa', '+import a, b  # noqa');
    expect(found(diff('README.md', '+// @ts-nocheck') + diff('dist/a.js', '+/* eslint-disable */') + edited)).toEqual(
      [],
    );
  });
});
