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

/** Null on a virtual file system that reports no size at all. */
export function freeBytesIn(dir: string): number | null {
  const { bavail, bsize, blocks } = statfsSync(dir);
  return blocks === 0 ? null : bavail * bsize;
}

export const hasRoom = (dir: string) => (freeBytesIn(dir) ?? NEARLY_NOTHING) >= NEARLY_NOTHING;
