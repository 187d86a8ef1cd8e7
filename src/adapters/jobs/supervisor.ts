// The process that owns one job. It outlives the worker, keeps the job's deadlines and leaves no descendant.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { redactor } from '../../domain/secrets.js';
import { createOnce, writeAtomically } from '../files.js';
import { identify, type ProcessId } from '../processes.js';
import { endFamily, familyOf, ignorePresentProcesses } from './family.js';
import { watchIdleness } from './idleness.js';
import { type CommandResult, JOB_VARIABLE, type JobCommand, type JobSpec, jobFiles, jobMark } from './job.js';
import { createLog } from './log-file.js';

const LINGER_MS = 3000;
const LOOK_EVERY_MS = 500;
const DRAIN_MS = 1000;
const CANNOT_START = 127;

ignorePresentProcesses();
// The spec comes on stdin because it holds the caller's environment, which must not lie in the job's folder.
const { dir, spec }: { dir: string; spec: JobSpec } = JSON.parse(readFileSync(0, 'utf8') || process.exit(0));
const files = jobFiles(dir);
const redact = redactor(spec.secrets);
let known: ProcessId[] = [];
let abandoned = false;

function remember(family: ProcessId[]) {
  const hasNewcomer = family.some(({ pid }) => !known.some((seen) => seen.pid === pid));
  known = family.map(({ pid, started }) => ({ pid, started }));
  if (hasNewcomer) writeAtomically(files.family, JSON.stringify(known));
}

async function run({ name, argv: [program = '', ...args], deadlineMs }: JobCommand): Promise<CommandResult> {
  const start = Date.now();
  const stdout = createLog(files.stdout(name), redact);
  const stderrPath = spec.splitStderr ? files.stderr(name) : files.stdout(name);
  const stderr = spec.splitStderr ? createLog(stderrPath, redact) : stdout;
  const child = spawn(program, args, {
    cwd: spec.cwd,
    env: { ...spec.env, PWD: spec.cwd, [JOB_VARIABLE]: jobMark(dir) },
    stdio: [spec.stdinFile ? openSync(spec.stdinFile, 'r') : 'ignore', 'pipe', 'pipe'],
    detached: true,
  });
  const exit = new Promise<number | null>((resolve) => {
    child.once('exit', resolve).once('error', (error) => {
      appendFileSync(stderrPath, `Cannot start ${program}: ${error.message}\n`);
      resolve(CANNOT_START);
    });
  });
  const leader = child.pid ? identify(child.pid) : null;
  known = leader ? [leader] : [];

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
    const family = familyOf(dir, known);
    remember(family);
    if (Date.now() - finishedAt >= LINGER_MS) stopped = 'lingered';
    else if (Date.now() - start >= deadlineMs) stopped = 'deadline';
    else if (idleness.isIdle(family)) stopped = 'idle';
    if (stopped) {
      clearInterval(watch);
      void endFamily(dir, known);
    }
  }, LOOK_EVERY_MS);

  const code = await exit;
  const durationMs = Date.now() - start;
  clearInterval(watch);
  await endFamily(dir, known, child.pid);
  await Promise.race([drained, sleep(DRAIN_MS)]);
  child.stdout?.destroy();
  child.stderr?.destroy();
  await drained;
  for (const log of new Set([stdout, stderr])) log.close();
  return { name, code, stopped, durationMs };
}

/** At a shutdown or a full disk the job ends with no result, so that its step runs again from the start. */
async function abandon() {
  if (abandoned) return;
  abandoned = true;
  await endFamily(dir, known);
  process.exit(1);
}

async function supervise() {
  if (!createOnce(files.claim, JSON.stringify(identify(process.pid))) || existsSync(files.closed)) return;
  for (const event of ['SIGTERM', 'SIGINT', 'SIGHUP', 'uncaughtException']) process.on(event, abandon);
  const commands: CommandResult[] = [];
  for (const command of spec.commands) {
    commands.push(await run(command));
    if (abandoned || existsSync(files.closed)) return;
  }
  writeAtomically(files.result, JSON.stringify({ commands, endedAt: Date.now() }));
}

supervise().then(() => abandoned || process.exit(0), abandon);
