import { expect, test } from 'vitest';
import { newFailures } from '../../../src/domain/evidence/outcome.js';

const gate = (exitCode, tests = null) => ({ name: 'test', exitCode, output: '', flaky: [], tests });
const red = (...ids) =>
  gate(
    1,
    ids.map(([group, title]) => ({ group, title, status: 'failed' })),
  );

test.for([
  ['a timeout after a timeout', gate(null), gate(null), 0],
  ['a timeout after a failure', gate(1), gate(null), 1],
  ['a failure after a timeout', gate(null), gate(1), 1],
  ['a red test whose file was renamed', red(['a.js', 'old']), red(['b.js', 'old']), 0],
  ['a red test that was copied', red(['a.js', 'old']), red(['a.js', 'old'], ['b.js', 'old']), 1],
  ['a red test in the place of another', red(['a.js', 'old']), red(['a.js', 'new']), 1],
])('%s', ([, before, now, fresh]) => {
  expect(newFailures(now, before)).toHaveLength(fresh);
});
