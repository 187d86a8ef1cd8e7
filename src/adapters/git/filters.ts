// Files that git would add without complaint, although their filter has not done its job.
import { lstatSync, readFileSync } from 'node:fs';
import type { Checkout } from './checkout.js';
import { asInput, onDisk } from './edits.js';
import type { Git } from './git.js';

/** git-crypt, transcrypt, git-agecrypt and the like. */
const ENCRYPTING = /crypt|sops|strongbox/i;
const LARGEST_POINTER = 1024;

function isLfsPointer(file: Buffer): boolean {
  const stats = lstatSync(file);
  return stats.isFile() && stats.size < LARGEST_POINTER && /^version \S+\noid sha256:/.test(readFileSync(file, 'utf8'));
}

/** Each such path, with why. */
export async function misfiltered({ plan, dir }: Checkout, git: Git, paths: string[], hasNewAttributes: boolean) {
  const filtersOf = async (...source: string[]) => {
    const fields = (await git.run(['check-attr', ...source, '-z', '--stdin', 'filter'], asInput(paths))).split('\0');
    return paths.map((_, index) => fields[3 * index + 2] ?? '');
  };
  const now = paths.length > 0 ? await filtersOf() : [];
  const before = hasNewAttributes ? await filtersOf('--cached') : now;
  const isSetUp = (filter: string) =>
    plan.lender.settings.some(([key]) => [`filter.${filter}.clean`, `filter.${filter}.process`].includes(key));
  const faultOf = (path: string, filter = '', earlier = '') => {
    if (filter === 'lfs' && isLfsPointer(onDisk(dir, path))) return 'it holds an LFS pointer in place of its content';
    if (ENCRYPTING.test(filter))
      return isSetUp(filter) ? null : `it would be committed unencrypted, since ${filter} is locked or not set up`;
    return ENCRYPTING.test(earlier) ? `it would be committed unencrypted, since it has lost filter=${earlier}` : null;
  };
  return new Map(
    paths.flatMap((path, index) => {
      const fault = faultOf(path, now[index], before[index]);
      return fault ? [[path, fault]] : [];
    }),
  );
}
