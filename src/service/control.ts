import { existsSync } from 'node:fs';
import { UserError } from '../domain/text/problems.js';
import type { Home } from '../system/home.js';
import { LOOPBACK } from '../system/ports.js';
import { stopProcess } from './detached.js';
import { living, servicePath, withServiceLock } from './records.js';
import { dismissWatcher } from './watcher.js';

export interface ServiceStatus {
  /** Whether runs make progress: the worker is alive, and so is its server if that is the embedded one. */
  running: boolean;
  address: string | null;
  uiUrl: string | null;
  serverPid: number | null;
  workerPid: number | null;
}

/** Only looks: it starts nothing, and does not put off the idle stop. */
export function serviceStatus(home: Home): ServiceStatus {
  const server = living(home, 'server');
  const worker = living(home, 'worker');
  return {
    running: Boolean(worker && (worker.cluster || server)),
    address: worker?.cluster?.address ?? (server && `${LOOPBACK}:${server.port}`),
    uiUrl: server && !worker?.cluster ? `http://${LOOPBACK}:${server.uiPort}` : null,
    serverPid: server?.pid ?? null,
    workerPid: worker?.pid ?? null,
  };
}

/** Stops the worker, its watcher and the server. Jobs go on, and open runs take them up at the next start. */
export async function stopService(home: Home): Promise<void> {
  if (!existsSync(servicePath(home, ''))) return;
  const stop = async () => {
    await stopProcess(living(home, 'worker'));
    await dismissWatcher(home);
    await stopProcess(living(home, 'server'));
  };
  // Stopping must work on a full disk too, where the lock cannot be taken.
  await withServiceLock(home, stop).catch((error: unknown) =>
    error instanceof UserError ? stop() : Promise.reject(error),
  );
}
