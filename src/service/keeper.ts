import type { Client } from '@temporalio/client';
import type { Environment } from '../system/environment.js';
import { type Home, homeExists } from '../system/home.js';
import { isAlive, type ProcessId } from '../system/processes.js';
import { stopProcess } from './detached.js';
import { hasWork, idleLimitMs } from './idle.js';
import { logPath, trimLog } from './log.js';
import { exclusively, lastUsed, living, recorded, setServing } from './records.js';
import { startService } from './startup.js';
import { embeddedTarget, type Target } from './target.js';
import { launchWorker } from './worker-process.js';

export interface Post {
  home: Home;
  env: Environment;
  self: ProcessId;
  foreground: boolean;
  outside: Target | null;
  target: Target;
  client: Client;
  log(line: string): void;
  /** Stops taking tasks, and hands back those in hand. */
  drain(): Promise<void>;
}

const MAX_PAUSE_MS = 30_000;

/** The worker's care of the service around it. Each duty that decides to leave ends the process. */
export function createKeeper({ home, env, self, foreground, outside, target, client, log, drain }: Post) {
  const idleMs = foreground ? Number.POSITIVE_INFINITY : idleLimitMs(env);
  // Remembered, because a deleted home takes the record with it.
  let server = outside ? null : living(home, 'server');
  let lastBusy = Date.now();
  let lastAsked = 0;
  let failures = 0;
  let nextRestart = 0;
  let leaving = false;

  // While a home is being deleted, its files go in any order.
  const disowned = () => !homeExists(home) || recorded(home, 'worker')?.pid !== self.pid;

  async function leave(reason: string, andServer = true): Promise<never> {
    leaving = true;
    log(`Stopping: ${reason}`);
    if (!disowned()) setServing(home, null);
    await drain();
    if (andServer) await stopProcess(server ?? living(home, 'server'));
    process.exit(0);
  }

  async function followMovedServer(moved: Target): Promise<never> {
    leaving = true;
    log(`The server has moved to ${moved.options.address}, where a new worker must serve it`);
    await drain();
    try {
      if (!foreground) await exclusively(home, () => launchWorker(home, env, moved, false));
    } finally {
      process.exit(1);
    }
  }

  async function leaveIfIdle(limitMs: number): Promise<void> {
    if (await hasWork(client, outside && home.taskQueue)) {
      lastBusy = Date.now();
      return;
    }
    const idle = () => limitMs === 0 || Date.now() - Math.max(lastBusy, lastUsed(home)) >= limitMs;
    if (!idle()) return;
    await exclusively(home, async () => {
      // A command marks its use and then looks for this flag, so one of the two always sees the other.
      setServing(home, null);
      if (idle()) await leave('nothing to do');
      setServing(home, self);
    });
  }

  return {
    leave,
    leaveIfIdle,

    async watchHome(): Promise<void> {
      if (!leaving && disowned()) await leave('the home has been deleted');
      trimLog(logPath(home, 'server'));
      trimLog(logPath(home, 'worker'));
    },

    async watchServer(): Promise<void> {
      if (outside || leaving || disowned()) return;
      // With its record gone, a living server must not be joined by a second.
      if (server && isAlive(server) && !recorded(home, 'server')) return;
      if (!living(home, 'server')?.ready) {
        if (Date.now() < nextRestart) return;
        nextRestart = Date.now() + Math.min(MAX_PAUSE_MS, 500 * 2 ** failures++);
        await startService({ home, env, outside, need: 'none', sameBinary: true, onProgress: log });
      }
      failures = 0;
      nextRestart = 0;
      server = living(home, 'server') ?? server;
      const now = server && embeddedTarget(server);
      if (now && now.options.address !== target.options.address) await followMovedServer(now);
    },

    async watchIdleness(): Promise<void> {
      if (!Number.isFinite(idleMs) || Date.now() - lastAsked < Math.min(idleMs / 4, MAX_PAUSE_MS)) return;
      lastAsked = Date.now();
      await leaveIfIdle(idleMs);
    },
  };
}
