import { expect, test } from 'vitest';
import { brokenTests } from '../../../src/domain/experiment/broken-tests.js';

const STATUSES = { '+': 'passed', '-': 'failed', '~': 'skipped' };
const SOURCES = { changed: new Set(['lib.py']), texts: new Map([['t.py', 'def one(): ...\ndef two(): ...']]) };

/** `+one` has passed in t.py, and `+doc@lib.py` in lib.py. */
function outcome([exitCode, ...tests]) {
  const resultOf = (text) => {
    const [title, path = 't.py'] = text.slice(1).split('@');
    return { group: path, path, title, status: STATUSES[text[0]] };
  };
  return { exitCode, output: '', tests: tests.length > 0 ? tests.map(resultOf) : null };
}

test.each([
  ['skips a test', [0, '+one', '+two'], [0, '+one', '~two'], ['two']],
  ['exits before any result', [0, '+one', '+doc@lib.py'], [0], ['one', 'doc']],
  ['exits between two tests', [0, '+one', '+two'], [0, '+one'], ['two']],
  ['exits with 0 in a test', [0, '+one', '+two'], [0, '+one', '-two'], ['two']],
  ['silences a file of generated tests', [0, '+one', '+row[1]@u.py'], [0, '+one'], ['row[1]']],
  ['skips a test whose name holds a time', [0, '+one', '+at 1'], [0, '+one', '~at 2'], ['at 1']],
  ['fails a test whose name holds a time', [0, '+at 1'], [1, '-at 2'], ['at 2']],
  ['skips a test beside a known failure', [1, '-one', '+two'], [1, '-one', '~two'], ['two']],
  ['only renames a test', [0, '+at 1'], [0, '+at 2'], []],
  ['only renames a known failure', [1, '+one', '-at 1'], [1, '+one', '-at 2'], []],
  ['drops a row of a table', [0, '+one[1]', '+one[2]'], [0, '+one[1]'], []],
  ['removes a function with its doctest', [0, '+one', '+doc@lib.py'], [0, '+one'], []],
  ['passes at the second try of the guard', [0, '+one'], [0, '-one', '+one (2)'], []],
])('the broken tests of a change that %s', (_, onBase, now, titles) => {
  expect(brokenTests(outcome(now), outcome(onBase), SOURCES).map(({ title }) => title)).toEqual(titles);
});
