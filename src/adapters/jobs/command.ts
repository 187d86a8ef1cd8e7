import { spawn } from 'node:child_process';
import { appendFileSync, closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { redactor } from '../../domain/secrets.js';
import { writeAtomically } from '../files.js';
import { identify, type ProcessId } from '../processes.js';
import { endFamily, familyOf } from './family.js';
import { watchIdleness } from './idleness.js';
import { type CommandResult, JOB_VARIABLE, type JobCommand, type JobSpec, jobFiles, jobMark } from './job.js';
import { createLog } from './log-file.js';

const LINGER_MS = 3000;
const LOOK_EVERY_MS = 500;
const DRAIN_MS = 1000;
const CANNOT_START = 127;

export interface RunningJob {
  dir: string;
  spec: JobSpec;
  /** Its processes, as last seen. */
  known: ProcessId[];
}

function remember(job: RunningJob, family: ProcessId[]) {
  const hasNewcomer = family.some(({ pid }) => !job.known.some((seen) => seen.pid === pid));
  job.known = family.map(({ pid, started }) => ({ pid, started }));
  if (hasNewcomer) writeAtomically(jobFiles(job.dir).family, JSON.stringify(job.known));
}

/** Runs one command to its end or its deadline, and leaves none of its descendants. */
export async function runCommand(
  job: RunningJob,
  { name, argv: [program = '', ...args], deadlineMs }: JobCommand,
): Promise<CommandResult> {
  const { dir, spec } = job;
  const [files, redact, start] = [jobFiles(dir), redactor(spec.secrets), Date.now()];
  const stdin = spec.stdinFile ? openSync(spec.stdinFile, 'r') : 'ignore';
  const stdout = createLog(files.stdout(name), redact);
  const stderrPath = spec.splitStderr ? files.stderr(name) : files.stdout(name);
  const stderr = spec.splitStderr ? createLog(stderrPath, redact) : stdout;
  const child = spawn(program, args, {
    cwd: spec.cwd,
    env: { ...spec.env, PWD: spec.cwd, [JOB_VARIABLE]: jobMark(dir) },
    stdio: [stdin, 'pipe', 'pipe'],
    detached: true,
  });
  if (stdin !== 'ignore') closeSync(stdin);
  const exit = new Promise<number | null>((resolve) => {
    child.once('exit', resolve).once('error', (error) => {
      appendFileSync(stderrPath, `Cannot start ${program}: ${error.message}\n`);
      resolve(CANNOT_START);
    });
  });
  const leader = child.pid ? identify(child.pid) : null;
  job.known = leader ? [leader] : [];

  const idleness = watchIdleness(spec.cwd, spec.idleMs ?? Number.POSITIVE_INFINITY);
  const finalLine = spec.finalLine ? new RegExp(spec.finalLine, 'm') : null;
  let finishedAt = Number.POSITIVE_INFINITY;
  const drained = Promise.all([
    child.stdout &&
      stdout.record(child.stdout, (text) => {
        idleness.sawWork();
        if (finalLine?.test(text)) finishedAt = Date.now();
      }),
    child.stderr && stderr.record(child.stderr, () => idleness.sawWork()),
  ]);

  let stopped: CommandResult['stopped'] = null;
  const watch = setInterval(() => {
    const family = familyOf(dir, job.known);
    remember(job, family);
    if (Date.now() - finishedAt >= LINGER_MS) stopped = 'lingered';
    else if (Date.now() - start >= deadlineMs) stopped = 'deadline';
    else if (idleness.isIdle(family)) stopped = 'idle';
    if (stopped) {
      clearInterval(watch);
      void endFamily(dir, job.known);
    }
  }, LOOK_EVERY_MS);

  const code = await exit;
  const durationMs = Date.now() - start;
  clearInterval(watch);
  await endFamily(dir, job.known, child.pid);
  await Promise.race([drained, sleep(DRAIN_MS, null, { ref: false })]);
  child.stdout?.destroy();
  child.stderr?.destroy();
  await drained;
  for (const log of new Set([stdout, stderr])) log.close();
  return { name, code, stopped, durationMs };
}
