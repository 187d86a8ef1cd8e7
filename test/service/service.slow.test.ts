import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { hasHistory } from '../../src/service/index.js';
import { living, record } from '../../src/service/records.js';
import { isFree } from '../../src/system/ports.js';
import { identify, withVariable } from '../../src/system/processes.js';
import { sandbox } from '../support/sandbox.js';
import { HAPPY } from '../support/scenario.js';
import { eventually, newUser, openWorkflow } from '../support/service.js';

async function kill(...pids) {
  for (const pid of pids) process.kill(pid, 'SIGKILL');
  await eventually(() => pids.filter(identify)).toEqual([]);
}

/** The worker is frozen first, or it would start another watcher. */
async function killWhole(user) {
  const { workerPid, serverPid } = user.status();
  process.kill(workerPid, 'SIGSTOP');
  await kill(living(user.home(), 'watcher').pid, workerPid, serverPid);
}

test('two cold starts at once give one private service, set up for runs, that stops on request', async () => {
  const user = newUser({ SOME_API_KEY: 'hush' });
  const stopped = { running: false, address: null, uiUrl: null, serverPid: null, workerPid: null };
  expect(JSON.parse((await user.cli(['service', 'status', '--json'])).stdout)).toEqual(stopped);
  expect(hasHistory(user.home(), user.env)).toBe(false);

  const starts = await Promise.all([1, 2].map(() => user.cli(['service', 'start', '--json'])));
  const [first, second] = starts.map(({ stdout }) => JSON.parse(stdout));
  expect(first).toMatchObject({ running: true, address: expect.stringMatching(/^127\.0\.0\.1:/) });
  expect(second).toEqual(first);
  expect(new Set(user.mainProcesses().map(({ pid }) => pid))).toEqual(new Set([first.serverPid, first.workerPid]));
  expect(withVariable(user.processes(), 'SOME_API_KEY=')).toEqual([]);
  expect(hasHistory(user.home(), user.env)).toBe(true);

  const { client, runUrl } = await user.connect();
  const { config } = await client.workflowService.describeNamespace({ namespace: 'default' });
  expect(Number(config.workflowExecutionRetentionTtl.seconds)).toBe(90 * 86_400);
  await openWorkflow(client, { searchAttributes: { AutoresearchIssue: ['10'], AutoresearchScore: [88.5] } });
  const query = "AutoresearchIssue = '10' AND AutoresearchScore > 88";
  await eventually(async () => (await client.workflow.count(query)).count).toBe(1);
  expect(runUrl('open/1')).toBe(`${first.uiUrl}/namespaces/default/workflows/open%2F1`);
  expect((await fetch(runUrl('open/1'))).status).toBe(200);

  const log = join(user.home().dir, 'service/server.log');
  writeFileSync(log, 'x'.repeat(3_000_000));
  await eventually(() => statSync(log).size).toBeLessThan(100_000);

  expect(JSON.parse((await user.cli(['service', 'stop', '--json'])).stdout)).toEqual(stopped);
  expect(user.processes()).toEqual([]);
});

test('whatever is killed, even in the first start, comes back on the same ports if free, with the runs intact', async () => {
  const user = newUser();
  const start = user.cli(['service', 'start']);
  await eventually(() => existsSync(join(user.env.AUTORESEARCH_HOME, 'database/temporal.db'))).toBe(true);
  start.kill('SIGKILL');
  await start;
  await kill(user.status().serverPid);

  const service = await user.connect();
  expect(user.mainProcesses()).toHaveLength(2);
  await openWorkflow(service.client);
  const state = async () => (await service.client.workflow.getHandle('open/1').describe()).status.name;
  const before = user.status();

  await kill(before.serverPid);
  await eventually(() => living(user.home(), 'server')?.ready).toBe(true);
  expect(user.status()).toEqual({ ...before, serverPid: expect.any(Number) });
  expect(await state()).toBe('RUNNING');

  await killWhole(user);
  // With nobody left to restart the server, the call that misses it does.
  expect(await state()).toBe('RUNNING');
  expect(user.status()).toMatchObject({ running: true, address: before.address, uiUrl: before.uiUrl });
  await user.connect();

  await killWhole(user);
  const squatter = createServer((socket) => socket.destroy());
  onTestFinished(() => void squatter.close());
  const port = Number(before.address.split(':')[1]);
  await eventually(() => isFree(port)).toBe(true);
  await once(squatter.listen(port, '127.0.0.1'), 'listening');
  await service.revive();
  expect(user.status().address).not.toBe(before.address);
  expect(await state()).toBe('RUNNING');
});

test('the service stops when idle, but not with an open workflow or a schedule', async () => {
  const user = newUser({ AUTORESEARCH_IDLE_STOP: '2s' });
  const service = await user.connect();
  const workflow = await openWorkflow(service.client);
  await sleep(3500);
  expect(user.status().running).toBe(true);

  const action = { type: 'startWorkflow', workflowType: 'Unserved', taskQueue: 'unserved' };
  const spec = { cronExpressions: ['0 0 29 2 *'] };
  const schedule = await service.client.schedule.create({ scheduleId: 'leap', spec, action });
  await eventually(async () => (await service.client.schedule.list()[Symbol.asyncIterator]().next()).done).toBe(false);
  await workflow.terminate();
  await sleep(3500);
  expect(user.status().running).toBe(true);

  await schedule.delete();
  await eventually(user.processes).toEqual([]);
});

test('deleting the home stops the service, even while its worker is loading, and nothing makes it again', async () => {
  for (const worker of [true, false]) {
    const user = newUser();
    const service = await user.connect({}, { worker });
    rmSync(user.env.AUTORESEARCH_HOME, { recursive: true, maxRetries: 5 });
    await eventually(user.processes).toEqual([]);
    await expect(service.revive()).rejects.toThrow('has been deleted');
    expect(existsSync(user.env.AUTORESEARCH_HOME)).toBe(false);
  }
});

test('a damaged database is reported with the fix, and kept', async () => {
  const user = newUser();
  await user.connect({}, { worker: false });
  await user.cli(['service', 'stop']);
  const file = join(user.home().dir, 'database/temporal.db');
  const scrambled = readFileSync(file).fill(0xa5, 100);

  for (const content of [Buffer.alloc(0), Buffer.from('not a database'), scrambled]) {
    for (const suffix of ['-wal', '-shm']) rmSync(file + suffix, { force: true });
    writeFileSync(file, content);
    const { exitCode, stderr } = await user.cli(['service', 'start']);
    expect(stderr).toMatch(/temporal\.db is damaged.*move that folder away/s);
    expect(exitCode).toBe(2);
    expect(readFileSync(file).equals(content)).toBe(true);
    expect(user.processes()).toEqual([]);
  }
});

test('an agent works on while a new command, never a follower, replaces an old worker, and while the service is stopped', async () => {
  const user = newUser();
  const box = sandbox({ root: user.dir, script: { ...HAPPY, implement: { ...HAPPY.implement, waitFor: 'go' } } });
  await box.start('--detach');
  await eventually(box.turns).toEqual(['a implement']);

  const follower = await user.connect();
  const before = user.status();
  record(user.home(), 'worker', { ...living(user.home(), 'worker'), fingerprint: 'another build' });
  await follower.revive();
  await user.connect({}, { worker: false });
  expect(user.status()).toEqual(before);
  await user.connect();
  expect(user.status()).toMatchObject({ running: true, serverPid: before.serverPid });
  expect(identify(before.workerPid)).toBeNull();

  expect(await box.json(['service', 'stop'])).toMatchObject({ serverPid: null, workerPid: null });
  expect(identify(box.calls()[0].pid)).not.toBeNull();

  box.release('go');
  expect(await box.start()).toMatchObject({ status: 'completed' });
  expect(box.turns()).toEqual(['a implement', 'b review']);
});
