// A process that leaves its group and clears its environment still has its parent's resource limits. Linux does not
// enforce the one on file locks, so a number of our own there shows which job a process comes from.
import { digest } from '../../system/digest.js';
import { listProcesses, withLockLimit } from '../../system/processes.js';
import { endFamily } from './family.js';
import { jobMark } from './job.js';

const brandOf = (dir: string) => Number.parseInt(`1${digest(dir, 12)}`, 16);

/** Goes before a command of the job in `dir`. The option is `-x` in bash and `-w` in dash. */
export function branding(dir: string): string[] {
  const script = '{ ulimit -x "$0" || ulimit -w "$0"; } 2>/dev/null; exec "$@"';
  return process.platform === 'linux' ? ['/bin/sh', '-c', script, String(brandOf(dir))] : [];
}

/** Ends the processes of a finished job that its supervisor could not know for the job's. */
export async function endBranded(dir: string): Promise<void> {
  const escaped = process.platform === 'linux' ? withLockLimit(listProcesses(), brandOf(dir)) : [];
  if (escaped.length > 0) await endFamily(jobMark(dir), escaped);
}
