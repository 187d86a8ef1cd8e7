// Work that an agent has put on a branch or in the stash, and not in its files. Its refs and objects are read as data.

import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from './checkout.js';
import type { Git } from './git.js';

/** The commits that its `.git` refers to and the lender's refs do not, with when each was set, the newest first. */
export function tipsIn({ dir, plan }: Checkout): { commit: string; at: number }[] {
  const refs = join(dir, '.git/refs');
  const loose = existsSync(refs) ? readdirSync(refs, { recursive: true, encoding: 'utf8' }) : [];
  const lent = new Set(plan.lender.refs.match(/^\w+/gm));
  return ['HEAD', ...loose.map((name) => `refs/${name}`), 'packed-refs', 'logs/refs/stash']
    .flatMap((name) => {
      const file = join(dir, '.git', name);
      const stats = existsSync(file) ? statSync(file) : null;
      const ids = stats?.isFile() ? (readFileSync(file, 'utf8').match(/(?<=^|^\w+ )[\da-f]{40,64}\b/gm) ?? []) : [];
      return ids.flatMap((commit) =>
        lent.has(commit) || !/[^0]/.test(commit) ? [] : { commit, at: stats?.mtimeMs ?? 0 },
      );
    })
    .sort((a, b) => b.at - a.at);
}

function withItsObjects({ git, dir }: Checkout): Git {
  return git.with({ place: { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(dir, '.git/objects')) } });
}

/** Copies a commit that was made in the checkout, with its history, into the lender. */
export async function bringCommit(checkout: Checkout, commit: string): Promise<void> {
  const known = checkout.plan.lender.refs.split('\n').flatMap((line) => line.match(/^\w+/) ?? []);
  const input = [commit, ...[...known, checkout.commit ?? []].flat().map((id) => `^${id}`), ''].join('\n');
  const pack = join(checkout.plan.lender.objects, 'pack/pack');
  await withItsObjects(checkout).run(['pack-objects', '--quiet', '--revs', pack], { input });
}

/** Writes the files of the agent's newest commit on top of `from` into its checkout. False if it made none. */
export async function unshelve(checkout: Checkout, commit: string): Promise<boolean> {
  const from = await checkout.shown(commit);
  const index = join(checkout.plan.stateDir, 'scratch', 'shelved');
  const git = withItsObjects(checkout).with({ place: { GIT_INDEX_FILE: index } });
  for (const { commit: tip } of tipsIn(checkout)) {
    if (tip === from || (await checkout.git.commitOf(tip)) || !(await git.isAncestor(from, tip))) continue;
    rmSync(`${index}.lock`, { force: true });
    // A stash keeps its new files in a third parent.
    const untracked = (await git.commitOf(`${tip}^3`)) ? [['restore', '--overlay', `--source=${tip}^3`, '.']] : [];
    await git.runAll(['read-tree', from], ['read-tree', '--reset', '-u', tip], ...untracked);
    return true;
  }
  return false;
}
