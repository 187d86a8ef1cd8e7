import { expect, test } from 'vitest';
import { progressOf } from '../../support/progress.js';
import { ISSUE_FILE, sandbox } from '../../support/sandbox.js';
import { HAPPY, SCORES, SOLUTION, sub } from '../../support/scenario.js';

test('an open run is attached to and cannot be started afresh; a completed one is reported', async () => {
  const box = sandbox({ script: { ...HAPPY, implement: { write: SOLUTION, waitFor: 'go' } } });
  expect(await box.start('--detach')).toMatchObject({ status: 'running', exitCode: 0 });
  expect(await box.cli(['start', '10', '--again'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('abort'),
  });

  const interrupted = box.cli(['start', '10']);
  await new Promise((resolve) => interrupted.stdout.once('data', resolve));
  interrupted.kill('SIGINT');
  expect((await interrupted).stderr).toContain('autoresearch abort calc-');

  const attached = box.cli(['start', '10', '-c', '--json']);
  await progressOf(attached)(/^Attached to/m);
  box.release('go');
  const first = JSON.parse((await attached).stdout);
  expect(await box.start()).toMatchObject({ status: 'completed', commit: first.commit, exitCode: 0 });
  expect(box.calls()).toHaveLength(2);

  box.script({ ...HAPPY, implement: { write: { ...SOLUTION, ...sub('afresh') } } });
  expect(await box.start('--again')).toMatchObject({ status: 'completed', rounds: 2 });
  expect(box.git('for-each-ref', '--format=%(objectname)', 'refs/autoresearch/')).toContain(first.commit);
  expect(box.read(ISSUE_FILE).match(/## autoresearch result/g)).toHaveLength(1);
});

test('-c goes on with the findings of the best commit and the next agent in turn', async () => {
  const box = sandbox({ script: { ...HAPPY, review: [SCORES[72], SCORES[100]], fix: { write: sub('fixed') } } });
  expect(await box.start('1')).toMatchObject({ status: 'blocked', score: 72, rounds: 2 });
  expect(await box.cli(['start', '10'])).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/-c .*--again/) });
  expect(await box.start('-c', '1')).toMatchObject({ status: 'completed', agentCalls: 2, rounds: 4 });
  expect(box.turns()).toEqual(['a implement', 'b review', 'c fix', 'a review']);
  expect(box.calls()[2].prompt).toContain('a moderate security problem');
  expect(box.rows().map((row) => row[3])).toEqual(['blocked', 'completed']);
});

test("-c takes in a person's commit on the branch, which was free to be checked out", async () => {
  const box = sandbox({ script: { ...HAPPY, review: [SCORES[72], SCORES[100]] } });
  await box.start('1');
  box.git('checkout', '-q', 'autoresearch/issue-010');
  box.commit(sub('by hand'));
  expect(await box.cli(['start', '10', '-c'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('is checked out'),
  });
  box.git('checkout', '-q', 'main');
  expect(await box.start('-c')).toMatchObject({ status: 'completed', agentCalls: 1 });
  expect(box.delivered('src/sub.js')).toContain('by hand');
  expect(box.git('log', '-1', '--format=%an: %s', 'autoresearch/issue-010')).toBe('Tester: chore: by a person');
});
