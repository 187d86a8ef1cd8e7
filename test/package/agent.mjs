// A custom agent that mends add.js, and passes it when asked to review.
import { readFileSync, writeFileSync } from 'node:fs';

readFileSync(0);
if (process.env.AUTORESEARCH_ROLE === 'review') {
  const criteria = [{ id: 1, met: true, evidence: 'add.test.js:1' }];
  console.log(JSON.stringify({ criteria, findings: [], testsExempt: null }));
} else {
  writeFileSync('add.js', 'module.exports = (a, b) => a + b;\n');
  console.log('It adds now.');
}
