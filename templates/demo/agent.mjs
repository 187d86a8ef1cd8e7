// Stands in for a coding agent in `autoresearch demo`. Its first try fails the tests, and its second the review.
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const { AUTORESEARCH_ROLE: role, AUTORESEARCH_ROUND: round } = process.env;

const code = (...steps) =>
  `export function slug(title) {\n  return title\n${steps.map((step) => `    ${step}`).join('\n')};\n}\n`;
const WORDS = ['.toLowerCase()', ".replace(/[^a-z0-9]+/g, '-')"];
const TRIM = ".replace(/^-|-$/g, '')";
const ACCENTS = [".normalize('NFD')", ".replace(/\\p{M}/gu, '')"];

function tests(...cases) {
  const head =
    "import assert from 'node:assert';\nimport test from 'node:test';\nimport { slug } from './slug.js';\n\n";
  return (
    head + cases.map(([title, slug]) => `test('${title}', () => assert.equal(slug('${title}'), '${slug}'));\n`).join('')
  );
}

function review() {
  const met = readFileSync('slug.js', 'utf8').includes('normalize');
  const criteria = [
    { id: 1, met: true, evidence: 'slug.test.js:5 checks this very title' },
    { id: 2, met, evidence: met ? 'slug.js:4 strips the marks; slug.test.js:6 checks it' : "slug('Café') gives 'caf'" },
  ];
  const at = { file: 'slug.js', line: 4 };
  const findings = met
    ? [
        {
          ...at,
          dimension: 'quality',
          severity: 'suggestion',
          problem: 'The pattern for marks has no comment.',
          fix: 'Add one.',
        },
      ]
    : [
        {
          ...at,
          dimension: 'correctness',
          severity: 'serious',
          problem: 'Accented letters are dropped whole.',
          fix: 'Decompose them first.',
        },
      ];
  return JSON.stringify({ criteria, findings, testsExempt: null });
}

function write(steps, cases, note) {
  writeFileSync('slug.js', code(...steps));
  writeFileSync('slug.test.js', tests(...cases));
  return note;
}

function work() {
  const hello = ['Hello, World!', 'hello-world'];
  if (round === '1') return write(WORDS, [hello], 'Added slug() and a test.');
  if (round === '2') return write([...WORDS, TRIM], [hello], 'Trimmed the hyphen that the last "!" left.');
  return write(
    [...ACCENTS, ...WORDS, TRIM],
    [hello, ['Café', 'cafe']],
    'Accents are now stripped before anything else.',
  );
}

console.log(role === 'review' ? 'Reading the diff\n' : 'Editing slug.js\n');
// Long enough to be seen in the live view.
await sleep(700);
console.log(role === 'review' ? review() : work());
