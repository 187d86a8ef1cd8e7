import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { serviceStatus } from '../../src/service/control.js';
import { connect } from '../../src/service/index.js';
import { living } from '../../src/service/records.js';
import { openHome } from '../../src/system/home.js';
import { listProcesses, signal, withVariable } from '../../src/system/processes.js';
import { waitUntil } from '../../src/system/wait.js';
import { BIN } from './sandbox.js';

export const eventually = (look) => expect.poll(look, { timeout: 60_000, interval: 50 });

/** A user with an empty home folder. Every process started for them is ended with the test. */
export function newUser(variables = {}, whenFinished = onTestFinished) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'autoresearch-service-')));
  const env = {
    PATH: process.env.PATH,
    HOME: dir,
    AUTORESEARCH_HOME: join(dir, 'home'),
    AUTORESEARCH_TEMPORAL_BIN: process.env.AUTORESEARCH_TEMPORAL_BIN,
    ...variables,
  };
  const processes = () => withVariable(listProcesses(), `HOME=${dir}`);
  whenFinished(async () => {
    await waitUntil(() => processes().map((id) => signal(id, 'SIGKILL')).length === 0, 60_000);
    expect(processes()).toEqual([]);
    rmSync(dir, { recursive: true, force: true });
  });
  return {
    dir,
    env,
    processes,
    /** Without the watcher and its naps. */
    mainProcesses: () =>
      processes().filter(({ group }) => group !== living({ dir: env.AUTORESEARCH_HOME }, 'watcher')?.pid),
    home: () => openHome(env),
    status: () => serviceStatus(openHome(env)),
    cli: (args, more = {}) =>
      execa(process.execPath, [BIN, ...args], { env: { ...env, ...more }, extendEnv: false, reject: false }),
    async connect(more = {}, options = { worker: true }) {
      const service = await connect(openHome({ ...env, ...more }), { ...env, ...more }, options);
      onTestFinished(() => service.close());
      return service;
    },
  };
}

/** A workflow that stays open, since nobody serves its queue. */
export function openWorkflow(client, options = {}) {
  return client.workflow.start('Unserved', { workflowId: 'open/1', taskQueue: 'unserved', ...options });
}
