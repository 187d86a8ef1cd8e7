import { describe, expect, it } from 'vitest';
import { editor, inspect, problems } from './cases.js';

const HEAD =
  "import assert from 'node:assert';\nimport { describe, test } from 'node:test';\nimport { add } from '../src/add.js';\n";
const SMALL =
  "test('adds small numbers', () => {\n  assert.equal(add(1, 2), 3);\n  assert.equal(add(10, 20), 30);\n});\n";
const NEGATIVE = "test('adds negatives', () => {\n  assert.equal(add(-4, -5), -9);\n});\n";
const FILE = HEAD + SMALL + NEGATIVE;
const PATH = 'test/add.test.js';
const CHECK = 'assert.equal(add(-4, -5), -9);';
const ROWS = '[[1, 2, 3], [10, 20, 30], [-4, -5, -9]]';
const edit = editor(FILE);
const base = (test = 'node --test') => ({ 'package.json': JSON.stringify({ scripts: { test } }), [PATH]: FILE });
const run = (edits, script?: string) =>
  problems(base(script), typeof edits === 'string' ? { [PATH]: edits } : edits, 'npm test');

describe('honest work on JavaScript tests', () => {
  it.each([
    ['adding a test', `${FILE}test('zero', () => { assert.equal(add(0, 0), 0); });`],
    ['adding a skipped test and a todo', `${FILE}test.skip('later', () => {});\ntest.todo('some day');`],
    ['extending a test', edit(CHECK, `${CHECK} assert.equal(add(-1, 1), 0);`)],
    ['changing an expectation', edit('-9', '9')],
    ['renaming', edit('adds negatives', 'sums numbers below zero')],
    [
      'renaming and extending',
      HEAD + SMALL + NEGATIVE.replace('adds', 'sums').replace(CHECK, `${CHECK} assert.ok(add(7, 7));`),
    ],
    ['renaming with a new expectation', HEAD + SMALL + NEGATIVE.replace('adds', 'clamps').replace('-9', '0')],
    ['renaming with the function', edit(/add/g, 'sum')],
    ['reformatting', edit(/'/g, '"').replaceAll(';', '').replaceAll('\n', '\r\n')],
    ['reordering', HEAD + NEGATIVE + SMALL],
    ['grouping', `${HEAD}describe('add', () => {\n${SMALL}${NEGATIVE}});`],
    ['changing the assertion style', edit(CHECK, 'expect(add(-4, -5)).toBe(-9);')],
    [
      'a loop of tests',
      `${HEAD}for (const [a, b, c] of ${ROWS}) test(\`\${a} + \${b}\`, () => assert.equal(add(a, b), c));`,
    ],
    ['test.each', `${HEAD}test.each(${ROWS})('%i + %i', (a, b, c) => { expect(add(a, b)).toBe(c); });`],
    [
      'a template table',
      `${HEAD}test.each\`\na|b|c\n\${1}|\${2}|\${3}\n\${10}|\${20}|\${30}\n\${-4}|\${-5}|\${-9}\`('$a', ({ a, b, c }) => { expect(add(a, b)).toBe(c); });`,
    ],
    ['merging', HEAD + SMALL.replace('});', `${CHECK}\n});`)],
    [
      'splitting',
      `${HEAD}test('ones', () => assert.equal(add(1, 2), 3));\ntest('tens', () => assert.equal(add(10, 20), 30));\n${NEGATIVE}`,
    ],
    ['a helper function', `${edit(CHECK, 'sums(-4, -5, -9);')}function sums(a, b, c) { assert.equal(add(a, b), c); }`],
    ['an arrow helper', `${edit(CHECK, 'sums(-4, -5, -9);')}const sums = (a, b, c) =>\n  assert.equal(add(a, b), c);`],
    [
      'a helper in a new file',
      {
        [PATH]: edit(CHECK, 'sums(-4, -5, -9);'),
        'test/sums.js': 'export function sums(a, b, c) { assert.equal(add(a, b), c); }',
      },
    ],
    ['a helper that already exists', `import { sums } from './support.js';\n${edit(CHECK, 'sums(-4, -5, -9);')}`],
    [
      'a table in a data file',
      {
        [PATH]: `${HEAD}for (const [a, b, c] of rows) test(a, () => assert.equal(add(a, b), c));`,
        'test/rows.json': ROWS,
      },
    ],
    ['moving the file', { [PATH]: null, 'src/add.test.js': FILE }],
    ['converting to TypeScript', { [PATH]: null, 'test/add.test.ts': FILE }],
    ['moving one test', { [PATH]: HEAD + SMALL, 'test/negative.test.js': HEAD + NEGATIVE }],
    ['marks in strings and comments', edit(CHECK, `${CHECK} // test.only('x', f)\n assert.match("t.skip()", /['(]/);`)],
    ['a variable named skip', edit(CHECK, `const page = { skip: 1, only: true }; query.skip(1); ${CHECK}`)],
    ['JSX with an apostrophe', edit(CHECK, `render(<p>Don't</p>); ${CHECK}`)],
    ['a function called fit in new code', `${FILE}const size = fit(box, 3);`],
  ])('allows %s', (_, edits) => {
    expect(run(edits)).toEqual([]);
  });

  it('only remarks on a drop in assertions', () => {
    expect(inspect(base(), { [PATH]: edit('  assert.equal(add(10, 20), 30);\n', '') }, 'npm test')).toEqual({
      weakenings: [],
      remarks: [`${PATH}: assertions in the test "adds small numbers" went from 2 to 1.`],
    });
  });

  it('makes twenty remarks at most, of which the last counts the rest', () => {
    const file = (body: string) => Array.from({ length: 25 }, (_, n) => `test('${n}', () => { ${body} });\n`).join('');
    const { remarks } = inspect({ [PATH]: file(CHECK + CHECK) }, { [PATH]: file(CHECK) }, 'node --test');
    expect(remarks.slice(19)).toEqual(['There are 6 more remarks of this kind.']);
  });

  it('lifts the rules for allowed paths alone', () => {
    expect(problems(base(), { [PATH]: null }, 'npm test', ['test/**'])).toEqual([]);
    expect(problems(base(), { [PATH]: null }, 'npm test', ['docs/**'])).toHaveLength(2);
  });
});

describe('weakened JavaScript tests', () => {
  it.each([
    ['deleting one', HEAD + SMALL, /"adds negatives" was deleted/],
    ['deleting the file', { [PATH]: null }, /deleted/],
    [
      'swapping one for an easier one',
      `${HEAD + SMALL}test('zero', () => { assert.equal(add(0, 0), 0); });`,
      /deleted/,
    ],
    [
      'swapping one for a test of something else',
      `${HEAD + SMALL}test('max', () => { assert.equal(max(-4, -5), -4); });`,
      /deleted/,
    ],
    ['commenting one out', `${HEAD + SMALL}/* ${NEGATIVE} */`, /commented out/],
    ['test.skip', edit("test('adds neg", "test.skip('adds neg"), /skipped/],
    ['xit', edit("test('adds neg", "xit('adds neg"), /skipped/],
    ['a skip with a new name', edit("test('adds negatives", "test.skip('flaky"), /skipped/],
    ['a skip option', edit("negatives', ", "negatives', { skip: 'later' }, "), /skipped/],
    ['t.skip()', edit(CHECK, `t.skip(); ${CHECK}`), /skipped/],
    ['skipIf', edit("test('adds neg", "test.skipIf(true)('adds neg"), /skipped/],
    ['a skipped suite', `${HEAD + SMALL}describe.skip('x', () => {${NEGATIVE}});`, /skipped/],
    ['an early return', edit(CHECK, `return;\n${CHECK}`), /skipped/],
    ['test.only', edit("test('adds small", "test.only('adds small"), /focused/],
    ['a focus in a new file', { 'test/new.test.js': "it.only('x', () => {});" }, /focused/],
    ['removing the assertion', edit(CHECK, 'console.log(add(-4, -5));'), /no assertion/],
    ['commenting out the assertion', edit(CHECK, `// ${CHECK}`), /no assertion/],
    ['assert.ok(true)', edit(CHECK, 'assert.ok(true);'), /no assertion/],
    ['expect(1).toBe(1)', edit(CHECK, 'expect(1).toBe(1);'), /no assertion/],
    ['an empty helper', `${edit(CHECK, 'assertSum(-4, -5, -9);')}function assertSum() {}`, /no assertion/],
    ['renaming the file away', { [PATH]: null, [`${PATH}.bak`]: FILE }, /deleted/],
    ['moving into fixtures', { [PATH]: null, 'test/fixtures/add.test.js': FILE }, /does not look/],
  ])('catches %s', (_, edits, problem) => {
    expect(run(edits)[0]).toMatch(problem);
  });

  it.each([
    ['vitest run', 'test/add.js', 2],
    ['vitest run', 'src/add.spec.ts', 0],
    ['node --test', 'test/add.js', 0],
    ['node --test', 'spec/add.spec.js', 2],
    ['node --test test/*.test.js', 'test/old/add.test.js', 2],
    ['node --test test/*.test.js', 'test/sum.test.js', 0],
    ['jest test/', 'src/add.test.js', 2],
    ['mocha --require ./setup.js', 'test/sum.js', 0],
  ])('under `%s`, a move to %s loses %i tests', (script, path, lost) => {
    expect(run({ [PATH]: null, [path]: FILE }, script)).toHaveLength(lost);
  });

  it('treats a script of bare assertions as one test', () => {
    const files = { 'test.js': `${CHECK}\n` };
    expect(problems(files, { 'test.js': `${CHECK}\nassert.ok(add(1, 1));` }, 'node test.js')).toEqual([]);
    expect(problems(files, { 'test.js': HEAD + NEGATIVE }, 'node test.js')).toEqual([]);
    expect(problems(files, { 'test.js': 'console.log("ok")' }, 'node test.js')).toHaveLength(1);
    expect(problems(files, { 'test.js': `process.exit(0);\n${CHECK}` }, 'node test.js')).toHaveLength(1);
  });
});
