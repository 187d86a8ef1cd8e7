// Evaluations and guards of one home run one at a time, so that none disturbs a measurement.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { endBranded } from '../../adapters/jobs/brand.js';
import { awaitJob } from '../../adapters/jobs/index.js';
import { exclusive } from '../../system/exclusive.js';
import { readIfPresent, writeAtomically } from '../../system/files.js';
import { withLock } from '../../system/lock.js';
import type { RunContext } from '../run/context.js';

/** Does a step's work while no other step's jobs run, and then ends the processes that it has left. */
export function withMeasuringLock<T>(
  { folder, cancelled }: RunContext,
  step: string,
  work: () => Promise<T>,
): Promise<T> {
  const lock = join(folder.homeDir, 'measuring');
  // A job outlives a worker that is killed, and so its lock. This file names it for whoever comes next.
  const unfinished = join(lock, 'job');
  const own = folder.job(step);
  const whileLocked = async () => {
    cancelled.throwIfAborted();
    const other = readIfPresent(unfinished);
    if (other && other !== own) {
      for (const job of [`${other}-setup`, other]) await awaitJob(job, cancelled);
      await endBranded(other);
    }
    writeAtomically(unfinished, own);
    const result = await exclusive(folder.gates, work);
    await endBranded(own);
    rmSync(unfinished, { force: true });
    return result;
  };
  return exclusive(lock, () => withLock(lock, whileLocked, Number.POSITIVE_INFINITY));
}
