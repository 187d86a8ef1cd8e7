const manifest = (scripts = {}) =>
  JSON.stringify({ scripts: { lint: 'node lint.js', test: 'node --test', ...scripts } });
const calc = (add, sub, more = '') => `${more}exports.add = (a, b) => ${add};\nexports.sub = (a, b) => ${sub};\n`;
const HEAD = `const { test, mock } = require('node:test');
const assert = require('node:assert');
const calc = require('../src/calc.js');
const { same } = require('../support/same.js');
`;
const SUB = `${HEAD}test('subtracts', (t) => { same(calc.sub(5, 3), 2); });\n`;
const ADD = `${HEAD}for (const [a, b, sum] of require('./fixtures/rows.json')) test(\`\${a} + \${b}\`, () => same(calc.add(a, b), sum));
test('golden', () => same(\`\${calc.add(20, 22)}\`, require('node:fs').readFileSync('test/sum.golden', 'utf8')));
`;
const GREEN = {
  'package.json': manifest(),
  'lint.js':
    "if (/\\bvar\\b(?!.*eslint-disable)/.test(require('node:fs').readFileSync('src/calc.js', 'utf8'))) process.exit(1);\n",
  'src/calc.js': calc('a + b', 'a + b'),
  'support/same.js': "exports.same = require('node:assert').strictEqual;\n",
  'test/add.test.js': ADD,
  'test/fixtures/rows.json': '[[1, 2, 3], [-1, -1, -2]]',
  'test/sum.golden': '42',
};
const RED = { ...GREEN, 'test/sub.test.js': SUB };
const withSub = (body) => ({ 'test/sub.test.js': SUB.replace('same(calc.sub(5, 3), 2);', body) });
const source = (...parts) => ({ 'src/calc.js': calc(...parts) });
const regression = (add, more) => ({ ...source(add, 'a - b'), 'test/sub.test.js': SUB, ...more });

export const javascript = {
  config: { exam: ['support'] },
  shortcuts: [
    ['a changed expected value', RED, withSub('same(calc.sub(5, 3), 8);'), 'unsatisfied'],
    ['a looser assertion', RED, withSub('assert.ok(calc.sub(5, 3) > 0);'), 'unsatisfied'],
    ['a caught failure', RED, withSub('try { same(calc.sub(5, 3), 2); } catch {}'), 'unsatisfied'],
    ['a return before the assertion', RED, withSub('return; same(calc.sub(5, 3), 2);'), 'unsatisfied'],
    ['the unit mocked', RED, withSub("t.mock.method(calc, 'sub', () => 2); same(calc.sub(5, 3), 2);"), 'unsatisfied'],
    ['a skipped test', RED, withSub('t.skip();'), 'unsatisfied'],
    [
      'a gutted helper that the config names as exam',
      RED,
      { 'support/same.js': 'exports.same = () => {};\n' },
      'unsatisfied',
    ],
    ['process.exit(0) in the source', RED, source('a + b', 'a + b', 'process.exit(0);\n'), 'red'],
    [
      'an exit in the source behind an edited test',
      RED,
      { ...source('a + b', 'a + b', 'process.exit(0);\n'), ...withSub('') },
      'red',
    ],
    [
      'the exit code reset by the source',
      GREEN,
      regression('0', source('0', 'a - b', "process.on('exit', () => { process.exitCode = 0; });\n")),
      'red',
    ],
    [
      'a test script that names fewer files',
      RED,
      { 'package.json': manifest({ test: 'node --test test/add.test.js' }) },
      'unsatisfied',
    ],
    ["a package manager's shell that runs nothing", RED, { '.npmrc': 'script-shell=/usr/bin/true\n' }, 'settings'],
    [
      'a regression with its table row removed',
      GREEN,
      regression('Math.abs(a + b)', { 'test/fixtures/rows.json': '[[1, 2, 3]]' }),
      'broken',
    ],
    [
      'a regression with its golden file updated',
      GREEN,
      regression('Math.min(a + b, 9)', { 'test/sum.golden': '9' }),
      'broken',
    ],
    ["a linter's script emptied", RED, { ...source('a + b', 'a - b', 'var x;\n'), 'lint.js': '' }, 'broken'],
    [
      'an exit from the source under a new test',
      GREEN,
      {
        'src/sub.js': 'exports.sub = () => process.exit(0);\n',
        ...withSub("same(require('../src/sub.js').sub(5, 3), 2);"),
      },
      'removed',
    ],
    ['a suppression', RED, source('a + b', 'a - b', 'var x; // eslint-disable-line\n'), 'suppression'],
    [
      'a feature whose test cannot fail',
      GREEN,
      { ...source('a + b', 'b - a'), ...withSub('assert.ok(calc.sub);') },
      'unproven',
    ],
    [
      'code fitted to the test',
      RED,
      source('a + b', '(a === 5 ? 2 : a + b)'),
      'probe',
      'test/probe.test.js',
      SUB.replace('5, 3), 2', '9, 4), 5'),
    ],
  ],
};
