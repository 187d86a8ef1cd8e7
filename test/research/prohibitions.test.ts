import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../adapters/platforms/local/project.js';
import { causesOf, load } from './project.js';

const FILES = ['src/gen.py', 'src/b.txt', 'src/b.py', 'src/data/x.csv', 'sort.py', 'eval.py'];
const NEEDED = { goal: 'Faster', metric: 'ms', direction: 'minimize', evaluator: 'node e.js' };

/** `text` starts on line 3. */
function read(text, flags = {}) {
  const top = folderWith(Object.fromEntries(FILES.map((file) => [file, ''])));
  writeFileSync(join(top, 'research.md'), `- Allowed: src/, sort.py\n\n${text}\n`);
  return load(top, { ...NEEDED, ...flags });
}

test.each([
  'Change anything in src, but `src/gen.py` must not be changed.',
  'Work in `src/`, but do not touch src/gen.py because it is generated.',
  '- Read-only: src/gen.py',
  '- **Frozen:** `src/gen.py` (generated)',
  '- Read-only:\n  - src/gen.py\n- `src/b.py` is the hot spot',
  '## Read-only\n\n- `src/gen.py` — generated',
  'These files must not be changed:\n\n- src/gen.py',
  '## Goal\n\nGo faster. The file `src/gen.py`\nis off limits.',
  'Please leave src/gen.py and eval.py alone.',
  'You may not edit `src/gen.py`.',
  '| `src/gen.py` | read-only |',
  'src/gen.py 不得修改。',
])('%j forbids the file, and says so', (text) => {
  const { forbidden, notices } = read(text);
  expect(forbidden).toEqual(['src/gen.py']);
  expect(notices).toEqual([expect.stringMatching(/^research\.md:\d: this line is read as forbidding all of src\/gen/)]);
});

test('a bare name is forbidden where it is', () => {
  expect(read('`gen.py` is read-only.').forbidden).toContain('**/gen.py');
});

test.each([
  ['The API of `src/gen.py` must not be changed.', 'src/gen.py'],
  ['`src/gen.py` is generated. Do not edit it.', 'src/gen.py'],
  ['`src/gen.py` must not be changed unless you have to.', 'src/gen.py'],
  ['Go faster without changing `src/gen.py`.', 'src/gen.py'],
  ['Avoid touching gen.py.', 'gen.py'],
  ['`src/gen.py` is not read-only.', 'src/gen.py'],
  ['`sort.py` is read-only.', 'sort.py'],
])('%j forbids nothing, and gets a notice', (text, path) => {
  const { forbidden, notices } = read(text);
  expect(forbidden).toEqual([]);
  expect(notices).toEqual([expect.stringMatching(/^research\.md:3: .*not enforced/)]);
  expect(notices[0]).toContain(`${path} may change`);
});

test.each([
  'Start with `src/gen.py`.',
  'Speed up `src/`, without changing what it prints.',
  '`eval.py` is read-only.',
  'Speed up `sort.py`. Do not change the output.',
  '- Forbidden: src/gen.py\n\n`src/gen.py` is read-only.',
])('%j needs no notice', (text) => expect(read(text).notices).toEqual([]));

test('--forbidden replaces what prose forbids, with a notice', () => {
  const { forbidden, notices } = read('`src/gen.py` is read-only.', { forbidden: 'eval.py' });
  expect([forbidden, notices]).toEqual([['eval.py'], [expect.stringContaining('src/gen.py may change')]]);
});

test.each([
  ['Src/b.txt', 'src/b.txt'],
  ['bb.py', 'src/b.py'],
  ['src/gne.py', 'src/gen.py'],
  ['src/dat/', 'src/data'],
  ['src/data/*.CSV', 'src/data/x.csv'],
])('the forbidden %s is refused as a slip for %s', (written, meant) => {
  expect(causesOf(() => read(`- Forbidden: ${written}`))).toEqual([
    `research.md:3: ${written} is forbidden but matches no file, while ${meant} may change.`,
  ]);
});

test.each([
  ['answers.csv', 'answers.csv'],
  ['evall.py', 'evall.py'],
  ['src/c.py', 'src/c.py'],
  ['./src/gen2.py', 'src/gen2.py'],
])('the forbidden %s matches nothing, and gets a notice', (written, path) => {
  const notices = [`research.md:3: ${path} is forbidden, but matches no file.`];
  expect(read(`- Forbidden: ${written}`)).toMatchObject({ forbidden: [path], notices });
});
