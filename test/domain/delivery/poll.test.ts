import { expect, test } from 'vitest';
import { obstacleIn } from '../../../src/domain/delivery/checks.js';
import { firstDelivery } from '../../../src/domain/delivery/delivery.js';
import { judgeChange } from '../../../src/domain/delivery/poll.js';

const MINUTE = 60_000;
const timeouts = { ciMs: 120 * MINUTE, ciGraceMs: MINUTE };
const red = (...ids) => ({ checks: 'red', failures: ids.map((id) => ({ id, text: id })) });
const unmended = { unmended: { tree: 'tree', ids: ['build'] } };

test.for([
  ['wait', { checks: 'none' }, 0.5],
  ['clear', { checks: 'none' }, 1],
  ['wait', { checks: 'none', expectsChecks: true }, 14],
  ['no-ci', { checks: 'none', expectsChecks: true }, 15],
  ['no-ci', { checks: 'none' }, 15, { hadChecks: true }],
  ['wait', { checks: 'green', expectsChecks: true }, 14],
  ['clear', { checks: 'green', expectsChecks: true }, 15],
  ['timed-out', { checks: 'pending' }, 120],
  ['conflict', { checks: 'pending', conflicts: true }, 0],
  ['held', { checks: 'pending', holds: ['it is a draft'] }, 0],
  ['clear', { checks: 'green', holds: ['it is a draft'] }, 1, {}, 'never'],
  ['unmended', red('build'), 0, unmended],
  ['objected', red('build', 'lint'), 0, unmended],
  ['objected', red('build'), 0, { unmended: { tree: 'another', ids: ['build'] } }],
])('%s: %j after %d minutes', ([kind, state, minutes, known, merge = 'auto']) => {
  const change = { state: 'open', head: 'head', failures: [], obstacles: [], requests: [], ...state };
  const ours = { commit: 'head', tree: 'tree', waitedMs: minutes * MINUTE, isApproved: false };
  expect(judgeChange(change, ours, { ...firstDelivery('a', []), ...known }, { timeouts, merge }).kind).toBe(kind);
});

const isRule = (name) => obstacleIn({ name, result: 'failure', details: [] }, () => false) !== null;

test('a check is taken for a rule only where its name says so', () => {
  const rules = [
    'DCO',
    'license/cla',
    'Semantic Pull Request',
    'Validate PR title',
    'check-labels',
    'requireLabel',
    'WIP',
    'commitlint',
  ];
  const others = [
    'test (label)',
    'Label component',
    'titlecase',
    'lint',
    'PR checks / test',
    'clang',
    'Validate PR',
    'check-pr',
    'verify:mr',
    'buildkite/check/pr',
    'declarations',
    'Check PR / unit tests',
  ];
  expect([rules.filter((name) => !isRule(name)), others.filter(isRule)]).toEqual([[], []]);
});
