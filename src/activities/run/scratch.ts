import { isAbsolute, join } from 'node:path';
import { holds, realPath, statOf } from '../../adapters/sandbox/rules.js';
import { digest } from '../../system/digest.js';
import type { RunContext } from './context.js';

/** A folder for one job at a time. It is not in the run's folder, since a socket's path may have only about 100 bytes. */
export function scratchOf({ env, folder, repository }: RunContext): string {
  const given = isAbsolute(env.TMPDIR ?? '') ? realPath(env.TMPDIR ?? '') : null;
  const isBarred = (path: string) => [repository.dir, folder.homeDir].some((dir) => holds(realPath(dir), path));
  const temporary = given && statOf(given)?.isDirectory() && !isBarred(given) ? given : realPath('/tmp');
  return join(temporary, `ar-${digest(folder.dir, 10)}`);
}
