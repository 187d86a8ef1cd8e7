import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@temporalio/client';
import { describe, test } from 'vitest';
import { embeddedConnection, embeddedEndpoint } from '../../../src/service/endpoint.js';
import { identify, isAlive, signal } from '../../../src/system/processes.js';
import { kill, serviceFor } from '../../support/own-service.js';
import { until } from '../../support/owner.js';
import { ISSUE_FILE } from '../../support/sandbox.js';
import { HAPPY, SOLUTION } from '../../support/scenario.js';
import { STUBBORN } from '../../support/stubborn.js';

describe.concurrent('crashes', () => {
  test('two starts at once on a cold home share one run, whose step goes on from its edits after a power cut', async (context) => {
    const { expect } = context;
    const service = serviceFor(context);
    const halfDone = {
      write: { 'half.js': 'half', 'src/add.js': 'half' },
      sh: 'touch "$(git rev-parse --git-path index.lock)" "$(git rev-parse --git-path "$(git symbolic-ref HEAD).lock")" "$SCRIPT_DIR/half"',
      waitFor: 'never',
    };
    const again = { write: SOLUTION, sh: 'git status --short > "$SCRIPT_DIR/found"; git reset -q --hard' };
    const box = service.sandbox({ script: { ...HAPPY, implement: [halfDone, again] } });
    const starts = await Promise.all([box.start('--detach'), box.start('--detach')]);
    expect(starts.map(({ stderr }) => /Started|Attached/.exec(stderr)?.[0]).sort()).toEqual(['Attached', 'Started']);
    await until(() => existsSync(join(box.folder, 'half')));
    expect(readdirSync(join(service.home.dir, 'open'))).toHaveLength(1);
    const halfWritten = `${ISSUE_FILE}.${service.living('worker').pid}.${randomUUID()}.tmp`;
    box.write({ [halfWritten]: 'half' });

    await service.killAll();

    expect(await box.start()).toMatchObject({ status: 'completed', rounds: 2, agentCalls: 3 });
    expect(box.turns()).toEqual(['a implement', 'a implement', 'b review']);
    expect(readFileSync(join(box.folder, 'found'), 'utf8')).toBe(
      'A  half.js\nM  src/add.js\n?? src/sub.js\n?? test/sub.test.js\n',
    );
    expect(box.git('diff', '--name-only', 'main', 'autoresearch/issue-010').split('\n')).toEqual(Object.keys(SOLUTION));
    expect(box.rows()).toHaveLength(1);
    expect(existsSync(join(box.dir, halfWritten))).toBe(false);
    expect(await service.strays()).toEqual([]);
  });

  test('an abort sent while the worker is down ends an agent that ignores SIGTERM, and its detached child', async (context) => {
    const { expect } = context;
    const service = serviceFor(context);
    const box = service.sandbox({ script: { implement: STUBBORN } });
    const { run } = await box.start('--detach');
    const childFile = join(box.folder, 'child');
    await until(() => existsSync(childFile) && readFileSync(childFile, 'utf8') !== '');
    const family = [box.calls()[0].pid, Number(readFileSync(childFile, 'utf8'))].map(identify);

    signal(service.living('worker'), 'SIGSTOP');
    await kill(service.living('watcher'), service.living('worker'));
    // As from the Web UI: the command would start the worker before it sent the signal.
    const temporal = new Client({ connection: embeddedConnection(embeddedEndpoint(service.living('server'))) });
    await temporal.workflow.getHandle(run).signal('abort');
    await temporal.connection.close();
    expect(family.map(isAlive)).toEqual([true, true]);

    expect(await box.json(['abort', '10'])).toMatchObject({ status: 'aborted', agentCalls: 1 });
    expect(family.map(isAlive)).toEqual([false, false]);
    expect(box.rows().map((row) => row[3])).toEqual(['aborted']);
    expect(readdirSync(join(service.home.dir, 'open'))).toEqual([]);
    expect(await service.strays()).toEqual([]);
  });
});
