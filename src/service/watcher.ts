// The worker restarts the server and the watcher, and the watcher restarts the worker.
import { rmSync } from 'node:fs';
import type { Environment } from '../system/environment.js';
import type { Home } from '../system/home.js';
import { packagePath } from '../system/package-path.js';
import { isAlive, type ProcessId, signalGroup } from '../system/processes.js';
import { waitUntil } from '../system/wait.js';
import { launch } from './detached.js';
import { logPath } from './log.js';
import { record, recorded, servicePath } from './records.js';

/** The `autoresearch` command, for those who have no PATH to find it on. */
export const PROGRAM = [process.execPath, packagePath('bin/autoresearch.js')];

/** What a worker tells its watcher. A shell that has not set its traps yet ignores both, and neither needs the disk. */
export const STILL_AT_WORK = 'SIGCONT';
export const CRASHED_EARLY = 'SIGURG';

const HUNG_AFTER_S = 20;
/** Keeps a worker that crashes as soon as it serves from taking a whole core. */
const AFTER_EARLY_CRASH_S = 15;
/** For a `service heal` that is killed, or whose files an upgrade is replacing. */
const MOST_HEALS = 100;

/**
 * A shell takes 2 MB, where Node takes 40. It counts its own naps, so a machine's sleep is no hang. Where nothing
 * collects ended processes, as in many containers, `kill -0` still finds a dead worker, and only /proc tells.
 */
const SCRIPT = `worker=$1; shift; quiet=0; delay=0; heals=0
trap quiet=0 ${STILL_AT_WORK.slice(3)}
trap delay=${AFTER_EARLY_CRASH_S} ${CRASHED_EARLY.slice(3)}
lives() { state=; read -r _ _ state _ <"/proc/$worker/stat"; [ "$state" != Z ] && kill -0 "$worker"; }
nap() { command -p sleep "$1" || exit; }
while [ "$quiet" -lt ${HUNG_AFTER_S} ] && lives 2>/dev/null; do nap 1; quiet=$((quiet + 1)); done
nap "$delay"
until "$@" || [ "$heals" -ge ${MOST_HEALS} ]; do nap 3; heals=$((heals + 1)); done`;

/** Ends it together with the `service heal` that it may be running. */
export async function stopWatcher(watcher: ProcessId | null): Promise<void> {
  if (!watcher) return;
  signalGroup(watcher, 'SIGKILL');
  await waitUntil(() => !isAlive(watcher), 10_000);
}

/** From now on a worker that ends stays down. */
export async function dismissWatcher(home: Home): Promise<void> {
  const watcher = recorded(home, 'watcher');
  rmSync(servicePath(home, 'watcher.json'), { force: true });
  await stopWatcher(watcher);
}

/** Each worker starts a watcher with its own settings. The previous watcher is stopped only afterwards, to leave no gap. */
export async function launchWatcher(home: Home, env: Environment, worker: ProcessId): Promise<ProcessId> {
  const last = recorded(home, 'watcher');
  const heal = [...PROGRAM, 'service', 'heal', home.host, String(worker.pid), worker.started];
  const command = ['/bin/sh', '-c', SCRIPT, 'autoresearch-watcher', String(worker.pid), ...heal];
  const watcher = await launch({ command, env, log: logPath(home, 'watcher') }, (id) => {
    record(home, 'watcher', id);
    return id;
  });
  await stopWatcher(last);
  return watcher;
}
