// The process that owns a job. It outlives the worker, keeps the job's deadlines and leaves no descendant.
// Jobs come on stdin, a line each, because they hold the caller's environment, which must not lie in a file.
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { createOnce, writeAtomically } from '../../system/files.js';
import { identify } from '../../system/processes.js';
import { knownProcesses, type RunningJob, runCommand } from './command.js';
import { endFamily, ignorePresentProcesses } from './family.js';
import { type CommandResult, type JobResult, jobFiles, jobMark } from './job.js';
import { Room } from './room.js';

let current: RunningJob | null = null;
let abandoned = false;

/** At a shutdown the job ends with no result, so that its step runs again from the start. */
async function abandon() {
  if (abandoned) return;
  abandoned = true;
  if (current) await endFamily(jobMark(current.dir), knownProcesses(current));
  process.exit(1);
}

/** Returns whether the job has a result from this process. */
async function supervise(job: RunningJob): Promise<boolean> {
  const files = jobFiles(job.dir);
  if (!createOnce(files.claim, JSON.stringify(identify(process.pid))) || existsSync(files.closed)) return false;
  current = job;
  const isCutShort = () => abandoned || existsSync(files.closed);
  const started: Promise<CommandResult>[] = [];
  for (const command of job.spec.commands) {
    if (isCutShort()) break;
    started.push(runCommand(job, command));
    if (!command.inBackground) await started.at(-1);
  }
  const commands = await Promise.all(started);
  if (isCutShort()) return false;
  const result = (): JobResult => ({ commands, endedAt: Date.now(), diskWasFull: job.room.ranOut });
  await job.room.insist(() => writeAtomically(files.result, JSON.stringify(result())));
  current = null;
  return true;
}

async function serve() {
  for (const event of ['SIGTERM', 'SIGINT', 'SIGHUP', 'uncaughtException']) process.on(event, abandon);
  ignorePresentProcesses();
  process.stdin.on('end', () => current?.spec.isTethered && abandon());
  for await (const line of createInterface({ input: process.stdin })) {
    const { dir, spec, worker } = JSON.parse(line);
    // The next worker sees no claim, and may already be resetting the files that this job would work on.
    if (process.ppid !== worker) break;
    if (!(await supervise({ dir, spec, families: new Map(), room: new Room() }))) break;
  }
}

serve().then(() => abandoned || process.exit(0), abandon);
