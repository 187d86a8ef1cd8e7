import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ProcessEntry } from '../../system/processes.js';

/** A process that only waits still ticks a little; below this share of a core it is not working. */
const BUSY_SHARE = 0.03;
const CLOCK_SLACK_MS = 1000;
const MOST_ENTRIES = 200_000;

function lastWriteIn(dir: string): number {
  const paths = [dir];
  let latest = 0;
  for (const path of paths) {
    try {
      const stats = lstatSync(path);
      // A file dated in the future would pass for work for ever.
      if (stats.mtimeMs <= Date.now() + CLOCK_SLACK_MS) latest = Math.max(latest, stats.mtimeMs);
      if (stats.isDirectory() && paths.length < MOST_ENTRIES) {
        for (const name of readdirSync(path)) paths.push(join(path, name));
      }
    } catch {
      // It was removed meanwhile, which its folder's time shows.
    }
  }
  return latest;
}

/** Output, processor time and writes to the checkout are each a sign of work. */
export function watchIdleness(cwd: string, idleMs: number, now: () => number) {
  let lastSign = now();
  let cpuSinceSign = 0;
  let cpuByPid = new Map<number, number>();
  const sawWork = (at = now()) => {
    lastSign = Math.max(lastSign, at);
    cpuSinceSign = 0;
  };
  return {
    sawWork,
    isIdle(family: ProcessEntry[]): boolean {
      for (const { pid, cpuMs } of family) cpuSinceSign += Math.max(0, cpuMs - (cpuByPid.get(pid) ?? 0));
      cpuByPid = new Map(family.map(({ pid, cpuMs }) => [pid, cpuMs]));
      if (cpuSinceSign > idleMs * BUSY_SHARE) sawWork();
      if (now() - lastSign < idleMs) return false;
      const lastWrite = lastWriteIn(cwd);
      sawWork(now() - Math.max(0, Date.now() - lastWrite));
      return now() - lastSign >= idleMs;
    },
  };
}
