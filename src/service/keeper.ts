import type { Client } from '@temporalio/client';
import type { Environment } from '../system/environment.js';
import { type Home, homeExists } from '../system/home.js';
import { isAlive, type ProcessId, signal } from '../system/processes.js';
import { stopProcess } from './detached.js';
import { type Endpoint, embeddedEndpoint } from './endpoint.js';
import { hasWork, idleLimitMs } from './idle.js';
import { log, logPath, trimLog } from './log.js';
import { lastUsed, living, recorded, setServing, withServiceLock } from './records.js';
import { Restarts } from './restarts.js';
import { startService } from './startup.js';
import { CRASHED_EARLY, dismissWatcher, launchWatcher, STILL_AT_WORK, stopWatcher } from './watcher.js';
import { launchWorker } from './worker-process.js';

export interface KeptWorker {
  home: Home;
  env: Environment;
  self: ProcessId;
  foreground: boolean;
  outside: Endpoint | null;
  endpoint: Endpoint;
  client: Client;
  /** Stops taking tasks, and hands back those in hand. */
  drain(): Promise<void>;
}

/** Between two looks for work. */
const MAX_PAUSE_MS = 30_000;
/** A crash this soon after the start makes the watcher wait before the next one. */
const EARLY_S = 60;
/** With the pauses between them, these make about 20 s. They are counted, so that a machine's sleep is no hang. */
const PING_PATIENCE_MS = 3000;
const MOST_MISSED_PINGS = 4;

/** The worker's care of the service around it. Each duty that decides to leave ends the process. */
export function createKeeper({ home, env, self, foreground, outside, endpoint, client, drain }: KeptWorker) {
  const idleMs = foreground ? Number.POSITIVE_INFINITY : idleLimitMs(env);
  // Remembered, because a deleted home takes the record with it.
  let server = outside ? null : living(home, 'server');
  let lastBusy = Date.now();
  let lastAsked = 0;
  let watcher: ProcessId | null = null;
  let missedPings = 0;
  const restarts = new Restarts();
  let leaving = false;

  /** The home is gone, or does not name this worker. While a home is being deleted, its files go in any order. */
  const disowned = () => !homeExists(home) || recorded(home, 'worker')?.pid !== self.pid;

  /** Ends this process. Unless it stops the service too, a command or else its watcher replaces it. */
  async function leave(reason: string, stopsService = true): Promise<never> {
    leaving = true;
    log(`Stopping: ${reason}`);
    if (!disowned()) setServing(home, null);
    await drain();
    if (stopsService) {
      await stopProcess(server ?? living(home, 'server'));
      await (disowned() ? stopWatcher(watcher) : dismissWatcher(home));
    }
    process.exit(0);
  }

  async function followMovedServer(moved: Endpoint): Promise<never> {
    leaving = true;
    log(`The server has moved to ${moved.options.address}, where a new worker must serve it`);
    await drain();
    try {
      if (!foreground) await withServiceLock(home, () => launchWorker(home, env, moved, false));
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
    await withServiceLock(home, async () => {
      // A command marks its use and then looks for this flag, so one of the two always sees the other.
      setServing(home, null);
      if (idle()) await leave('nothing to do');
      setServing(home, self);
    });
  }

  return {
    leave,
    leaveIfIdle,

    async checkHome(): Promise<void> {
      if (!leaving && disowned()) await leave('the home has been deleted');
      trimLog(logPath(home, 'server'));
      trimLog(logPath(home, 'worker'));
    },

    async keepServer(): Promise<void> {
      if (outside || leaving || disowned()) return;
      // With its record gone, a living server must not be joined by a second.
      if (server && isAlive(server) && !recorded(home, 'server')) return;
      if (!living(home, 'server')?.ready) {
        if (!restarts.areDue()) return;
        await restarts.attempt(() =>
          startService({ home, env, outside, need: 'none', sameBinary: true, onProgress: log }),
        );
      }
      server = living(home, 'server') ?? server;
      const now = server && embeddedEndpoint(server);
      if (now && now.options.address !== endpoint.options.address) await followMovedServer(now);
    },

    /** A server that hangs is killed, and so restarted. */
    async pingServer(): Promise<void> {
      const asked = outside || leaving ? null : living(home, 'server');
      if (!asked?.ready) return;
      const ping = client.withDeadline(Date.now() + PING_PATIENCE_MS, () => client.workflowService.getSystemInfo({}));
      const hangs = await ping.then(
        () => false,
        () => isAlive(asked),
      );
      missedPings = hangs ? missedPings + 1 : 0;
      if (missedPings < MOST_MISSED_PINGS) return;
      missedPings = 0;
      log(`Server ${asked.pid} hangs`);
      signal(asked, 'SIGKILL');
    },

    async keepWatcher(): Promise<void> {
      if (watcher && isAlive(watcher)) signal(watcher, STILL_AT_WORK);
      else if (!foreground && !leaving && !disowned()) watcher = await launchWatcher(home, env, self);
    },

    reportExit(code: number): void {
      if (watcher && code !== 0 && !leaving && process.uptime() < EARLY_S) signal(watcher, CRASHED_EARLY);
    },

    async checkIdleness(): Promise<void> {
      if (!Number.isFinite(idleMs) || Date.now() - lastAsked < Math.min(idleMs / 4, MAX_PAUSE_MS)) return;
      lastAsked = Date.now();
      await leaveIfIdle(idleMs);
    },
  };
}
