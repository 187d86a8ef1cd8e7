import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { redactor } from '../../domain/text/secrets.js';
import { writeAtomically } from '../../system/files.js';
import { identify, type ProcessId } from '../../system/processes.js';
import { awakeClock } from './clock.js';
import { endFamily, familyOf } from './family.js';
import { watchIdleness } from './idleness.js';
import {
  type CommandResult,
  JOB_VARIABLE,
  type JobCommand,
  type JobSpec,
  jobFiles,
  jobMark,
  STATUS_FD,
} from './job.js';
import { createLog } from './log-file.js';
import type { Room } from './room.js';

const LINGER_MS = 3000;
const LOOK_EVERY_MS = 500;
const DRAIN_MS = 1000;
const CANNOT_START = 127;

export interface RunningJob {
  dir: string;
  spec: JobSpec;
  /** Each command's processes, as last seen. */
  families: Map<string, ProcessId[]>;
  room: Room;
}

export function knownProcesses(job: RunningJob): ProcessId[] {
  return [...job.families.values()].flat();
}

function lowerPriority(pid: number): void {
  try {
    setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // It has ended, or runs lower than that already.
  }
}

/** Whether the wrapper got as far as running its command. `onFork` is told the command's process. */
async function followWrapper(wrapper: ChildProcess, onFork: (pid: number) => void): Promise<boolean> {
  const input = wrapper.stdio[STATUS_FD];
  if (!(input instanceof Readable)) return true;
  let hasRun = false;
  for await (const line of createInterface({ input })) {
    const [, pid] = /"child-pid": *(\d+)/.exec(line) ?? [];
    if (pid) onFork(Number(pid));
    hasRun ||= line.includes('"exit-code"');
  }
  return hasRun;
}

/** Runs one command to its end or its deadline, and leaves none of its descendants. */
export async function runCommand(
  job: RunningJob,
  { name, argv, env, deadlineMs, inBackground }: JobCommand,
): Promise<CommandResult> {
  const { dir, spec, room } = job;
  const [files, redact, elapsed] = [jobFiles(dir), redactor(spec.secrets), awakeClock()];
  const mark = `${jobMark(dir)}.${name}`;
  const known = () => job.families.get(name) ?? [];
  const stdin = spec.stdinFile ? openSync(spec.stdinFile, 'r') : 'ignore';
  const stdout = createLog(files.stdout(name), redact, room);
  const stderr = spec.splitStderr ? createLog(files.stderr(name), redact, room) : stdout;
  const [program = '', ...args] = [...(spec.wrapper?.argv ?? []), ...argv];
  const child = spawn(program, args, {
    cwd: spec.cwd,
    env: { ...spec.env, ...env, PWD: spec.cwd, [JOB_VARIABLE]: mark },
    stdio: [stdin, 'pipe', 'pipe', spec.wrapper?.staysAsParent ? 'pipe' : 'ignore'],
    detached: true,
  });
  if (stdin !== 'ignore') closeSync(stdin);
  const exit = new Promise<number | null>((resolve) => {
    child.once('exit', resolve).once('error', (error) => {
      stderr.write(`Cannot start ${program}: ${error.message}\n`);
      resolve(CANNOT_START);
    });
  });
  const leader = child.pid ? identify(child.pid) : null;
  if (leader && inBackground) lowerPriority(leader.pid);
  const hasRun = followWrapper(child, (pid) => inBackground && lowerPriority(pid));
  job.families.set(name, leader ? [leader] : []);

  const idleness = watchIdleness(spec.cwd, spec.idleMs ?? Number.POSITIVE_INFINITY, elapsed);
  const finalLine = spec.finalLine ? new RegExp(spec.finalLine, 'm') : null;
  let finishedAt = Number.POSITIVE_INFINITY;
  const drained = Promise.all([
    child.stdout &&
      stdout.record(child.stdout, (text) => {
        idleness.sawWork();
        if (finalLine?.test(text)) finishedAt = elapsed();
      }),
    child.stderr && stderr.record(child.stderr, () => idleness.sawWork()),
  ]);

  let stopped: CommandResult['stopped'] = null;
  const watch = setInterval(() => {
    const family = familyOf(mark, known());
    const hasNewcomer = family.some(({ pid }) => !known().some((seen) => seen.pid === pid));
    job.families.set(name, family);
    if (hasNewcomer) room.attempt(() => writeAtomically(files.family, JSON.stringify(knownProcesses(job))));
    if (elapsed() - finishedAt >= LINGER_MS) stopped = 'lingered';
    else if (elapsed() >= deadlineMs) stopped = 'deadline';
    else if (idleness.isIdle(family)) stopped = 'idle';
    if (stopped) {
      clearInterval(watch);
      void endFamily(mark, known());
    }
  }, LOOK_EVERY_MS);

  const exitCode = await exit;
  const [durationMs, endedAt] = [Math.round(elapsed()), Date.now()];
  clearInterval(watch);
  await endFamily(mark, known(), child.pid);
  await Promise.race([drained, sleep(DRAIN_MS, null, { ref: false })]);
  child.stdout?.destroy();
  child.stderr?.destroy();
  await drained;
  for (const log of new Set([stdout, stderr])) await log.close();
  // The wrapper's own failures have this code too.
  const code = exitCode === 1 && !(await hasRun) ? CANNOT_START : exitCode;
  return { name, code, stopped, durationMs, endedAt };
}
