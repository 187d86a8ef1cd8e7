import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { surveyBacklog } from '../../../src/adapters/platforms/backlog.js';
import { Autoresearch } from '../../../src/client.js';
import { backlog } from '../../workflows/batch/backlog.js';
import { connected } from './github/connected.js';

test('--dry-run prints the order and why, a cycle is refused by name, and neither starts anything', async () => {
  const box = backlog({ 1: 'Depends on #3', 2: 'Priority: high', 3: '', 4: '依赖：#9', 5: '' });
  const AUTORESEARCH_HOME = join(box.folder, 'home');
  const { stdout, exitCode } = await box.cli(['batch', '--dry-run'], { AUTORESEARCH_HOME });
  expect(exitCode).toBe(0);
  expect(stdout.split('\n').map((line) => line.split(/ {2,}/))).toEqual([
    ['ISSUE', 'WHY HERE', 'TITLE'],
    ['2', 'priority 1', 'Part 2'],
    ['3', 'by number', 'Part 3'],
    ['1', 'after 3', 'Part 1'],
    ['4', expect.stringMatching(/^blocked: its prerequisite 9 cannot be read: No issue 9/), 'Part 4'],
    ['5', 'by number', 'Part 5'],
  ]);
  const named = await box.cli(['batch', '5,3,', '2', '--dry-run', '--json'], { AUTORESEARCH_HOME });
  expect(JSON.parse(named.stdout).order.map(({ issue }) => issue)).toEqual(['2', '3', '5']);

  box.write({ '.autoresearch/issues/issue-3-part.md': '---\nlabels: [tonight]\nblocked_by: [1]\n---\n# Part 3\n' });
  const refused = await box.cli(['batch', '--concurrency', '0'], { AUTORESEARCH_HOME });
  expect(refused.exitCode).toBe(2);
  expect(refused.stderr).toMatch(/--concurrency.*1 → 3 → 1/s);

  const original = { AUTORESEARCH_HOME, RUN_ALL_DRY_RUN: 'yes', RUN_ALL_LABEL: 'tonight' };
  expect((await box.json(['batch'], original)).order).toEqual([
    { issue: '3', title: 'Part 3', why: 'blocked: its prerequisite 1 is open, and not in this batch' },
  ]);
  expect([existsSync(join(AUTORESEARCH_HOME, 'database')), box.calls()]).toEqual([false, []]);
});

test('missing issues and a missing target are refused before anything starts', async () => {
  const box = backlog({ 1: '' });
  const api = new Autoresearch({ env: box.env, project: box.dir });
  await expect(api.batch([1, 7, 8])).rejects.toThrow(/No issue 7.*No issue 8/s);
  await expect(api.batch([], { targetBranch: 'nowhere' })).rejects.toThrow(/no branch nowhere/);
});

test('on a hosted tracker, strangers and work that was given up stay out, and named issues are accounted for', async (context) => {
  const { hub, tracker } = await connected(context);
  const done = hub.issue(1, { state: 'closed', state_reason: 'completed' });
  hub.issue(2, { state: 'closed', state_reason: 'not_planned' });
  hub.issue(3, { by: 'stranger', labels: ['tonight'] });
  hub.issue(4, { by: 'stranger', labels: ['tonight'], labelledBy: { tonight: 'maintainer' }, blockedBy: [done] });
  hub.issue(5, { body: 'Depends on #2' });
  hub.issue(6, { body: 'Blocked by #3' });
  const survey = async (ids, label = null) => {
    const { items, skipped } = await surveyBacklog(tracker, { ids, label });
    return { ...Object.fromEntries(items.map(({ id, obstacle }) => [id, obstacle])), skipped };
  };
  expect(await survey([])).toEqual({
    5: 'its prerequisite 2 was closed without being done',
    6: 'its prerequisite 3 is open, and not in this batch',
    10: null,
    skipped: ['3', '4'],
  });
  expect(await survey(['1', '2', '3', '4', '10'], 'tonight')).toEqual({
    1: null,
    2: 'it was closed without being done',
    3: 'nobody with write access wrote it, or put the label tonight on its present text',
    4: null,
    10: 'it is not labelled tonight',
    skipped: ['3'],
  });
});
