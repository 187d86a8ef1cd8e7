import { existsSync } from 'node:fs';
import type { Client } from '@temporalio/client';
import { UserError } from '../domain/text/problems.js';
import { hasRoom } from '../system/disk.js';
import type { Environment } from '../system/environment.js';
import { type Home, homeExists } from '../system/home.js';
import { databaseFile } from './database.js';
import {
  clientFor,
  clusterVariables,
  connectToCluster,
  type Endpoint,
  embeddedEndpoint,
  outsideEndpoint,
} from './endpoint.js';
import { ensureSearchAttributes } from './namespace.js';
import { isOutdated, isServing, living, markUsed } from './records.js';
import type { Startup } from './startup.js';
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
function runningEndpoint({ home, outside, need }: Startup): Endpoint | null {
  const server = outside ? null : living(home, 'server');
  const endpoint = outside ?? (server?.ready ? embeddedEndpoint(server) : null);
  if (!endpoint || need === 'none') return endpoint;
  const worker = living(home, 'worker');
  if (!worker || isOutdated(worker)) return null;
  if (need === 'alive') return endpoint;
  const wanted = describeWorker(home, endpoint, outside !== null);
  const fits = worker.foreground
    ? JSON.stringify(worker.cluster) === JSON.stringify(wanted.cluster)
    : worker.fingerprint === wanted.fingerprint;
  return fits && isServing(home, worker) ? endpoint : null;
}

async function ensureRunning(startup: Startup): Promise<Endpoint> {
  markUsed(startup.home);
  return runningEndpoint(startup) ?? (await import('./startup.js')).startService(startup);
}

/** Connects to the outside cluster if one is selected, else to the embedded server, starting what is needed. */
export async function connect(home: Home, env: Environment, options: ConnectOptions): Promise<Service> {
  const outside = await outsideEndpoint(env);
  const need = options.worker ? 'current' : outside ? 'none' : 'alive';
  const startup: Startup = { home, env, outside, need, onProgress: options.onProgress ?? (() => {}) };

  const cluster = outside && (await connectToCluster(outside));
  let searchable = true;
  let endpoint: Endpoint;
  try {
    if (cluster) searchable = await ensureSearchAttributes(cluster, outside.namespace);
    endpoint = await ensureRunning(startup);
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
  let client = clientFor(home, endpoint, cluster, onOutage);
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
    const revived = await ensureRunning(again).catch((error) => (isFull ? endpoint : Promise.reject(error)));
    if (revived.options.address !== endpoint.options.address) {
      client = clientFor(home, revived, null, onOutage);
      clients.push(client);
    }
    endpoint = revived;
  }

  const service: Service = {
    get client() {
      return client;
    },
    get uiUrl() {
      return endpoint.uiUrl;
    },
    searchable,
    runUrl: (workflowId) =>
      endpoint.uiUrl &&
      `${endpoint.uiUrl}/namespaces/${endpoint.namespace}/workflows/${encodeURIComponent(workflowId)}`,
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
