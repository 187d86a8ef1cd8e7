import { join } from 'node:path';
import { WORKFLOW_FORMAT } from '../domain/run/protocol.js';
import { UserError } from '../domain/text/problems.js';
import { digest } from '../system/digest.js';
import type { Environment } from '../system/environment.js';
import { readIfPresent } from '../system/files.js';
import type { Home } from '../system/home.js';
import { packagePath } from '../system/package-path.js';
import { isAlive, signal } from '../system/processes.js';
import { waitUntil } from '../system/wait.js';
import { launch, minimalEnvironment, StartFailure, stopProcess } from './detached.js';
import { clusterVariables, type Endpoint } from './endpoint.js';
import { logPath } from './log.js';
import { isServing, living, record, type WorkerRecord } from './records.js';

export const DIST = packagePath('dist');

/** Asks a background worker to stop the service if it has nothing to do. */
export const LEAVE_IF_IDLE = 'SIGUSR2';

const OWN_VARIABLES = /^(AUTORESEARCH_(SECRET|IDLE_STOP)|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/;

/** The record of a worker that this command would start for `endpoint`. A worker with another fingerprint is replaced. */
export function describeWorker(home: Home, endpoint: Endpoint, outside: boolean) {
  const { options, namespace } = endpoint;
  const facts = [DIST, readIfPresent(join(DIST, 'build-id')), home.key, options, namespace];
  return {
    fingerprint: digest(JSON.stringify(facts)),
    format: WORKFLOW_FORMAT,
    cluster: outside ? { address: options.address, namespace } : null,
  };
}

/** Those of the variables that say how the service is to run. Some are secret. */
export function serviceVariables(env: Environment): Environment {
  return {
    ...minimalEnvironment(env),
    ...Object.fromEntries(Object.entries(env).filter(([name]) => OWN_VARIABLES.test(name))),
  };
}

/** The caller holds the lock, and has seen no worker alive. */
export function launchWorker(
  home: Home,
  env: Environment,
  endpoint: Endpoint,
  outside: boolean,
): Promise<WorkerRecord> {
  const workerEnv = {
    ...serviceVariables(env),
    ...(outside ? clusterVariables(env) : {}),
    AUTORESEARCH_HOME: home.dir,
  };
  const server = outside ? null : living(home, 'server');
  const command = [process.execPath, join(DIST, 'cli/background.js'), JSON.stringify(server)];
  return launch({ command, env: workerEnv, log: logPath(home, 'worker') }, (id) => {
    const worker = { ...id, ...describeWorker(home, endpoint, outside), foreground: false };
    record(home, 'worker', worker);
    return worker;
  });
}

/** Waits until the worker serves. One that fails is not left running. */
export async function readyWorker(home: Home, worker: WorkerRecord): Promise<void> {
  await waitUntil(() => isServing(home, worker) || !isAlive(worker), 60_000);
  if (isServing(home, worker)) return;
  await stopProcess(worker);
  throw new StartFailure('worker', logPath(home, 'worker'), 'it left no message.');
}

/** A home serves one cluster at a time: a worker would take the jobs of another cluster's runs for orphans. */
export async function releaseOtherCluster(home: Home, outside: Endpoint | null): Promise<void> {
  const worker = living(home, 'worker');
  const { address, namespace } = worker?.cluster ?? {};
  if (!worker || (address === outside?.options.address && namespace === outside?.namespace)) return;
  if (!worker.foreground) {
    await waitUntil(() => isServing(home, worker) || !isAlive(worker), 10_000);
    signal(worker, LEAVE_IF_IDLE);
    // It stops serving as soon as it has decided to leave.
    await waitUntil(() => !isServing(home, worker), 3000);
    if (await waitUntil(() => !isAlive(worker), isServing(home, worker) ? 0 : 15_000)) return;
  }
  throw new UserError({
    cause: `The home ${home.dir} is busy serving ${address ? `the cluster at ${address}` : 'its embedded server'}.`,
    fix: 'Set AUTORESEARCH_HOME to another folder for this one, or let the open runs end and run `autoresearch service stop`.',
  });
}
