import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { split } from 'shlex';
import { test } from 'vitest';
import { identify } from '../../src/system/processes.js';
import { serviceFor } from '../support/own-service.js';
import { until } from '../support/owner.js';
import { HAPPY } from '../support/scenario.js';

/** Runs one of a unit's commands, with no more of an environment than systemd would give it. */
function runAsSystemd(file, key, HOME) {
  const wordsOf = (name) =>
    split(new RegExp(`^${name}=(.*)$`, 'm').exec(readFileSync(file, 'utf8'))[1].replaceAll('%%', '%'));
  const [command, ...args] = wordsOf(key).map((word) => word.split('$$').join('$'));
  const variables = Object.fromEntries(wordsOf('Environment').map((word) => word.split('=')));
  return execa(command, args, { env: { HOME, PATH: '/usr/bin:/bin', ...variables }, extendEnv: false, cwd: HOME });
}

test.runIf(process.platform === 'linux')(
  "after a reboot the unit's command alone finishes an open run and fires a schedule, and its restart spares the agent",
  async (context) => {
    const { expect } = context;
    const service = serviceFor(context);
    const env = { AUTORESEARCH_HOME: join(service.root, 'a %h $b & c'), AUTORESEARCH_SECRET: 'only in this shell' };
    const box = service.sandbox({ env, script: { ...HAPPY, review: { ...HAPPY.review, waitFor: 'go' } } });
    const nightly = service.sandbox({ env });
    const { file } = await box.json(['service', 'install']);
    await box.start('--detach');
    await until(() => box.calls().length === 2);
    expect((await nightly.cli(['batch', '--schedule', '@every 20s'])).exitCode).toBe(0);

    await service.killAll();
    await runAsSystemd(file, 'ExecStart', service.root);
    await until(() => box.calls().length === 3);
    await runAsSystemd(file, 'ExecStop', service.root);
    expect(await box.json(['service', 'status'])).toMatchObject({ serverPid: null, workerPid: null });
    expect(identify(box.calls()[2].pid)).not.toBeNull();
    await runAsSystemd(file, 'ExecStart', service.root);
    box.release('go');

    const hasRow = (each) => existsSync(join(each.dir, '.autoresearch/results.tsv')) && each.rows()[0]?.[3];
    await until(() => hasRow(box) && hasRow(nightly));
    expect([hasRow(box), hasRow(nightly)]).toEqual(['completed', 'completed']);
    expect(box.turns()).toEqual(['a implement', 'b review', 'b review']);
  },
  180_000,
);
