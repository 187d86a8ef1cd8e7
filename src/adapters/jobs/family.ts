import { setTimeout as sleep } from 'node:timers/promises';
import { listProcesses, type ProcessEntry, type ProcessId, signal, withVariable } from '../../system/processes.js';
import { JOB_VARIABLE, WRAPPER_VARIABLE } from './job.js';

const GRACE_MS = 4000;
const GIVE_UP_MS = 8000;
let strangers = new Set<number>();

/** Skip processes older than the job. A supervisor calls this before its job starts. */
export function ignorePresentProcesses(): void {
  strangers = new Set(listProcesses().map(({ pid }) => pid));
}

/** A job's living processes: those seen before or carrying its mark, and all their children and group mates. */
export function familyOf(mark: string, known: ProcessId[], group?: number): ProcessEntry[] {
  const all = listProcesses(strangers).filter(({ pid }) => pid !== process.pid);
  const family = new Set([
    ...all.filter((entry) => known.some(({ pid, started }) => pid === entry.pid && started === entry.started)),
    ...all.filter((entry) => entry.group === group),
    ...withVariable(all, `${JOB_VARIABLE}=${mark}`),
  ]);
  for (const member of family) {
    for (const entry of all) {
      if (entry.parent === member.pid || entry.group === member.group) family.add(entry);
    }
  }
  return [...family];
}

/** SIGTERM, then SIGKILL for whatever is still there after the grace period. `group` is one whose leader just exited. */
export async function endFamily(mark: string, known: ProcessId[], group?: number): Promise<void> {
  const start = Date.now();
  const asked = new Set<number>();
  let family = familyOf(mark, known, group);
  while (family.length > 0 && Date.now() - start < GIVE_UP_MS) {
    const unasked = family.filter(({ pid }) => !asked.has(pid));
    // A wrapper would die at once. Left alone, it ends with its command and gives that one's exit code.
    const wrappers = unasked.length > 0 ? withVariable(unasked, `${WRAPPER_VARIABLE}=1`) : [];
    for (const member of unasked.filter((each) => !wrappers.includes(each))) {
      signal(member, 'SIGTERM');
      asked.add(member.pid);
    }
    if (Date.now() - start >= GRACE_MS) for (const member of family) signal(member, 'SIGKILL');
    await sleep(25);
    family = familyOf(mark, family);
  }
}
