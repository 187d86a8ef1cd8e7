import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { runFolder } from '../../src/runs/folder.js';
import { until } from '../support/owner.js';
import { HAPPY, SCORES, SOLUTION } from '../support/scenario.js';
import { test } from '../workflows/run/case.js';

const script = { ...HAPPY, review: { ...SCORES[100], waitFor: 'go' } };

/** Each spoils one closing step, once the run is under way. */
const FAULTS = {
  'record the result': ({ dir }) => mkdirSync(join(dir, '.autoresearch/results.tsv')),
  'tell the issue': (box) => box.git('clean', '-fq', '.autoresearch/issues'),
  'settle the branch': (box) => box.write({ '.git/refs/heads/autoresearch/issue-010.lock/held': '' }),
};

async function underWay(given) {
  const owner = await given({ script, config: { copy: ['.env'] } }, (box) => box.write({ '.env': 'PASSWORD=a1\n' }));
  const record = await owner.start();
  await until(() => owner.box.calls().length === 2);
  const folder = runFolder(owner.api.home, record.view.key);
  const left = () => [join(folder.work, '.env'), folder.gates, folder.open].filter(existsSync);
  expect(left()).toHaveLength(3);
  return { ...owner, record, folder, left };
}

test.for(Object.keys(FAULTS))('a run that cannot %s says so, and still cleans up', async (step, { given }) => {
  const { api, box, record, folder, left } = await underWay(given);
  FAULTS[step](box);
  box.release('go');
  const { view } = await api.follow(record);
  expect(view.status).toBe('completed');
  expect(view.notes).toEqual(expect.arrayContaining([expect.stringContaining(`Could not ${step}: `)]));
  expect([left(), existsSync(folder.work)]).toEqual([[], false]);
  expect(box.git('show', `${view.commit}:src/sub.js`)).toBe(SOLUTION['src/sub.js'].trim());
});

test('a copy file that can no longer be read stops neither the run nor its clean-up', async ({ given }) => {
  const { api, box, record, left } = await underWay(given);
  rmSync(join(box.dir, '.env'));
  symlinkSync('.env', join(box.dir, '.env'));
  box.release('go');
  expect([(await api.follow(record)).view.status, left()]).toEqual(['completed', []]);
});

test.for(Object.keys(FAULTS))('the sweep cleans up after a terminated run that cannot %s', async (step, { given }) => {
  const { box, record, handle, left } = await underWay(given);
  FAULTS[step](box);
  await handle(record).terminate();
  await until(() => left().length === 0);
  expect(box.git('worktree', 'list')).not.toContain('gates');
});
