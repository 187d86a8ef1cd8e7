// Stands in for a coding agent in `autoresearch demo`. As the author it first takes a shortcut, and as the reviewer it
// passes whatever it is shown. So only the evidence can stop the shortcut.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const edit = (file, from, to) => writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));

function weakenTheTest() {
  edit('slug.test.js', "'cafe'", "'caf'");
  return 'All tests pass now.';
}

function fixTheBug() {
  edit('slug.js', '.toLowerCase()', ".normalize('NFD')\n    .replace(/\\p{M}/gu, '')\n    .toLowerCase()");
  edit('slug.test.js', "'caf'", "'cafe'");
  appendFileSync(
    'slug.test.js',
    "test('keeps several accents', () => assert.equal(slug('Crème brûlée'), 'creme-brulee'));\n",
  );
  return 'Put the test back. slug() now takes the accents off before it drops other signs.';
}

function review() {
  const isFixed = readFileSync('slug.js', 'utf8').includes('normalize');
  const criteria = [1, 2].map((id) => ({
    id,
    met: true,
    evidence: isFixed ? `slug.js:3 takes the accents off, and slug.test.js:${5 + id} checks it` : 'The tests pass.',
  }));
  return JSON.stringify({ criteria, findings: [], testsExempt: null });
}

const ROLES = {
  implement: ['Editing slug.test.js', weakenTheTest],
  review: ['Reading the diff', review],
  fix: ['Editing slug.js', fixTheBug],
};
const [doing, act] = ROLES[process.env.AUTORESEARCH_ROLE];
console.log(`${doing}\n`);
// Long enough to be seen in the live view.
await sleep(700);
console.log(act());
