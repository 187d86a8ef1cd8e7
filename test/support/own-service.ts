import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openRunKeys } from '../../src/runs/folder.js';
import { isServing, living } from '../../src/service/records.js';
import { isAlive, listProcesses, signal, withVariable } from '../../src/system/processes.js';
import { waitUntil } from '../../src/system/wait.js';
import { sandbox } from './sandbox.js';

/** Kills these processes, and none of their children, and waits until they are gone. */
export async function kill(...ids) {
  for (const id of ids) signal(id, 'SIGKILL');
  if (!(await waitUntil(() => !ids.some(isAlive), 60_000))) throw new Error(`${JSON.stringify(ids)} outlived SIGKILL.`);
}

/** A service of its own, for as long as a test lasts. */
export function serviceFor({ onTestFinished }) {
  const service = ownService();
  onTestFinished(service.remove);
  return service;
}

/** A home with a service of its own, which may be killed without harm to any other test. */
export function ownService() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'autoresearch-crash-')));
  const home = { dir: join(root, 'home') };

  /**
   * Supervisors have no environment, but name their run's folder as an argument. `root` by itself is no sign: the
   * sandbox of another test's evaluator lists it among the entries of /tmp.
   */
  function processes() {
    const all = listProcesses();
    const lines = execFileSync('ps', ['-axww', '-o', 'pid=,command='], { encoding: 'utf8' }).split('\n');
    const naming = lines.filter((line) => line.includes(`${root}/`)).map((line) => Number.parseInt(line, 10));
    return [...new Set([...withVariable(all, `HOME=${root}`), ...all.filter(({ pid }) => naming.includes(pid))])];
  }

  /** As a power cut would: all are frozen first, so that none sees another die. */
  async function killAll() {
    for (const id of processes()) signal(id, 'SIGSTOP');
    await waitUntil(() => processes().map((id) => signal(id, 'SIGKILL')).length === 0, 30_000);
  }

  return {
    root,
    home,
    processes,
    killAll,
    sandbox: (options = {}) => sandbox({ ...options, root }),
    living: (name) => living(home, name),
    /** Server, worker and watcher are all at their posts. Like `living`, it only reads files. */
    isWhole() {
      const worker = living(home, 'worker');
      return Boolean(worker && isServing(home, worker) && living(home, 'server')?.ready && living(home, 'watcher'));
    },
    openRuns: () => openRunKeys(home).length,
    /** What runs beside the server, the worker and its watcher, once the last supervisor has had time to leave. */
    async strays() {
      const service = ['server', 'worker'].map((name) => living(home, name)?.pid);
      const watcher = living(home, 'watcher')?.pid;
      const strays = () => processes().filter(({ pid, group }) => !service.includes(pid) && group !== watcher);
      await waitUntil(() => strays().length === 0, 10_000);
      return strays();
    },
    async remove() {
      await killAll();
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
