import { expect, test } from 'vitest';
import { knownFailures } from '../../../src/domain/evidence/suspicions.js';

const red = (lines) => ({ name: 'lint', exitCode: 1, tests: null, flaky: [], output: lines.join('\n') });
const OLD = Array.from({ length: 100 }, (_, line) => `a.py:${line} is too long`);

test('a known failure shows a new line from the middle of a long output', () => {
  const [{ detail }] = knownFailures({ base: red(OLD), head: red(OLD.toSpliced(50, 0, 'b.py:1 is undefined')) });
  expect(detail).toMatch(/Lines that are new:\nb\.py:1 is undefined$/);
});

test("a known failure shows the old exam's output where that differs", () => {
  const runs = { base: red(['FAIL a']), head: red(['FAIL a']) };
  expect(knownFailures({ ...runs, oldExam: red(['FAIL a', 'FAIL b']) })[0].detail).toMatch(/tests:\nFAIL a\nFAIL b$/);
  expect(knownFailures({ ...runs, oldExam: runs.head })[0].detail).not.toContain("the base's tests");
});
