// No test here types a command, or holds a connection, between a kill and its end: either would start the service.
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, test } from 'vitest';
import { isServing } from '../../src/service/records.js';
import { packagePath } from '../../src/system/package-path.js';
import { identify, isAlive, signal } from '../../src/system/processes.js';
import { startCluster } from '../support/cluster.js';
import { kill, serviceFor } from '../support/own-service.js';
import { until } from '../support/owner.js';
import { HAPPY } from '../support/scenario.js';

const HELD = { ...HAPPY, implement: { ...HAPPY.implement, waitFor: 'go' } };

async function started(context, options = {}) {
  const service = serviceFor(context);
  const box = service.sandbox({ script: HELD, ...options });
  context.expect((await box.json(['service', 'start'])).running).toBe(true);
  return { service, box };
}

/** An installation whose files may be damaged. Gives its folder. */
function copyOfProduct({ root }) {
  const dir = join(root, 'product');
  mkdirSync(dir);
  for (const name of ['bin', 'dist', 'package.json']) cpSync(packagePath(name), join(dir, name), { recursive: true });
  symlinkSync(packagePath('node_modules'), join(dir, 'node_modules'));
  return dir;
}

describe.concurrent('with no command', () => {
  test('worker, server, both and the watcher come back, and the run ends', async (context) => {
    const { expect } = context;
    const { service, box } = await started(context);
    await box.start('--detach');
    await until(() => box.calls().length === 1);
    for (const names of [['worker'], ['watcher'], ['worker', 'server'], ['server', 'watcher']]) {
      await kill(...names.map(service.living));
      await until(service.isWhole);
    }
    signal(service.living('worker'), 'SIGTERM');
    // Each of these dies before it serves.
    for (let last = service.living('worker'), kills = 0; kills < 8; kills++) {
      await until(() => !isAlive(last) && service.living('worker'));
      last = service.living('worker');
      await kill(last);
    }
    box.release('go');
    await until(() => service.openRuns() === 0);
    expect([box.turns(), box.rows().map((row) => row[3])]).toEqual([['a implement', 'b review'], ['completed']]);
    expect(await service.strays()).toEqual([]);

    await kill(service.living('worker'));
    await box.cli(['service', 'stop']);
    await sleep(2500);
    expect(service.processes()).toEqual([]);
  }, 240_000);

  test.for(['worker', 'server'])('a %s that hangs is replaced, and the other is left alone', async (name, context) => {
    const { service } = await started(context);
    const [hung, other] = [name, name === 'worker' ? 'server' : 'worker'].map(service.living);
    signal(hung, 'SIGSTOP');
    await until(() => !isAlive(hung) && service.isWhole());
    context.expect(isAlive(other)).toBe(true);
  });

  test('a home that is deleted while its worker is dead leaves no process, and is not made again', async (context) => {
    const { service } = await started(context);
    const watcher = service.living('watcher');
    signal(service.living('worker'), 'SIGSTOP');
    signal(watcher, 'SIGSTOP');
    await kill(service.living('worker'));
    rmSync(service.home.dir, { recursive: true, maxRetries: 5 });
    signal(watcher, 'SIGCONT');
    await until(() => service.processes().length === 0);
    context.expect(() => readFileSync(join(service.home.dir, 'home.json'))).toThrow('ENOENT');
  });

  test('a worker that cannot start is tried ever less often, and is back once it can', async (context) => {
    const { expect } = context;
    const service = serviceFor(context);
    const product = copyOfProduct(service);
    await service.sandbox({ bin: join(product, 'bin/autoresearch.js') }).json(['service', 'start']);
    const entry = join(product, 'dist/cli/background.js');
    renameSync(entry, `${entry}.good`);
    writeFileSync(entry, 'throw new Error("damaged");');
    await kill(service.living('worker'));

    const log = () => readFileSync(join(service.home.dir, 'service/watcher.log'), 'utf8');
    const failures = () => [...log().matchAll(/^(\S+) The worker did not start/gm)].map(([, at]) => Date.parse(at));
    await until(() => failures().length >= 4);
    expect(failures()[3] - failures()[0]).toBeGreaterThanOrEqual(1000 + 2000 + 4000);
    expect(log()).toContain('damaged');
    renameSync(`${entry}.good`, entry);
    await until(service.isWhole);
  });

  test("an outside cluster's worker comes back for that cluster, and a foreground worker does not", async (context) => {
    const { expect } = context;
    const cluster = await startCluster();
    context.onTestFinished(() => cluster.teardown());
    const { service, box } = await started(context, { env: { TEMPORAL_ADDRESS: cluster.address } });
    const first = service.living('worker');
    await kill(first);
    await until(() => service.living('worker') && isServing(service.home, service.living('worker')));
    expect([service.living('worker').fingerprint, service.living('server')]).toEqual([first.fingerprint, null]);

    const foreground = identify(box.cli(['worker']).pid);
    await until(() => isServing(service.home, foreground));
    await kill(foreground);
    await sleep(2500);
    expect(service.processes()).toEqual([]);
  });
});
