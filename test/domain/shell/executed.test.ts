import { expect, test } from 'vitest';
import { filesRunAlone } from '../../../src/domain/shell/executed.js';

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
