import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, test } from 'vitest';
import { identify, signal } from '../../../src/system/processes.js';
import { serviceFor } from '../../support/own-service.js';
import { until } from '../../support/owner.js';
import { progressOf } from '../../support/progress.js';
import { BIN } from '../../support/sandbox.js';
import { HAPPY } from '../../support/scenario.js';
import { works } from '../../support/tools.js';

const NAMESPACE = ['--user', '--map-root-user', '--mount'];
const canMount = works(`unshare ${NAMESPACE.join(' ')} mount -t tmpfs none /mnt`);

/** A sandbox whose commands see a small tmpfs at the folder that `place` picks, which keeps its contents. */
async function onSmallDisk(context, script, place) {
  const service = serviceFor(context);
  const bin = join(service.root, 'autoresearch');
  const box = service.sandbox({ script, bin });
  const dir = place(service, box);
  mkdirSync(dir, { recursive: true });
  const mount = 'cp -a "$0" "$HOME/kept" && mount -t tmpfs -o size=24m none "$0" && cp -a "$HOME/kept/." "$0"';
  const holder = spawn('unshare', [...NAMESPACE, 'sh', '-c', `${mount} && echo && exec sleep 600`, dir], {
    env: box.env,
  });
  await once(holder.stdout, 'data');
  const enter = ['--target', String(holder.pid), '--user', '--mount', '--preserve-credentials'];
  writeFileSync(bin, `#!/bin/sh\nexec nsenter ${enter.join(' ')} "${BIN}" "$@" -p "${box.dir}"\n`, { mode: 0o755 });
  const inside = (command) =>
    execFileSync('nsenter', [...enter, 'sh', '-c', command, dir], { env: box.env, encoding: 'utf8' });
  return {
    box,
    inside,
    fill: () => inside('cat /dev/zero > "$0/filler" 2>&-; :'),
    free: () => inside('rm "$0/filler"'),
  };
}

describe.runIf(canMount).concurrent('on a small disk', () => {
  test('a home that fills up while an agent works is reported, and the answer is kept until there is room', async (context) => {
    const { expect } = context;
    const script = { ...HAPPY, review: { ...HAPPY.review, waitFor: 'go' } };
    const { box, fill, free, inside } = await onSmallDisk(context, script, ({ home }) => home.dir);
    const start = box.cli(['start', '10']);
    const says = progressOf(start);
    await until(() => box.calls().length === 2);

    fill();
    box.release('go');
    await says(/is full\. Free some space/);
    await until(() => !identify(box.calls()[1].pid));
    // Nor can a worker be started meanwhile, which the follower must outwait.
    signal(JSON.parse(inside('cat "$0/service/worker.json"')), 'SIGKILL');
    await sleep(2000);
    free();

    expect(await start).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Issue 10: completed') });
    expect(box.turns()).toEqual(['a implement', 'b review']);
    expect(box.rows()).toHaveLength(1);
  });

  test('a full or read-only home is refused at the start, by name', async (context) => {
    const { expect } = context;
    const { box, fill, inside } = await onSmallDisk(context, HAPPY, ({ home }) => home.dir);
    fill();
    expect(await box.cli(['start', '10'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/The disk that holds \S+\/home is full\.\s+Free some space/),
    });
    inside('mount -o remount,ro,bind "$0"');
    expect(await box.cli(['start', '10'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/Cannot write to \S+\/home .*AUTORESEARCH_HOME/s),
    });
    expect(box.calls()).toEqual([]);
  });

  test("a project's full disk delays the result block and the row, and costs neither", async (context) => {
    const { expect } = context;
    const script = { ...HAPPY, review: { ...HAPPY.review, waitFor: 'go' } };
    const { box, fill, free, inside } = await onSmallDisk(context, script, (_, { dir }) => join(dir, '.autoresearch'));
    const start = box.start();
    await until(() => box.calls().length === 2);

    fill();
    box.release('go');
    await until(() => box.git('log', '-1', '--format=%s', 'autoresearch/issue-010').startsWith('feat'));
    await sleep(1500);
    free();

    expect(await start).toMatchObject({ status: 'completed', agentCalls: 2 });
    expect(inside('cat "$0"/issues/*').match(/## autoresearch result/g)).toHaveLength(1);
    expect(inside('cat "$0/results.tsv"').match(/\tcompleted\t/g)).toHaveLength(1);
  });
});
