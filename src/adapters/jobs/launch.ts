import { type ChildProcess, spawn } from 'node:child_process';
import { packagePath } from '../package-path.js';
import type { JobSpec } from './job.js';

const SPARE_AFTER_MS = 10;
const SPARE_FOR_MS = 5000;

/** Started ahead of its job, since steps follow each other faster than Node starts. It leaves when its stdin ends. */
let spare: ChildProcess | null = null;
let spareTimer: NodeJS.Timeout | undefined;

function startSupervisor(): ChildProcess {
  const supervisor = spawn(process.execPath, [packagePath('dist/supervisor.cjs')], {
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

export function expectNoJob(): void {
  clearTimeout(spareTimer);
  spare?.stdin?.end();
  spare = null;
}

/** Says that a job is likely to follow soon. */
export function expectJob(): void {
  if (!isRunning(spare)) spare = startSupervisor();
  clearTimeout(spareTimer);
  spareTimer = setTimeout(expectNoJob, SPARE_FOR_MS).unref();
}

export function launch(dir: string, spec: JobSpec): ChildProcess {
  const supervisor = isRunning(spare) ? spare : startSupervisor();
  spare = null;
  supervisor.stdin?.end(JSON.stringify({ dir, spec }));
  setTimeout(expectJob, SPARE_AFTER_MS).unref();
  return supervisor;
}
