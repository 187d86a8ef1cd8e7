import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../adapters/platforms/local/project.js';
import { causesOf, load } from './project.js';

const FILES = ['a.py', 'b.py', 'c.py', 'Makefile', 'data/test.csv', 'src/gen.py', 'bench/eval.py', '数据.csv'];
const NEEDED = { goal: 'Faster', metric: 'ms', direction: 'minimize', evaluator: 'node e.js' };

/** Reads any number of texts in one project. */
function reader(flags = {}) {
  const top = folderWith(Object.fromEntries(FILES.map((file) => [file, ''])));
  return (text) => {
    writeFileSync(join(top, 'research.md'), text);
    return load(top, { ...NEEDED, ...flags });
  };
}
const withAllAllowed = (text) => reader({ allowed: '**' })(text);

test.each([
  ['b.py', 'b.py'],
  ['`b.py`', 'b.py'],
  ['**b.py**', 'b.py'],
  ['Makefile', 'Makefile'],
  ['data', 'data'],
  ['data/*.csv', 'data/*.csv'],
  ['数据.csv', '数据.csv'],
])('%s is forbidden at the end of a list, whatever stands around it', (written, path) => {
  const read = reader({ allowed: '**' });
  const endings = [
    '',
    '.',
    '…',
    '。',
    '. Do not read them.',
    ' because they judge it',
    ' (the exam).',
    ' — the exam',
    ': never',
    '（不得修改）',
    '\n  which must stay as they are',
  ];
  for (const between of [', ', ', and ', ' or ', '、', '\n  ']) {
    for (const ending of endings) {
      const text = `- Forbidden: a.py${between}${written}${ending}`;
      expect({ text, forbidden: read(text).forbidden }).toEqual({ text, forbidden: ['a.py', path] });
    }
  }
});

test.each([
  '- Forbidden: a.py,\n  b.py (note: the data)',
  '- Forbidden:\n  - a.py\n    - Evaluator: b.py',
  '- Forbidden:\n- a.py\n- b.py\n- Max iterations: 3',
  '- Forbidden: a.py\n\n  The exam is in b.py.',
  'Forbidden:\nTests: a.py\nData: b.py',
  'Forbidden: `a.py, b.py`',
  'Forbidden: do not touch a.py or the scorer in `b.py`',
  '禁止修改：不要修改a.py和b.py等文件',
  '## Forbidden\n### Data\n- a.py\n### Other\n1. b.py is the exam',
  '## Off limits — ask first\n| File | Why |\n|---|---|\n| a.py | data |\n| `b.py` | exam |',
  '## Rules\n- Never edit `a.py` or b.py.\n- Do not change the API of `c.py`.',
])('%j forbids a.py and b.py', (text) => {
  expect(withAllAllowed(text).forbidden).toEqual(['a.py', 'b.py']);
});

test('a forbidden name that is in another folder is forbidden there', () => {
  const { forbidden } = withAllAllowed('Forbidden: eval.py, *.csv, a.py');
  expect(forbidden).toEqual(['eval.py', '**/eval.py', '*.csv', '**/*.csv', 'a.py']);
});

test('what Forbidden says about a part of an allowed file is advice, with a notice', () => {
  expect(reader({ allowed: 'a.py' })('Forbidden: the signature of `sort()` in `a.py`')).toMatchObject({
    forbidden: [],
    advice: ['Forbidden: the signature of `sort()` in `a.py`'],
    notices: [expect.stringMatching(/^research.md:1: a.py may change/)],
  });
});

test.each([
  ['a.py and b.py. Keep the API stable.', ['a.py', 'b.py']],
  ['`a.py` for the loop, Makefile if needed', ['a.py', 'Makefile']],
  ['a.py (do not change the signature), b.py', ['a.py', 'b.py']],
  ['`a.py` — the loop, `b.py` — the output', ['a.py', 'b.py']],
  ['the inner loop in a.py', ['a.py']],
  ['仅a.py和b.py，不要修改c.py', ['a.py', 'b.py']],
  ['files in `src/`:\n  - `gen.py`', ['src', 'src/gen.py']],
])('Allowed: %j allows %j', (text, allowed) => {
  expect(reader()(`- Allowed: ${text}`).allowed).toEqual(allowed);
});

test.each([
  '`a.py`, but not `b.py`',
  '`a.py` — calls `b.py`, `c.py`',
  'a.py. `b.py` is the harness',
  'a.py, b.py must not change',
  'a.py, `b.py` (read-only)',
  'a.py, data is fixed',
])('Allowed: %j allows a.py alone, and a notice names the line', (text) => {
  const notices = [expect.stringMatching(/^research.md:2: /)];
  expect(reader()(`\n- Allowed: ${text}`)).toMatchObject({ allowed: ['a.py'], notices });
});

test.each([
  'Allowed: `src/**`, but not `src/gen.py`',
  'Allowed: `src/` (except gen.py)',
  'Allowed: src/ 除了 src/gen.py',
  'Allowed: everything except a.py',
  'Forbidden: everything except `a.py`\nAllowed: *.py',
  'Forbidden: `src/` except `src/gen.py`\nAllowed: **',
  'Forbidden: `a.py`; you may edit `b.py`\nAllowed: *.py',
  'Allowed: b.py\nForbidden: a.py and b.py must not change',
])('%j is refused, by its line', (text) => {
  expect(causesOf(() => reader()(text))).toEqual([expect.stringMatching(/^research.md:1: /)]);
});

test('an exception that the other list settles is no doubt', () => {
  expect(reader()('Allowed: `src/` (except `src/gen.py`)\nForbidden: src/gen.py').allowed).toEqual(['src']);
  expect(reader()('Allowed: a.py\nForbidden: everything except a.py').allowed).toEqual(['a.py']);
});
