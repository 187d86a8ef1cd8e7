import { join } from 'node:path';
import { digest } from '../../system/digest.js';

export interface JobCommand {
  /** Names its output files. */
  name: string;
  argv: string[];
  /** Laid over the job's. */
  env?: Record<string, string>;
  deadlineMs: number;
  /** The next command starts without waiting for this one, which yields the processor to it. */
  inBackground?: boolean;
}

/** Commands that run one after another, detached from the worker that asked for them. */
export interface JobSpec {
  commands: JobCommand[];
  cwd: string;
  env: Record<string, string>;
  /** Hidden before output reaches a file. */
  secrets: string[];
  stdinFile?: string;
  /** Keeps stderr in a file of its own, where stdout is an answer. */
  splitStderr?: boolean;
  idleMs?: number;
  /** A pattern for the stdout line after which the command should only exit. */
  finalLine?: string;
  /** It is ended when the process that asked for it is gone. */
  isTethered?: boolean;
  /** A sandbox's program and arguments, which go before each command's. */
  wrapper?: {
    argv: string[];
    /** It waits for the command as a process of its own, with `WRAPPER_VARIABLE` set, and reports on `STATUS_FD`. */
    staysAsParent: boolean;
  };
}

export type Wrapped = Pick<JobSpec, 'wrapper' | 'env'>;

export interface CommandResult {
  name: string;
  code: number | null;
  stopped: 'deadline' | 'idle' | 'lingered' | null;
  durationMs: number;
  endedAt: number;
}

export interface JobResult {
  commands: CommandResult[];
  endedAt: number;
  diskWasFull: boolean;
}

/** The protocol between worker and supervisor is these files; each appears whole or not at all. */
export const jobFiles = (dir: string) => ({
  claim: join(dir, 'claim.json'),
  result: join(dir, 'result.json'),
  /** Processes seen so far, for whoever cleans up after a supervisor that was killed. */
  family: join(dir, 'family.json'),
  stdout: (name: string) => join(dir, `${name}.log`),
  stderr: (name: string) => join(dir, `${name}.stderr.log`),
  /** Beside all of a run's jobs. Once it exists, none may start. */
  closed: join(dir, '..', 'closed'),
});

export const JOB_VARIABLE = 'AUTORESEARCH_JOB';
export const WRAPPER_VARIABLE = 'AUTORESEARCH_WRAPPER';
export const STATUS_FD = 3;

/** Inherited by every descendant, so that one that left the process tree can still be found. Each command adds its name. */
export function jobMark(dir: string): string {
  return digest(dir, 24);
}
