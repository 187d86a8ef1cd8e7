// A small Node project, its issue, and what scripted agents do with them.

export const ISSUE = `# Add subtraction

The calculator needs a sub function.

- [ ] sub(5, 3) is 2
- [ ] add still works
`;

export const testOf = (name, call, expected) => `const { test } = require('node:test');
const assert = require('node:assert');
const { ${name} } = require('../src/${name}.js');

test('${name} works', () => {
  assert.strictEqual(${call}, ${expected});
});
`;

export const PROJECT = {
  'package.json': JSON.stringify({ name: 'calc', scripts: { test: 'node --test' } }, null, 2),
  'src/add.js': 'exports.add = (a, b) => a + b;\n',
  'test/add.test.js': testOf('add', 'add(1, 2)', 3),
  '.gitignore': 'node_modules/\n*.local\n',
};

export const sub = (comment = '', body = 'a - b') => ({
  'src/sub.js': `exports.sub = (a, b) => ${body}; // ${comment}\n`,
});
export const SOLUTION = { ...sub(), 'test/sub.test.js': testOf('sub', 'sub(5, 3)', 2) };
export const BROKEN = { ...SOLUTION, ...sub('', 'a + b') };

export const finding = (dimension, severity, problem = `a ${severity} ${dimension} problem`) => ({
  dimension,
  severity,
  file: 'src/sub.js',
  line: 1,
  problem,
  fix: 'mend it',
});

export const reviewOf = (findings = [], met = [true, true]) => ({
  json: {
    criteria: met.map((value, index) => ({ id: index + 1, met: value, evidence: 'src/sub.js:1' })),
    findings,
    testsExempt: null,
  },
});

const moderate = (...dimensions) => dimensions.map((dimension) => finding(dimension, 'moderate'));

/** Reviews by the score that the rubric gives them. */
export const SCORES = {
  72: reviewOf([...moderate('correctness', 'tests', 'quality', 'security'), finding('performance', 'suggestion')]),
  82: reviewOf(moderate('correctness', 'tests')),
  88: reviewOf([...moderate('tests'), finding('correctness', 'suggestion'), finding('security', 'suggestion')]),
  100: reviewOf(),
};

export const HAPPY = { implement: { write: SOLUTION }, review: SCORES[100] };

export const THREE_REVIEWS = {
  implement: { write: SOLUTION },
  review: [SCORES[72], SCORES[82], SCORES[88]],
  fix: [{ write: sub('first fix') }, { write: sub('second fix') }],
};

/** An approving review that gives every doubt this answer. */
export const answering = (answer, more = {}) => ({
  json: {
    ...SCORES[100].json,
    doubts: Array.from({ length: 20 }, (_, index) => ({
      id: index + 1,
      answer,
      reason: 'as it says',
      quote: more.quote,
    })),
    ...more,
  },
});
