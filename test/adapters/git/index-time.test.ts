import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { postdate, untilIndexTime } from '../../../src/adapters/git/index-time.js';
import { sandbox } from '../../support/sandbox.js';

test('git sees an edit of the same size that follows at once on an index dated ahead', async () => {
  const box = sandbox();
  const index = join(box.dir, '.git/index');
  // Late enough in a second for the index to be dated in the next, and early enough for an edit to fall in this one.
  await sleep(1300 - (Date.now() % 1000));
  box.commit({ 'a.txt': 'one' });
  postdate(index, 1000);
  await untilIndexTime(index);
  box.write({ 'a.txt': 'uno' });
  expect(box.git('diff-files', '--name-only')).toBe('a.txt');
});
