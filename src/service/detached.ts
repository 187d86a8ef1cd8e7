import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { UserError } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';
import { identify, isAlive, type ProcessId, signal } from '../system/processes.js';
import { waitUntil } from '../system/wait.js';
import { beginLog, endOfLog } from './log.js';

const HARMLESS = /^(PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|XDG_(CACHE|CONFIG)_HOME)$/;
const WHEN_RECORDED = 'read -r _ && exec "$0" "$@" </dev/null';

let kills = 0;

/** How many of the processes that this one has launched were ended by SIGKILL. */
export const killsSoFar = () => kills;

/** A process that never came up. Another try may succeed, as when it was killed or its port was taken. */
export class StartFailure extends UserError {
  constructor(what: string, log: string, otherwise: string) {
    super({
      cause: `The ${what} did not start: ${endOfLog(log) || otherwise}\n`,
      fix: `Its log is ${log}. Mend what it names and try again.`,
    });
  }
}

/** What a process that outlives the calling shell may keep of it: no key, no token. */
export function minimalEnvironment(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => HARMLESS.test(name)));
}

/**
 * Starts a process that outlives this one. It waits in a shell until `remember` has returned, and ends there if this
 * process dies first, so nothing ever runs unrecorded.
 */
export async function launch<T>(
  { command, env, log }: { command: string[]; env: Environment; log: string },
  remember: (id: ProcessId) => T,
): Promise<T> {
  beginLog(log);
  const output = openSync(log, 'a', 0o600);
  const child = spawn('/bin/sh', ['-c', WHEN_RECORDED, ...command], {
    cwd: '/',
    env,
    detached: true,
    stdio: ['pipe', output, output],
  });
  closeSync(output);
  await once(child, 'spawn');
  child.unref();
  child.once('exit', (_code, name) => {
    if (name === 'SIGKILL') kills++;
  });
  // A process that is killed this early is noticed by whoever waits for it.
  child.stdin?.on('error', () => {});
  try {
    const entry = remember(identify(child.pid ?? 0) ?? { pid: child.pid ?? 0, started: 'never' });
    child.stdin?.write('\n');
    return entry;
  } finally {
    child.stdin?.end();
  }
}

/** Ends that one process, and none of its children: jobs go on. */
export async function stopProcess(id: ProcessId | null): Promise<void> {
  if (!id) return;
  signal(id, 'SIGTERM');
  if (await waitUntil(() => !isAlive(id), 3000)) return;
  signal(id, 'SIGKILL');
  await waitUntil(() => !isAlive(id), 10_000);
}
