import { describe, expect, it } from 'vitest';
import { countFailingTests } from '../../../src/domain/evidence/failing-tests.js';
import { addedPlaceholders } from '../../../src/domain/text/placeholders.js';

it.each([
  ['node:test as TAP', '# tests 5\n# pass 3\n# fail 2\n# cancelled 0\n', 2],
  ['node:test as spec', 'ℹ pass 3\nℹ fail 0\nℹ cancelled 1\n', 1],
  [
    'vitest',
    ' Test Files  1 failed (1)\n\u001b[2m      Tests \u001b[22m \u001b[31m3 failed\u001b[39m | 4 passed (7)\n',
    3,
  ],
  ['jest', 'Test Suites: 1 failed, 1 total\r\nTests:       2 failed, 1 passed, 3 total\r\n', 2],
  ['mocha', '  4 passing (9ms)\n  2 failing\n', 2],
  ['pytest', '==== 2 failed, 1 passed, 1 xfailed, 1 error in 0.12s ====\n', 3],
  ['a green pytest -q', '3 passed in 0.01s\n', 0],
  ['unittest', 'Ran 4 tests in 0.001s\n\nFAILED (failures=1, errors=1, expected failures=1)\n', 2],
  [
    'go',
    '--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/x (0.00s)\n    --- FAIL: TestA/y (0.00s)\n--- FAIL: TestB (0.00s)\nFAIL\n',
    3,
  ],
  ['a green go', 'ok  \texample/a\t0.002s\n', 0],
  ['cargo', 'test result: ok. 2 passed; 0 failed; 0 ignored\ntest result: FAILED. 1 passed; 2 failed; 0 ignored\n', 2],
  [
    'Maven',
    '[ERROR] Tests run: 3, Failures: 1, Errors: 1, Skipped: 0, Time elapsed: 0.1 s\n[ERROR] Tests run: 3, Failures: 1, Errors: 1, Skipped: 0\n',
    2,
  ],
  ['Gradle', '5 tests completed, 2 failed, 1 skipped\n', 2],
  ['a package that does not build', 'ok  \ta\t0.1s\nFAIL\tb [build failed]\n', null],
  ['a failed collection', '!!! Interrupted: 1 error during collection !!!\n=== 1 error in 0.1s ===\n', null],
  ['other output', 'Upload: 3 failed\n', null],
])('counts the failing tests of %s', (_, output, expected) => {
  expect(countFailingTests(output)).toBe(expected);
});

describe('added placeholders', () => {
  const diff = (path: string, ...lines: string[]) => {
    const size = (sign: string) => lines.filter((line) => !line.startsWith(sign)).length;
    return `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -10,${size('+')} +10,${size('-')} @@\n${lines.join('\n')}\n`;
  };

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
