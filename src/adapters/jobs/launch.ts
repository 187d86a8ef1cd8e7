import { type ChildProcess, spawn } from 'node:child_process';
import { dirname } from 'node:path';
import { packagePath } from '../../system/package-path.js';
import type { JobSpec } from './job.js';

const IDLE_FOR_MS = 5000;

/**
 * A supervisor with no job, by its run's jobs folder. Steps follow each other faster than Node starts, so the next
 * job gets the last one's supervisor. It never serves another run, whose jobs an abort of this one must not touch.
 */
const idle = new Map<string, { supervisor: ChildProcess; timer: NodeJS.Timeout }>();

/** The argument is for people: in a list of processes it shows which run this one serves. */
function startSupervisor(jobsDir: string): ChildProcess {
  const supervisor = spawn(process.execPath, [packagePath('dist/supervisor.cjs'), jobsDir], {
    cwd: '/',
    env: {},
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  supervisor.unref();
  // Either failure shows as a job that was never claimed.
  supervisor.on('error', () => {}).stdin?.on('error', () => {});
  return supervisor;
}

export function isRunning(child: ChildProcess | null): child is ChildProcess {
  return child?.pid !== undefined && child.exitCode === null && child.signalCode === null;
}

function take(jobsDir: string): ChildProcess | null {
  const waiting = idle.get(jobsDir);
  idle.delete(jobsDir);
  clearTimeout(waiting?.timer);
  return waiting?.supervisor ?? null;
}

/** A supervisor leaves when its stdin ends, once any job in hand is done. */
export function dismissSupervisor(jobsDir: string): void {
  take(jobsDir)?.stdin?.end();
}

/** Has a supervisor ready for a run's next job: one whose job is done, or a new one. */
export function keepSupervisor(jobsDir: string, supervisor = startSupervisor(jobsDir)): void {
  dismissSupervisor(jobsDir);
  idle.set(jobsDir, { supervisor, timer: setTimeout(dismissSupervisor, IDLE_FOR_MS, jobsDir).unref() });
}

export function launch(dir: string, spec: JobSpec): ChildProcess {
  const waiting = take(dirname(dir));
  const supervisor = isRunning(waiting) ? waiting : startSupervisor(dirname(dir));
  supervisor.stdin?.write(`${JSON.stringify({ dir, spec, worker: process.pid })}\n`);
  return supervisor;
}
