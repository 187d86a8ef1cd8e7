// What an agent has staged. Its index is read as data, by our git: nothing of its repository is run.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from './checkout.js';
import { type FileChange, parseRawDiff, RAW_DIFF } from './diffs.js';
import { entriesOf } from './git.js';
import { MARK } from './own-repository.js';

/** Empty where the index is gone or damaged. Paths have a character for each byte. */
async function readIndex({ git, dir }: Checkout, args: string[]): Promise<string> {
  const index = join(dir, '.git/index');
  if (!existsSync(index)) return '';
  return (await git.attempt(args, { bytes: true, env: { GIT_INDEX_FILE: index } })).stdout;
}

export async function stagedChanges(checkout: Checkout, from: string): Promise<FileChange[]> {
  const staged = parseRawDiff(
    await readIndex(checkout, ['diff-index', '--cached', '--diff-filter=u', ...RAW_DIFF, from]),
  );
  if (staged.length === 0 || existsSync(join(checkout.dir, '.git', MARK))) return staged;
  // A repository that the agent has made anew knows neither what was tracked nor what we ignore.
  const listing = ['ls-files', '-z', '--cached', '--ignored', `--exclude-from=${checkout.plan.excludesFile}`];
  const ignored = new Set(entriesOf(await readIndex(checkout, listing)));
  return staged.filter(({ path, after }) => after && !ignored.has(path));
}

/** The files that are gone only because the agent has made its checkout sparse. */
export async function skippedPaths(checkout: Checkout): Promise<Set<string>> {
  const entries = entriesOf(await readIndex(checkout, ['ls-files', '-z', '-t']));
  return new Set(entries.flatMap((entry) => (entry.startsWith('S ') ? entry.slice(2) : [])));
}
