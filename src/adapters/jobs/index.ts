import { existsSync, mkdirSync, readdirSync, watch, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hasRoom } from '../../system/disk.js';
import { readRecord } from '../../system/files.js';
import { isAlive, type ProcessId, signal } from '../../system/processes.js';
import { endFamily } from './family.js';
import { type JobResult, type JobSpec, jobFiles, jobMark } from './job.js';
import { dismissSupervisor, isRunning, keepSupervisor, launch } from './launch.js';

const LOOK_EVERY_MS = 250;

export function hasJob(dir: string): boolean {
  return existsSync(jobFiles(dir).claim);
}

export function areJobsClosed(jobsDir: string): boolean {
  return existsSync(jobFiles(join(jobsDir, 'any')).closed);
}

function watchResult(dir: string, wake: () => void): () => void {
  const timer = setInterval(wake, LOOK_EVERY_MS);
  try {
    const result = basename(jobFiles(dir).result);
    const watcher = watch(dir, (_, name) => name === result && wake()).on('error', () => {});
    return () => {
      clearInterval(timer);
      watcher.close();
    };
  } catch {
    // The system is out of watches; the timer alone will do.
    return () => clearInterval(timer);
  }
}

async function endRemains(dir: string): Promise<void> {
  await endFamily(jobMark(dir), readRecord<ProcessId[]>(jobFiles(dir).family) ?? []);
}

/**
 * Starts the job in `dir` unless it has been claimed, in which case `prepare` is not called, and waits for it.
 * Null means that it is gone without a result, as after a reboot. Cancelling ends the wait, never the job:
 * a later attempt may already have adopted it.
 */
export async function runJob(
  dir: string,
  prepare: () => JobSpec | Promise<JobSpec>,
  cancelled: AbortSignal,
): Promise<JobResult | null> {
  const files = jobFiles(dir);
  mkdirSync(dir, { recursive: true });
  const spec = hasJob(dir) ? null : await prepare();
  cancelled.throwIfAborted();
  const launched = spec && launch(dir, spec);
  let wake = () => {};
  const unwatch = watchResult(dir, () => wake());
  try {
    for (;;) {
      // Read in this order, a supervisor that finishes in between is never taken for lost.
      const starting = isRunning(launched);
      const claim = readRecord<ProcessId>(files.claim);
      const alive = claim ? isAlive(claim) : starting;
      const result = readRecord<JobResult>(files.result);
      if (result) return result;
      if (!alive && !claim) {
        throw new Error(`The job in ${dir} could not be started${hasRoom(dir) ? '' : ': no space left on device'}.`);
      }
      if (!alive) break;
      // Not before the claim: the next attempt would prepare again, under a job that is just starting.
      if (claim) cancelled.throwIfAborted();
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  } finally {
    unwatch();
    const didTheJob = existsSync(files.result) && readRecord<ProcessId>(files.claim)?.pid === launched?.pid;
    if (launched && didTheJob) keepSupervisor(dirname(dir), launched);
    else launched?.stdin?.end();
  }
  await endRemains(dir);
  return null;
}

/** Waits for the job in `dir`, if one has begun there. */
export async function awaitJob(dir: string, cancelled: AbortSignal): Promise<void> {
  const neverStart = () => Promise.reject(new Error(`The job in ${dir} is gone.`));
  if (hasJob(dir)) await runJob(dir, neverStart, cancelled);
}

/** Ends a run's unfinished jobs with all their descendants, except those whose names `isSpared` picks. */
export async function endJobs(jobsDir: string, isSpared = (_name: string) => false): Promise<void> {
  const names = existsSync(jobsDir) ? readdirSync(jobsDir) : [];
  const dirs = names.filter((name) => !isSpared(name)).map((name) => join(jobsDir, name));
  const unfinished = dirs.filter((dir) => hasJob(dir) && !existsSync(jobFiles(dir).result));
  await Promise.all(
    unfinished.map(async (dir) => {
      const supervisor = readRecord<ProcessId>(jobFiles(dir).claim);
      const known = readRecord<ProcessId[]>(jobFiles(dir).family) ?? [];
      if (supervisor) signal(supervisor, 'SIGTERM');
      await endFamily(jobMark(dir), supervisor ? [supervisor, ...known] : known);
    }),
  );
}

/** Ends every job of a run, and lets no other start. */
export async function closeJobs(jobsDir: string): Promise<void> {
  dismissSupervisor(jobsDir);
  mkdirSync(jobsDir, { recursive: true });
  try {
    writeFileSync(jobFiles(join(jobsDir, 'any')).closed, '');
  } finally {
    await endJobs(jobsDir);
  }
}
