import { existsSync } from 'node:fs';
import type { Client } from '@temporalio/client';
import { UserError } from '../domain/text/problems.js';
import { hasRoom } from '../system/disk.js';
import type { Environment } from '../system/environment.js';
import { type Home, homeExists } from '../system/home.js';
import { databaseFile } from './database.js';
import { ensureSearchAttributes } from './namespace.js';
import { isOutdated, isServing, living, markUsed } from './records.js';
import type { Startup } from './startup.js';
import { clientFor, clusterVariables, connectToCluster, embeddedTarget, outsideTarget, type Target } from './target.js';
import { describeWorker } from './worker-process.js';

export interface Service {
  /** Read it anew after `revive`: it is another one if the server had to move to other ports. */
  readonly client: Client;
  /** False on an outside cluster that lacks the search attributes and will not register them. */
  readonly searchable: boolean;
  readonly uiUrl: string | null;
  runUrl(workflowId: string): string | null;
  /** Restarts whatever has died. Cheap when nothing has. */
  revive(): Promise<void>;
  close(): Promise<void>;
}

export interface ConnectOptions {
  /** Without it, a dead worker is still started for the embedded server's open runs, but is not waited for. */
  worker: boolean;
  onProgress?(line: string): void;
}

/** False when no run can exist, so that nothing need be installed or started to say so. */
export function hasHistory(home: Home, env: Environment): boolean {
  return Object.keys(clusterVariables(env)).length > 0 || existsSync(databaseFile(home));
}

/** The warm path: a few small files are read, and no lock is taken. */
function runningTarget({ home, outside, need }: Startup): Target | null {
  const server = outside ? null : living(home, 'server');
  const target = outside ?? (server?.ready ? embeddedTarget(server) : null);
  if (!target || need === 'none') return target;
  const worker = living(home, 'worker');
  if (!worker || isOutdated(worker)) return null;
  if (need === 'alive') return target;
  const wanted = describeWorker(home, target, outside !== null);
  const fits = worker.foreground
    ? JSON.stringify(worker.cluster) === JSON.stringify(wanted.cluster)
    : worker.fingerprint === wanted.fingerprint;
  return fits && isServing(home, worker) ? target : null;
}

async function ensureRunning(startup: Startup): Promise<Target> {
  markUsed(startup.home);
  return runningTarget(startup) ?? (await import('./startup.js')).startService(startup);
}

/** Connects to the outside cluster if one is selected, else to the embedded server, starting what is needed. */
export async function connect(home: Home, env: Environment, options: ConnectOptions): Promise<Service> {
  const outside = await outsideTarget(env);
  const need = options.worker ? 'current' : outside ? 'none' : 'alive';
  const startup: Startup = { home, env, outside, need, onProgress: options.onProgress ?? (() => {}) };

  const cluster = outside && (await connectToCluster(outside));
  let searchable = true;
  let target: Target;
  try {
    if (cluster) searchable = await ensureSearchAttributes(cluster, outside.namespace);
    target = await ensureRunning(startup);
  } catch (error) {
    await cluster?.close();
    throw error;
  }
  let reviving: Promise<void> | null = null;
  let wasFull = false;
  let lastRestartSucceeded = true;
  // Whatever keeps the server down is met again, and reported, by the next `revive`.
  const onOutage = () => {
    if (lastRestartSucceeded) service.revive().catch(() => {});
    return lastRestartSucceeded && !wasFull;
  };
  let client = clientFor(home, target, cluster, onOutage);
  const clients = [client];

  async function revive(): Promise<void> {
    if (!homeExists(home)) {
      throw new UserError({
        cause: `The home ${home.dir} has been deleted, and its runs with it.`,
        fix: 'Start again.',
      });
    }
    const isFull = !hasRoom(home.dir);
    if (isFull && !wasFull)
      startup.onProgress(`The disk that holds ${home.dir} is full. Free some space, and runs go on.`);
    wasFull = isFull;
    // Never `current`: two followers of different builds would replace each other's worker for ever.
    const again: Startup = { ...startup, need: need === 'none' ? 'none' : 'alive', sameBinary: true };
    // A follower outwaits a full disk, since nobody else may be there to start the service afterwards.
    const revived = await ensureRunning(again).catch((error) => (isFull ? target : Promise.reject(error)));
    if (revived.options.address !== target.options.address) {
      client = clientFor(home, revived, null, onOutage);
      clients.push(client);
    }
    target = revived;
  }

  const service: Service = {
    get client() {
      return client;
    },
    get uiUrl() {
      return target.uiUrl;
    },
    searchable,
    runUrl: (workflowId) =>
      target.uiUrl && `${target.uiUrl}/namespaces/${target.namespace}/workflows/${encodeURIComponent(workflowId)}`,
    revive() {
      lastRestartSucceeded = true;
      reviving ??= revive()
        .catch((error) => {
          lastRestartSucceeded = false;
          throw error;
        })
        .finally(() => {
          reviving = null;
        });
      return reviving;
    },
    async close() {
      await Promise.all(clients.map(({ connection }) => connection.close()));
    },
  };
  return service;
}
