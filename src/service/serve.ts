import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { messageOf, UserError } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';
import type { Home } from '../system/home.js';
import { identify, type ProcessId } from '../system/processes.js';
import { stopProcess } from './detached.js';
import { clientFor, connectToCluster, type Endpoint, embeddedEndpoint, outsideEndpoint } from './endpoint.js';
import { createKeeper } from './keeper.js';
import { log } from './log.js';
import { ensureSearchAttributes } from './namespace.js';
import { living, record, setServing, withServiceLock } from './records.js';
import { startService } from './startup.js';
import { startPolling } from './temporal-worker.js';
import { dismissWatcher } from './watcher.js';
import { describeWorker, LEAVE_IF_IDLE, releaseOtherCluster } from './worker-process.js';

export interface Work {
  activities: object;
  sweep(): Promise<void>;
  carryOver(): Promise<void>;
}

const CHECK_MS = 500;
const PING_MS = 2000;
const SWEEP_MS = 2000;
const CARRY_OVER_MS = 5000;

/** A worker that no longer polls must not look alive. */
function crash(error: unknown): never {
  console.error(error);
  process.exit(1);
}

/** Now, and then after each pause, so that two turns never overlap. A lasting error is logged once. */
async function repeat(pauseMs: number, duty: () => Promise<void>): Promise<never> {
  let lastError = '';
  for (;;) {
    const error = await duty().then(() => '', messageOf);
    if (error && error !== lastError) log(`${duty.name}: ${error}`);
    lastError = error;
    await sleep(pauseMs);
  }
}

/** A foreground worker takes the place of the background one. Whoever runs it decides whether it comes back. */
function takeOver(home: Home, self: ProcessId, endpoint: Endpoint, outside: boolean): Promise<void> {
  return withServiceLock(home, async () => {
    const other = living(home, 'worker');
    if (other?.foreground) {
      throw new UserError({
        cause: `Process ${other.pid} is already the foreground worker of ${home.dir}.`,
        fix: 'Stop it first, or set AUTORESEARCH_HOME to another folder.',
      });
    }
    await stopProcess(other);
    await dismissWatcher(home);
    record(home, 'worker', { ...self, ...describeWorker(home, endpoint, outside), foreground: true });
  });
}

async function findServer(
  home: Home,
  env: Environment,
  outside: Endpoint | null,
  foreground: boolean,
): Promise<Endpoint> {
  if (foreground) await releaseOtherCluster(home, outside);
  if (outside) return outside;
  const server = living(home, 'server');
  if (server?.ready) return embeddedEndpoint(server);
  return startService({ home, env, outside, need: 'none', sameBinary: !foreground, onProgress: log });
}

/** Is the home's worker until a signal, idleness or the home's deletion ends the process. */
export async function serve(
  { home, env, foreground }: { home: Home; env: Environment; foreground: boolean },
  createWork: (client: Client) => Work,
): Promise<void> {
  const self = identify(process.pid) ?? { pid: process.pid, started: '' };
  const outside = await outsideEndpoint(env);
  const cluster = outside && (await connectToCluster(outside));
  if (cluster && foreground) await ensureSearchAttributes(cluster, outside.namespace);
  const endpoint = await findServer(home, env, outside, foreground);
  if (foreground) await takeOver(home, self, endpoint, outside !== null);

  const client = clientFor(home, endpoint, cluster);
  const work = createWork(client);
  const polling = await startPolling(home, endpoint, work.activities, foreground && outside !== null);
  const { drain } = polling;
  const keeper = createKeeper({ home, env, self, foreground, outside, endpoint, client, drain });

  // A background worker is signalled to be replaced, or by a command that stops the server itself.
  for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(name, () => keeper.leave(name, foreground));
  process.on(LEAVE_IF_IDLE, () => keeper.leaveIfIdle(0).catch((error: unknown) => log(messageOf(error))));
  process.on('exit', keeper.reportExit);
  await keeper.keepWatcher().catch((error: unknown) => log(messageOf(error)));
  setServing(home, self);
  log(`Serving ${home.taskQueue} at ${endpoint.options.address}`);

  await Promise.all([
    polling.ended.catch(crash),
    repeat(CARRY_OVER_MS, work.carryOver),
    repeat(SWEEP_MS, work.sweep),
    repeat(PING_MS, keeper.pingServer),
    ...[keeper.checkHome, keeper.keepServer, keeper.keepWatcher, keeper.checkIdleness].map((duty) =>
      repeat(CHECK_MS, duty),
    ),
  ]);
}
