import { existsSync, mkdirSync, mkdtempSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Autoresearch } from '../../src/client.js';
import { runFolder } from '../../src/runs/folder.js';
import { until } from '../support/owner.js';
import { HAPPY, SCORES, SOLUTION } from '../support/scenario.js';
import { test } from '../workflows/run/case.js';

test("clean removes ended runs' checkouts, then their old logs, and no ref or open run's file", async ({ given }) => {
  const script = { ...HAPPY, review: SCORES[72], fix: { write: SOLUTION, waitFor: 'never' } };
  const { api, box, run, start } = await given({ script });
  const ended = runFolder(api.home, (await run({ maxRounds: 1 })).view.key);
  const open = runFolder(api.home, (await start({ continue: true })).view.key);
  await until(() => box.calls().length === 3);
  const refs = box.git('for-each-ref');

  const dry = await box.json(['clean', '-p', '.', '--dry-run', '--older-than', '0s']);
  expect(dry.removed.map(({ path }) => path)).toEqual([ended.work, ended.dir]);
  expect(existsSync(ended.work)).toBe(true);

  const { stdout } = await box.cli(['clean', '-p', '.']);
  expect(stdout).toMatch(/Freed [1-9][\d.]* kB: 1 checkout\./);
  expect([ended.work, ended.jobs].map(existsSync)).toEqual([false, true]);

  const longAgo = new Date(Date.now() - 31 * 86_400_000);
  for (const { jobs } of [ended, open]) utimesSync(jobs, longAgo, longAgo);
  expect((await api.clean()).removed).toMatchObject([{ kind: 'logs', path: ended.dir }]);
  expect([ended.dir, open.work, open.gates, open.jobs].map(existsSync)).toEqual([false, true, true, true]);
  expect(box.git('for-each-ref')).toBe(refs);
});

test('clean copes with a damaged record and a deleted project, follows no link, and needs a unit', async () => {
  const dir = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'clean-'));
  const api = new Autoresearch({ env: { AUTORESEARCH_HOME: join(dir, 'home') } });
  expect(await api.clean()).toEqual({ dryRun: false, removed: [], freedBytes: 0, saved: [], failed: [] });
  const folder = runFolder(api.home, 'old');
  for (const path of [folder.work, folder.jobs]) mkdirSync(path, { recursive: true });
  utimesSync(folder.jobs, 0, 0);
  writeFileSync(folder.request, '{');
  writeFileSync(join(folder.work, '.git'), `gitdir: ${dir}/gone/.git/worktrees/work\n`);
  writeFileSync(join(dir, 'mine'), '');
  for (const link of [folder.gates, join(folder.work, 'link'), `${folder.dir}-link`]) symlinkSync(dir, link);

  await expect(api.clean({ olderThan: '30' })).rejects.toThrow('with its unit');
  expect(await api.clean({ olderThan: '365d' })).toMatchObject({ removed: { length: 2 }, failed: [] });
  expect([folder.dir, join(dir, 'mine')].map(existsSync)).toEqual([false, true]);
});
