import { expect, test } from 'vitest';
import { isTestGate } from '../../../src/domain/evidence/gate.js';

test.for([
  ['test', 'sh run.sh', true],
  ['all', 'sh run.sh', true],
  ['build', 'npm run build && npm test', true],
  ['lint', 'ruff check .\npython -m pytest', true],
  ['build', 'npm run build', false],
  ['lint', 'eslint --plugin jest src test', false],
  ['install', 'pip install pytest', false],
])('the gate %s: %j runs tests: %s', ([name, command, expected]) => {
  expect(isTestGate(name, command)).toBe(expected);
});
