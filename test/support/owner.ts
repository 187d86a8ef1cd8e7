import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@temporalio/client';
import { Autoresearch } from '../../src/client.js';
import { connect } from '../../src/service/index.js';

/** A sandbox's owner, who has the typed API and Temporal's own client. `stranger` is such a client without the key, as the Web UI is. */
export async function ownerOf(box) {
  const api = new Autoresearch({ env: box.env, project: box.dir });
  const service = await connect(api.home, box.env, { worker: true });
  const handle = ({ view }) => service.client.workflow.getHandle(view.run);
  return {
    api,
    temporal: service.client,
    stranger: new Client({ connection: service.client.connection }),
    handle,
    start: async (options = {}) => (await api.start(10, options)).record,
    /** Starts issue 10 and waits for its end. */
    run: async (options = {}) => api.follow((await api.start(10, options)).record),
    status: async () => (await api.status('10')).view.status,
    events: async (record) => (await handle(record).fetchHistory()).events,
    close: () => Promise.all([api.close(), service.close()]),
  };
}

/** The typed API for a sandbox, for as long as a test lasts. */
export function apiOf({ dir, env }, { onTestFinished }) {
  const api = new Autoresearch({ env, project: dir });
  onTestFinished(() => api.close());
  return api;
}

export async function until(holds, withinMs = 90_000) {
  const deadline = Date.now() + withinMs;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`This never came true: ${holds}`);
    await sleep(100);
  }
}
