import { statfsSync } from 'node:fs';
import { codeOf, messageOf } from '../domain/text/problems.js';

const NEARLY_NOTHING = 256 * 1024;

/** For an error of our own, or one that quotes a program such as git. */
export function isDiskFull(error: unknown): boolean {
  const code = codeOf(error);
  return (
    code === 'ENOSPC' || code === 'EDQUOT' || /No space left on device|Disk quota exceeded/i.test(messageOf(error))
  );
}

export function hasRoom(dir: string): boolean {
  const { bavail, bsize, blocks } = statfsSync(dir);
  // Some virtual file systems report no size at all.
  return blocks === 0 || bavail * bsize >= NEARLY_NOTHING;
}
