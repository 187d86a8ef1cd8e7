import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure } from '@temporalio/common';
import {
  type ActivityInterceptorsFactory,
  DefaultLogger,
  NativeConnection,
  Runtime,
  Worker,
  type WorkerOptions,
} from '@temporalio/worker';
import type { Home } from '../system/home.js';
import { poolOf } from '../system/home.js';
import type { Endpoint } from './endpoint.js';
import { Seal } from './seal.js';
import { DIST } from './worker-process.js';

const FINISH_MS = 300;
const DRAIN_MS = 1500;

/** Fails the attempts in hand without cancelling them: their jobs live on, and the next worker takes over at once. */
function handBackOn(stopping: AbortSignal): ActivityInterceptorsFactory {
  return () => ({
    inbound: {
      execute: (input, next) =>
        new Promise((resolve, reject) => {
          const failure = { message: 'The worker was stopped', type: 'WorkerStopped', nextRetryDelay: 100 };
          const handBack = () => reject(ApplicationFailure.create(failure));
          stopping.addEventListener('abort', handBack);
          next(input)
            .then(resolve, reject)
            .finally(() => stopping.removeEventListener('abort', handBack));
        }),
    },
  });
}

/** Polls until drained. `ended` settles when polling has stopped, for whatever reason. */
export async function startPolling(
  home: Home,
  { options, namespace }: Endpoint,
  activities: object,
  isShared: boolean,
) {
  Runtime.install({ logger: new DefaultLogger('WARN'), shutdownSignals: [] });
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const common = {
    connection: await NativeConnection.connect(options),
    namespace,
    identity: `${process.pid}@${home.host}`,
    activities,
    dataConverter: { payloadCodecs: [new Seal(home)] },
    interceptors: { activity: [handBackOn(stopping.signal)] },
    // Most activities only wait for a job.
    maxConcurrentActivityTaskExecutions: 1000,
    // After a restart every open run is replayed, on one thread. With more at once, all would time out and begin again.
    maxConcurrentWorkflowTaskExecutions: 8,
    // Each heartbeat is a write to the server's database, and cancellation arrives with the answer to one.
    maxHeartbeatThrottleInterval: '2s',
    // How long a workflow task waits for a worker that has died.
    stickyQueueScheduleToStartTimeout: '1s',
    // The process is gone long before this, so stopping never cancels an activity, which would end its job.
    shutdownGraceTime: '1h',
  } satisfies Partial<WorkerOptions>;
  const workflowBundle = { codePath: join(DIST, 'workflow-bundle.js') };
  const workers = [
    await Worker.create({ ...common, taskQueue: home.taskQueue, workflowBundle }),
    // Nothing is sent to the pool: polling it is how a host offers to take part in batches.
    ...(isShared
      ? [await Worker.create({ ...common, taskQueue: poolOf(home), maxConcurrentActivityTaskPolls: 1 })]
      : []),
  ];
  const ended = Promise.all(workers.map((worker) => worker.run()));
  return {
    ended,
    async drain(): Promise<void> {
      for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
      setTimeout(() => stopping.abort(), FINISH_MS);
      await Promise.race([ended.catch(() => {}), sleep(DRAIN_MS)]);
    },
  };
}
