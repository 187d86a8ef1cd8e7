import { expect, test } from 'vitest';
import { BLANK_REPORT } from '../../../src/domain/evidence/gate.js';
import { judgeWork } from '../../../src/domain/state/progress.js';

test('the command that lets a withheld edit through is safe to paste, whatever an agent has named the file', () => {
  const gate = { ...BLANK_REPORT, runs: [{ name: 'test', passed: false }] };
  const withheld = [{ path: '.github/workflows/ci.yml' }, { path: '.github/workflows/$(id) x.yml' }];
  const work = { head: { gate, review: null, withheld }, wasLeftAsIs: true, delivery: { conflicts: [] } };
  expect(judgeWork(work, { issue: '10' }).ending.next).toBe(
    "autoresearch start -c 10 --allow .github/workflows/ci.yml --allow '.github/workflows/$(id) x.yml'",
  );
});
