import { rmSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import which from 'which';
import { areJobsClosed, runJob } from '../../adapters/jobs/index.js';
import { type JobSpec, jobFiles } from '../../adapters/jobs/job.js';
import { readLog } from '../../adapters/jobs/log-file.js';
import type { GateRun } from '../../domain/evidence/gate.js';
import { strictScript } from '../../domain/shell/strict.js';
import { UserError } from '../../domain/text/problems.js';
import { excerpt } from '../../domain/text/text.js';
import type { Environment } from '../../system/environment.js';
import { confine } from '../run/confine.js';
import { checkoutAt, jobEnv, type RunContext } from '../run/context.js';

export interface CommandRun {
  name: string;
  command: string;
  /** Null when it was stopped at its deadline or by a signal. */
  exitCode: number | null;
  durationMs: number;
  endedAt: number;
  /** Both ends of the log. */
  output: string;
  logFile: string;
}

export interface CommandJob {
  step: string;
  /** The checkout. */
  dir: string;
  /** A folder in it. */
  cwd?: string;
  /** By name, in order. */
  commands: Record<string, string>;
  deadlineMs?: number;
  /** Commands that the next need not wait for. */
  inBackground?: string[];
  stdinFile?: string;
  /** Only the last stage of its last line decides, as in a shell. A check is never lenient. */
  isLenient?: boolean;
  /** The sandbox keeps it from what an experiment hides. By default, any job in an agents' checkout is. */
  isBlind?: boolean;
  /**
   * Called once, before the job starts. Gives each command's own variables, by its name. The commands may write the
   * folders that it makes in the job's own.
   */
  prepare?(env: Environment): Record<string, Environment>;
  /** Has the last word on the job, once that is in its sandbox. */
  adapt?(spec: JobSpec): Promise<JobSpec>;
}

export const LONGEST_EXCERPT = 3500;
const OUTPUT_BYTES = 256 * 1024;

/** What history and prompts get of a command's output. */
export function excerptOf({ output }: Pick<CommandRun, 'output'>): string {
  return excerpt(output.trim(), LONGEST_EXCERPT);
}

export function asGateRun(run: CommandRun): GateRun {
  const { name, command, exitCode, durationMs, logFile } = run;
  const passed = exitCode === 0;
  const output = passed ? '' : excerptOf(run);
  return { name, command, exitCode, durationMs, logFile, passed, failingTests: null, output };
}

export function refuseIfClosed({ folder }: RunContext): void {
  if (areJobsClosed(folder.jobs)) throw new UserError({ cause: 'The run has been stopped.', fix: 'Go on with -c.' });
}

function argvOf(command: string, isLenient = false): string[] {
  const script = isLenient ? null : strictScript(command);
  if (script === null) return ['/bin/sh', '-c', command];
  // Where there is no bash, as on Alpine, `sh` has all that the script needs.
  return [which.sync('bash', { path: '/bin:/usr/bin:/usr/local/bin', nothrow: true }) ?? '/bin/sh', '-c', script];
}

/** Runs shell commands in a checkout as one job. They cost nothing, so a lost job is simply run again. */
export async function runCommands(context: RunContext, job: CommandJob): Promise<CommandRun[]> {
  const commands = Object.entries(job.commands);
  if (commands.length === 0) return [];
  const jobDir = context.folder.job(job.step);
  const deadlineMs = job.deadlineMs ?? context.request.settings.timeouts.gateMs;
  const spec = async () => {
    await checkoutAt(context, job.dir).handOver();
    // CI keeps test runners out of watch mode, and makes them refuse a stray `.only`.
    const env = { CI: 'true', ...jobEnv(context, job.dir) };
    const own = job.prepare?.(env);
    return {
      commands: commands.map(([name, command], index) => ({
        name: `${String(index + 1).padStart(2, '0')}-${name.replace(/[^\w-]+/g, '-')}`,
        argv: argvOf(command, job.isLenient),
        env: own?.[name],
        deadlineMs,
        inBackground: job.inBackground?.includes(command),
      })),
      cwd: job.cwd ?? job.dir,
      stdinFile: job.stdinFile,
      env,
      secrets: context.secrets,
      isTethered: context.isTethered,
    };
  };
  const result = await runJob(
    jobDir,
    async () =>
      confine(context, await spec(), {
        checkout: job.dir,
        jobDir,
        isBlind: job.isBlind ?? job.dir !== context.folder.gates,
      }).then(job.adapt),
    context.cancelled,
  );
  // No agent is paid to mend what a full disk broke.
  if (!result || (result.diskWasFull && result.commands.some(({ code }) => code !== 0))) {
    refuseIfClosed(context);
    rmSync(jobDir, { recursive: true, force: true });
    throw new Error(`The job ${job.step} ${result ? 'failed: no space left on device' : 'was killed'}.`);
  }
  return result.commands.map((ran, index) => {
    const [name = '', command = ''] = commands[index] ?? [];
    const logFile = jobFiles(jobDir).stdout(ran.name);
    const output = stripVTControlCharacters(readLog(logFile, OUTPUT_BYTES));
    return {
      name,
      command,
      exitCode: ran.stopped ? null : ran.code,
      durationMs: ran.durationMs,
      endedAt: ran.endedAt,
      output,
      logFile,
    };
  });
}
