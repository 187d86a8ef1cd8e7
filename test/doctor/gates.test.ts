import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkGates } from '../../src/doctor/checks.js';
import { folder, write } from '../project/folder.js';

const PROGRAM = '#!/bin/sh\n';
const CONFIG = { '.autoresearch/config.yaml': 'gates: { test: own-runner }' };

const check = (top, folders = {}) =>
  checkGates({ top, folders: { work: '', config: '', ...folders } }, { PATH: join(top, 'bin') });

test("a gate's tool that direnv puts on PATH is installed", async () => {
  const top = folder({ ...CONFIG, '.envrc': '', 'tools/own-runner': PROGRAM });
  await expect(async () => check(top)).rejects.toThrow('own-runner is not installed');
  write(top, { 'bin/direnv': `${PROGRAM}echo '{"PATH": "${top}/tools"}'` });
  expect(await check(top)).toEqual({ detail: 'test: own-runner' });
});

test('an .envrc that would have a run refused is reported', async () => {
  const top = folder({ ...CONFIG, '.envrc': '', 'bin/own-runner': PROGRAM, 'bin/direnv': `${PROGRAM}exit 1` });
  await expect(async () => check(top)).rejects.toThrow('direnv allow');
});

test("a gate's tool in the virtual environment of the folder that is worked on is installed", async () => {
  const venv = { 'api/.venv/bin/python': PROGRAM, 'api/.venv/bin/pytest': PROGRAM };
  const top = folder({ ...venv, 'api/pyproject.toml': '', 'api/test_sum.py': '' });
  expect(await check(top, { work: 'api' })).toEqual({ detail: 'test: cd api && pytest' });
});

test("a missing script is a worry in the config's gates, and a detected one is not looked for beside the config", async () => {
  const top = folder({ 'pom.xml': '', mvnw: PROGRAM, 'app/.autoresearch/config.yaml': '' });
  const inApp = { work: 'app', config: 'app' };
  expect((await check(top, inApp)).worry).toBeUndefined();
  write(top, { 'app/.autoresearch/config.yaml': 'gates: { test: ./check.sh }' });
  expect((await check(top, inApp)).worry).toContain('./check.sh does not exist');
});
