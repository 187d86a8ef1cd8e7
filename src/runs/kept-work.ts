// An ended run may keep its agents' checkout, and a person may work in it.
import { existsSync, statSync } from 'node:fs';
import { commitTree, identityOf } from '../adapters/git/commits.js';
import type { Git } from '../adapters/git/git.js';
import { readLender } from '../adapters/git/lender.js';
import { bringCommit, tipsIn } from '../adapters/git/shelved.js';
import { snapshot } from '../adapters/git/snapshot.js';
import { type Attempt, isWriting } from '../domain/run/call.js';
import type { RunRequest } from '../domain/run/request.js';
import { isCopy } from '../project/copies.js';
import { exclusive } from '../system/exclusive.js';
import { readRecord } from '../system/files.js';
import { adoptKept } from './carry-over-worktrees.js';
import { openCheckout } from './checkouts.js';
import type { RunFolder } from './folder.js';
import { runRefs, savedCommitRef, unfinishedRefOf } from './refs.js';

/** A run's end writes into its jobs folder. Its own folder's time would move with each removed checkout. */
export const endedAtMs = (folder: RunFolder) => statSync(existsSync(folder.jobs) ? folder.jobs : folder.dir).mtimeMs;

async function save(folder: RunFolder, { key, settings }: RunRequest, repository: Git): Promise<string[]> {
  await adoptKept(folder, repository);
  // The project may have moved since the run read these.
  const [lender, identity] = await Promise.all([readLender(repository), identityOf(repository)]);
  const checkout = openCheckout(folder, repository, { lender, identity }, folder.work);
  const tips = tipsIn(checkout);
  const call = readRecord<Attempt>(folder.call);
  // With no record of a workspace, the run has ended before its checkout was whole.
  const from = call?.from ?? readRecord<{ base: string }>(folder.workspace)?.base;
  if (!from) return [];
  const saved: Record<string, string> = {};
  for (const { commit } of tips.filter(({ at }) => at > endedAtMs(folder))) {
    if (await repository.ask(['for-each-ref', '--count=1', `--contains=${commit}`])) continue;
    await bringCommit(checkout, commit);
    saved[savedCommitRef(key, commit)] = commit;
  }
  if (Object.keys(saved).length > 0) await repository.setRefs(saved);
  const isNoise = (path: string, { isNew }: { isNew: boolean }) => isNew && isCopy(path, settings.copy);
  const { tree, changed } = await snapshot(checkout, from, { isNoise, isUndone: () => false });
  const known = await repository.run(['for-each-ref', '--format=%(tree) %(refname)', runRefs(key)]);
  if (changed.length === 0 || known.includes(tree)) return Object.keys(saved);
  const message = 'chore: edits in a kept checkout';
  const commit = await commitTree(repository, { tree, parents: [from], message, by: identity, at: Date.now() });
  // A run whose project had moved could not keep its last call's edits itself.
  const isUnfinished = call && isWriting(call) && !known.includes('/best');
  const ref = isUnfinished ? unfinishedRefOf(key) : `${runRefs(key)}/saved/files-${tree.slice(0, 8)}`;
  await repository.setRefs({ [ref]: commit });
  return [...Object.keys(saved), ref];
}

/** Saves the kept checkout's commits and edits that `repository` lacks, and returns the refs that hold them. */
export async function saveKeptWork(folder: RunFolder, repository: Git): Promise<string[]> {
  const request = existsSync(folder.work) ? readRecord<RunRequest>(folder.request) : null;
  return request ? exclusive(folder.work, () => save(folder, request, repository)) : [];
}
