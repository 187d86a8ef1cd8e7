import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Autoresearch } from '../../src/client.js';
import { identify } from '../../src/system/processes.js';
import { until } from '../support/owner.js';
import { sandbox } from '../support/sandbox.js';
import { BROKEN, PROJECT, SOLUTION } from '../support/scenario.js';

/** A project with no agent, and a home of its own, in which no service is ever started. */
function project(config, files = PROJECT) {
  const box = sandbox({ agents: [], config, files });
  box.env.AUTORESEARCH_HOME = join(box.folder, 'home');
  const api = new Autoresearch({ env: box.env, project: box.dir });
  return { ...box, api, home: box.env.AUTORESEARCH_HOME };
}

test.concurrent('uncommitted files are checked in a checkout that keeps its set-up, and the repository is left as it was', async () => {
  const box = project({
    setup: 'mkdir -p node_modules && echo once >> node_modules/set-up',
    copy: ['.env'],
    gates: { lint: 'test "$(cat node_modules/set-up)" = once && test ! -e my.local && cat .env', test: 'node --test' },
  });
  box.write({ ...BROKEN, '.env': 'API_TOKEN=s3cr3t-0f-the-0wner\n', 'my.local': '' });
  box.git('add', 'src/sub.js');
  const repository = () => [readFileSync(join(box.dir, '.git/index')), readdirSync(box.dir, { recursive: true })];
  const before = repository();

  const red = await box.cli(['check']);
  expect(red.stdout).toMatch(
    /^✓ setup passed.*\n✓ lint passed.*\n✗ test failed.*node --test\n +test\/sub.test.js.*sub works: .*8 !== 2/,
  );
  expect([red.exitCode, red.stdout.split('\n').at(-1)]).toEqual([1, 'Red: test failed.']);
  const [, log] = /Log: (.+)/.exec(red.stdout);
  expect(readFileSync(log, 'utf8')).toContain('sub works');
  expect(repository()).toEqual(before);

  box.write(SOLUTION);
  const green = await box.json(['check']);
  expect(green).toMatchObject({ ok: true, state: 'green', exitCode: 0, setup: null, ui: null, pictures: null });
  expect(readFileSync(green.gates[0].logFile, 'utf8')).toMatch(/^API_TOKEN=(?!s3cr3t)/);
  expect(existsSync(log)).toBe(false);
  expect(
    readdirSync(box.home, { recursive: true }).filter((path) => /^(runs|open|service)$|\.env$/.test(path)),
  ).toEqual([]);

  const { removed } = await box.api.clean();
  expect(removed.map(({ kind, path }) => [kind, existsSync(path)])).toEqual([['check', false]]);
});

test.concurrent('what was set up for one Python is not kept for another', async () => {
  const setup = 'mkdir -p node_modules && echo "for $CHOSEN" >> node_modules/set-up';
  const box = project({ setup, gates: { lint: 'cat node_modules/set-up' } });
  const venv = join(box.folder, 'venv');
  box.write({ '../venv/bin/python': '#!/bin/sh\n' });
  chmodSync(join(venv, 'bin/python'), 0o755);
  const setUpFor = async (env) => {
    const { gates } = JSON.parse((await box.cli(['check', '--json'], env)).stdout);
    return readFileSync(gates[0].logFile, 'utf8').trim();
  };
  expect(await setUpFor({ CHOSEN: 'none' })).toBe('for none');
  expect(await setUpFor({ CHOSEN: 'venv', VIRTUAL_ENV: venv })).toBe('for venv');
});

test.concurrent('a known failure, a failed set-up and no gate at all are not green, and bad input is refused', async () => {
  const box = project({ gates: { lint: 'echo untidy; exit 3' } }, { 'notes.txt': 'one' });
  box.write({ 'notes.txt': 'two' });
  const gates = [{ name: 'lint', exitCode: 3, isKnownFailure: true, output: expect.stringContaining('untidy') }];
  expect(await box.api.check()).toMatchObject({ ok: false, state: 'known failures', gates });
  box.configure({ setup: 'echo no network; false' });
  expect(await box.api.check()).toMatchObject({ state: 'red', setup: { output: 'no network' }, gates: [] });

  const old = join(box.home, 'checks/unused');
  mkdirSync(old);
  utimesSync(old, 0, 0);
  box.configure({ gates: undefined });
  expect(await box.api.check()).toMatchObject({ ok: false, state: 'none' });
  expect(existsSync(old)).toBe(false);

  await expect(box.api.check({ issue: 99 })).rejects.toThrow('No issue 99');
  await expect(box.api.check({ flows: { buy: null } })).rejects.toThrow('The flow "buy" has no steps.');
  await expect(box.api.check({ flows: 'click Clear' })).rejects.toThrow('--flows holds no flow.');
  await expect(box.api.check({ flows: { flows: { buy: [{ clik: 'Buy' }] } } })).rejects.toThrow(
    /"buy" cannot be read.*[Ss]tep 1/,
  );
});

test.concurrent('in a monorepo, the gates are those of the folder and of the projects that the edits reach', async () => {
  const app = (name) => ({ [`${name}/package.json`]: JSON.stringify({ name, scripts: { test: 'exit 0' } }) });
  const box = project({ gates: undefined, setup: false }, { ...app('web'), ...app('api'), ...app('docs') });
  box.write({ 'api/new.js': '' });
  const { gates } = await box.api.check({ project: join(box.dir, 'web') });
  expect(gates.map(({ name }) => name).sort()).toEqual(['test', 'test in api']);
});

test.concurrent('a second check waits its turn, and a signal leaves no gate running', async () => {
  const box = project({});
  const pids = join(box.folder, 'pids');
  box.configure({ gates: { lint: `sleep 300 & echo $! >> ${pids}; wait` } });
  const sleepers = () => (existsSync(pids) ? readFileSync(pids, 'utf8').trim().split('\n').map(Number) : []);
  const first = box.cli(['check']);
  await until(() => sleepers().length === 1);
  const second = box.cli(['check']);
  const [said] = await once(second.stdout, 'data');
  expect(String(said)).toContain(`Waiting for another check of this folder (process ${first.pid}).`);
  expect((await box.api.clean()).removed).toEqual([]);

  first.kill('SIGINT');
  expect((await first).exitCode).toBe(130);
  expect(identify(sleepers()[0])).toBeNull();
  await until(() => sleepers().length === 2);
  second.kill('SIGKILL');
  await until(() => identify(sleepers()[1]) === null);
});
