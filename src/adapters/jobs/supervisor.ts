// The process that owns a job. It outlives the worker, keeps the job's deadlines and leaves no descendant.
// Jobs come on stdin, a line each, because they hold the caller's environment, which must not lie in a file.
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { createOnce, writeAtomically } from '../files.js';
import { identify } from '../processes.js';
import { type RunningJob, runCommand } from './command.js';
import { endFamily, ignorePresentProcesses } from './family.js';
import { type CommandResult, jobFiles } from './job.js';

let current: RunningJob | null = null;
let abandoned = false;

/** At a shutdown or a full disk the job ends with no result, so that its step runs again from the start. */
async function abandon() {
  if (abandoned) return;
  abandoned = true;
  if (current) await endFamily(current.dir, current.known);
  process.exit(1);
}

/** Returns whether the job has a result from this process. */
async function supervise(job: RunningJob): Promise<boolean> {
  const files = jobFiles(job.dir);
  if (!createOnce(files.claim, JSON.stringify(identify(process.pid))) || existsSync(files.closed)) return false;
  current = job;
  const commands: CommandResult[] = [];
  for (const command of job.spec.commands) {
    commands.push(await runCommand(job, command));
    if (abandoned || existsSync(files.closed)) return false;
  }
  writeAtomically(files.result, JSON.stringify({ commands, endedAt: Date.now() }));
  current = null;
  return true;
}

async function serve() {
  for (const event of ['SIGTERM', 'SIGINT', 'SIGHUP', 'uncaughtException']) process.on(event, abandon);
  ignorePresentProcesses();
  for await (const line of createInterface({ input: process.stdin })) {
    if (!(await supervise({ ...JSON.parse(line), known: [] }))) break;
  }
}

serve().then(() => abandoned || process.exit(0), abandon);
