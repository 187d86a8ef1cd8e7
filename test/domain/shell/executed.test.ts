import { expect, test } from 'vitest';
import { executedFiles, filesRunAlone } from '../../../src/domain/shell/executed.js';

test.for([
  ['sh all.sh', ['all.sh']],
  ['make && ./all.sh\nbash -e more.sh', ['all.sh', 'more.sh']],
  ['sh calc.sh 5 3', []],
  ['./hello.sh | diff - expected.txt', []],
  ['./hello.sh > out.txt', []],
  ['test "$(sh hello.sh)" = hi', []],
  ['. ./calc.sh', []],
])('%j runs %j for the exit code alone', ([script, files]) => {
  expect(filesRunAlone(script)).toEqual(files);
});

test('a pasted log that nests deeper than the stack runs no file', () => {
  const log = 'at run (a.js:1:2) '.repeat(20_000);
  expect([executedFiles(log), filesRunAlone(log)]).toEqual([[], []]);
});
