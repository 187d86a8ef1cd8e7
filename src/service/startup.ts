import { UserError } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';
import type { Home } from '../system/home.js';
import { type Binary, ensureBinary, inspectBinary, type Progress } from './binary.js';
import { StartFailure, stopProcess } from './detached.js';
import { type Endpoint, embeddedEndpoint } from './endpoint.js';
import { idleLimitMs } from './idle.js';
import { isOutdated, living, recorded, type ServerRecord, withServiceLock } from './records.js';
import { launchServer, readyServer } from './server.js';
import { describeWorker, launchWorker, readyWorker, releaseOtherCluster } from './worker-process.js';

/**
 * What is asked of the worker. `current`: serving, and of this build. `alive`: started if there is none, but not waited
 * for. `none`: the caller is the worker, or needs none.
 */
export type WorkerNeed = 'current' | 'alive' | 'none';

export interface Startup {
  home: Home;
  env: Environment;
  outside: Endpoint | null;
  need: WorkerNeed;
  /** After a crash the same server comes back; only a new command may bring another version. */
  sameBinary?: boolean;
  onProgress: Progress;
}

const ATTEMPTS = 3;

async function chooseBinary({ home, env, sameBinary, onProgress }: Startup): Promise<Binary> {
  const last = sameBinary ? recorded(home, 'server')?.binary : null;
  return (last && (await inspectBinary(last, env))) || ensureBinary(env, onProgress);
}

async function placeWorker({ home, env, outside, need, onProgress }: Startup, endpoint: Endpoint) {
  if (need === 'none') return null;
  const worker = living(home, 'worker');
  if (worker) {
    const current = worker.fingerprint === describeWorker(home, endpoint, outside !== null).fingerprint;
    if (worker.foreground && isOutdated(worker) && need === 'current') {
      throw new UserError({
        cause: `Process ${worker.pid}, the foreground worker of ${home.dir}, is from an older autoresearch.`,
        fix: 'Stop it and run `autoresearch worker` again. Its open runs go on.',
      });
    }
    // A command that only reads must not take the place of a worker that serves another cluster.
    const isLeftAlone = need === 'alive' && (!isOutdated(worker) || worker.cluster !== null);
    if (current || worker.foreground || isLeftAlone) return null;
    onProgress('Replacing the worker, which has another build or other settings');
    await stopProcess(worker);
  }
  return launchWorker(home, env, endpoint, outside !== null);
}

async function startOnce(startup: Startup): Promise<Endpoint> {
  const { home, env, outside, onProgress } = startup;
  if (outside) {
    await withServiceLock(home, () => placeWorker(startup, outside));
    return outside;
  }
  // Outside the lock where possible, since it may mean a long download.
  const binary = living(home, 'server') ? null : await chooseBinary(startup);
  return withServiceLock(home, async () => {
    let server: ServerRecord | null = living(home, 'server');
    if (!server) {
      onProgress('Starting the Temporal server');
      server = await launchServer(home, env, binary ?? (await chooseBinary(startup)), onProgress);
    }
    // The worker loads while the server starts.
    const launched = await placeWorker(startup, embeddedEndpoint(server));
    try {
      return embeddedEndpoint(await readyServer(home, server));
    } catch (error) {
      await stopProcess(launched);
      throw error;
    }
  });
}

/** Starts whatever is missing. It tries again, since a process may be killed, or a port taken, on the way up. */
export async function startService(startup: Startup): Promise<Endpoint> {
  const { home, env, outside, need } = startup;
  idleLimitMs(env);
  if (need === 'current') await releaseOtherCluster(home, outside);
  for (let attempt = 1; ; attempt++) {
    try {
      const endpoint = await startOnce(startup);
      const worker = need === 'current' && recorded(home, 'worker');
      if (worker) await readyWorker(home, worker);
      return endpoint;
    } catch (error) {
      if (!(error instanceof StartFailure) || attempt === ATTEMPTS) throw error;
    }
  }
}
