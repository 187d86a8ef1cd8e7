import { expect, test } from 'vitest';
import { canGuard, gatesToTry } from '../../../src/domain/experiment/guards.js';
import { mentionsIn, strayNamedIn } from '../../../src/domain/experiment/strays.js';

const GATES = { build: 'cd lib && npm run build', test: 'cd lib && npm test' };
const RESEARCH = {
  dir: 'lib',
  guard: null,
  guardsByGates: true,
  holdout: null,
  scorer: { kind: 'command', command: 'node bench.js' },
};

test.each([
  ['no Guard', {}, ['build', 'test']],
  ['a Guard', { guard: 'sh check.sh' }, []],
  ['Guard: none', { guardsByGates: false }, []],
  ['the tests as the evaluator', { scorer: { kind: 'command', command: 'npm run test' } }, ['build']],
  ['the tests as the holdout', { holdout: 'npm test' }, ['build']],
])('the gates to try with %s', (_, more, names) => {
  expect(Object.keys(gatesToTry({ ...RESEARCH, ...more }, GATES))).toEqual(names);
});

test.each([
  [0, null, true],
  [1, null, false],
  [1, ['passed', 'failed'], true],
  [1, ['failed'], false],
  [1, ['passed'], false],
  [null, ['passed', 'failed'], false],
])('whether a gate can guard that exits with %s on the base, with the tests %j', (exitCode, statuses, can) => {
  const tests = statuses?.map((status) => ({ group: 'a.js', title: status, status })) ?? null;
  expect(canGuard({ exitCode, tests, output: '' })).toBe(can);
});

test.each([
  ["+read('/tmp/memo-1f')", '/tmp/memo-1f'],
  ['+read("/tmp/memo-" + hash)', '/tmp/memo-1f'],
  ["+read(join('/tmp', 'memo-1f'))", '/tmp/memo-1f'],
  ['+cat /tmp/memo-1f/answer', '/tmp/memo-1f'],
  ["-read('/tmp/memo-1f')", null],
  ["+read('/tmp/data/train.csv')", null],
  ["+read('/var/tmp/memo-1f')", null],
  ["+read(join(tmpdir(), 'memo-1f'))", null],
])('the new file in /tmp that %s names', (diff, stray) => {
  expect(strayNamedIn(diff, { paths: ['/tmp'], old: ['data'], fresh: ['data2', 'memo-1f'] })).toBe(stray);
});

test.each([
  ['+open("../memo-1f")', true],
  ['+Path(__file__).parent.parent / "memo-1f"', true],
  ['+open("../memo-" + key)', true],
  ['+join(dirname(getcwd()), "memo-1f")', true],
  ['+join(dirname(__file__), "memo-1f")', false],
  ['+open("memo-1f", ...rest)', false],
  ['+import "../memo"', false],
  ['+// the parent has no memo-1f', false],
  ['+++ b/.parent/memo-1f', false],
  ['-open("../memo-1f")', false],
])('whether %s may name memo-1f above the checkout', (diff, may) => {
  const { leadsUp, has } = mentionsIn(diff);
  expect(leadsUp && has('memo-1f')).toBe(may);
});
