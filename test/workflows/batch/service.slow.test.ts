import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { hasWork } from '../../../src/service/idle.js';
import { kill, serviceFor } from '../../support/own-service.js';
import { ownerOf, until } from '../../support/owner.js';
import { backlog, branchOf, OWN_FILE, statusesOf, turnsOf } from './backlog.js';

test('a scheduled batch loses and repeats nothing when worker and server are killed', async (context) => {
  const { expect, onTestFinished } = context;
  const service = serviceFor(context);
  const script = { '2/implement': { ...OWN_FILE, waitFor: 'go' } };
  const box = backlog({ 1: '', 2: 'Depends on #1', 3: 'Depends on #2' }, { root: service.root, script });
  const { api, temporal, close } = await ownerOf(box);
  onTestFinished(close);

  await expect(api.schedule('at night')).rejects.toThrow(/"at night" was refused.*five cron fields/s);
  await expect(api.schedule('')).rejects.toThrow(/five cron fields/);
  expect(await api.schedules()).toEqual([]);
  const { id } = await api.schedule('0 0 1 1 *');
  await until(() => hasWork(temporal, null));
  const folder = join(service.home.dir, 'schedules');
  expect(readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777)).toEqual([0o600]);
  await api.schedule('@every 2s');
  await until(() => turnsOf(box, 2).length === 1);
  expect((await box.json(['batch', '--list-schedules'])).schedules).toEqual([
    { id, cron: '@every 2s', project: box.dir, next: expect.any(String) },
  ]);
  expect((await box.json(['batch', '--unschedule', id])).schedules).toEqual([]);
  await expect(temporal.schedule.getHandle(id).describe()).rejects.toThrow(/not found/i);
  expect(readdirSync(folder)).toEqual([]);

  await kill(...['worker', 'server'].map(service.living));
  const following = box.json(['batch']);
  box.release('go');
  const result = await following;
  expect(result).toMatchObject({ status: 'completed', exitCode: 0, stderr: expect.stringContaining('Attached') });
  expect(statusesOf(result)).toEqual({ 1: 'completed', 2: 'completed', 3: 'completed' });
  for (const issue of [1, 2, 3]) expect(turnsOf(box, issue)).toEqual(['a implement', 'b review']);
  expect(box.rows().map(([, issue]) => issue)).toEqual(['1', '2', '3']);
  expect(box.git('rev-list', '--count', `main..${branchOf(3)}`)).toBe('3');
});
