// The user may move or delete the project while a run is open.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Blocked } from '../../domain/text/problems.js';
import { hasWorkedIn } from '../../runs/refs.js';
import { readRecord } from '../../system/files.js';
import type { CallWorkspace, RunContext } from './context.js';

export const isAtItsPath = (dir: string) => existsSync(join(dir, '.git'));

/** Also where another repository has taken its place. */
export async function hasLostProject({ repository, request, folder }: RunContext): Promise<boolean> {
  if (!isAtItsPath(repository.dir)) return true;
  return Boolean(readRecord<CallWorkspace>(folder.workspace)?.branch) && !(await hasWorkedIn(repository, request.key));
}

export function projectLost(dir: string, work?: string): Blocked {
  const kept = work && existsSync(work) ? `The run's files are kept in ${work}. ` : '';
  return new Blocked({
    cause: `The project is no longer at ${dir}: it was moved or deleted.`,
    fix: `${kept}If it has moved, go on from there with -c.`,
  });
}
