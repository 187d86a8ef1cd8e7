import { existsSync, rmSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { recordOpenRun, runFolder } from '../../../src/runs/folder.js';
import { openHome } from '../../../src/system/home.js';
import { folder, write } from '../../project/folder.js';

test("a run knows the user's old values after a restart, and never an agent's", async () => {
  const dir = folder({ '.env': 'TOKEN=the-first-value' });
  const env = { HOME: folder(), AUTORESEARCH_HOME: folder() };
  const home = openHome(env);
  const run = runFolder(home, 'run');
  const request = { project: { dir }, settings: { copy: ['.env'], agents: [], ui: { login: null } } };
  const knownToNewWorker = async () => {
    vi.resetModules();
    const { secretsOfRun } = await import('../../../src/activities/run/secrets.js');
    return secretsOfRun(home, request, run, env).filter((secret) => secret !== home.key);
  };
  recordOpenRun(home, 'run', 'id', env);
  expect(await knownToNewWorker()).toEqual(['the-first-value']);

  write(dir, { '.env': 'TOKEN=the-second-value' });
  write(run.work, { '.env': 'JWT_SECRET=dev-only-secret' });
  expect(await knownToNewWorker()).toEqual(['the-first-value', 'the-second-value']);

  rmSync(run.open);
  expect([await knownToNewWorker(), existsSync(run.open)]).toEqual([['the-second-value'], false]);
});
