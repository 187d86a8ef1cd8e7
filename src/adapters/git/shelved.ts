// Work that an agent has put on a branch or in the stash, and not in its files. Its refs and objects are read as data.
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from './checkout.js';

/** The newest first. */
function looseTips(dir: string): string[] {
  try {
    return readdirSync(dir, { recursive: true, encoding: 'utf8' })
      .filter((name) => /^(stash$|heads\/)/.test(name))
      .map((name) => ({ file: join(dir, name), stats: statSync(join(dir, name)) }))
      .filter(({ stats }) => stats.isFile())
      .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)
      .flatMap(({ file }) => /^[\da-f]+$/m.exec(readFileSync(file, 'utf8'))?.[0] ?? []);
  } catch {
    return [];
  }
}

/** Writes the files of the agent's newest commit on top of `from` into its checkout. False if it made none. */
export async function unshelve(checkout: Checkout, from: string): Promise<boolean> {
  const index = join(checkout.plan.stateDir, 'scratch', 'shelved');
  const objects = JSON.stringify(join(checkout.dir, '.git/objects'));
  const git = checkout.git.with({ place: { GIT_INDEX_FILE: index, GIT_ALTERNATE_OBJECT_DIRECTORIES: objects } });
  for (const tip of looseTips(join(checkout.dir, '.git/refs'))) {
    if (tip === from || (await checkout.git.commitOf(tip)) || !(await git.isAncestor(from, tip))) continue;
    rmSync(`${index}.lock`, { force: true });
    // A stash keeps its new files in a third parent.
    const untracked = (await git.commitOf(`${tip}^3`)) ? [['restore', '--overlay', `--source=${tip}^3`, '.']] : [];
    await git.runAll(['read-tree', from], ['read-tree', '--reset', '-u', tip], ...untracked);
    return true;
  }
  return false;
}
