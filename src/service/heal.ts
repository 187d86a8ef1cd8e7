import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';
import { homeDir, homeExists, openHome } from '../system/home.js';
import { isAlive, type ProcessId, signal } from '../system/processes.js';
import { waitUntil } from '../system/wait.js';
import { outsideEndpoint } from './endpoint.js';
import { log, logPath, trimLog } from './log.js';
import { living, recorded } from './records.js';
import { Restarts } from './restarts.js';
import { stopServerOf } from './server.js';
import { startService } from './startup.js';
import { readyWorker } from './worker-process.js';

const LOOK_MS = 250;

async function restart(env: Environment): Promise<void> {
  const home = openHome(env);
  // Only `alive`: a command may just have brought a worker with other settings than these.
  const outside = await outsideEndpoint(env);
  await startService({ home, env, outside, need: 'alive', sameBinary: true, onProgress: log });
  const worker = recorded(home, 'worker');
  if (worker) await readyWorker(home, worker);
}

/** What the watcher runs when its worker has died or hangs. Tries until another serves, or none is wanted any more. */
export async function heal(env: Environment, host: string, lost: ProcessId): Promise<void> {
  const home = { dir: homeDir(env), host };
  log(`Worker ${lost.pid} ${isAlive(lost) ? 'hangs' : 'has ended'}`);
  // Before any lock is taken, since a worker that hangs may hold it.
  signal(lost, 'SIGKILL');
  await waitUntil(() => !isAlive(lost), 10_000);

  const isReplaced = () => (living(home, 'watcher')?.pid ?? process.ppid) !== process.ppid;
  const restarts = new Restarts();
  while (homeExists(home) && recorded(home, 'watcher') && !isReplaced()) {
    if (restarts.areDue()) {
      try {
        return await restarts.attempt(() => restart(env));
      } catch (error) {
        log(messageOf(error));
        trimLog(logPath(home, 'watcher'));
      }
    }
    await sleep(LOOK_MS);
  }
  if (!homeExists(home)) await stopServerOf(home);
}
