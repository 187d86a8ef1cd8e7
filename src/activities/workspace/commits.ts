// The commits that a run makes itself, outside any checkout.
import { join } from 'node:path';
import { mergeCommits } from '../../adapters/git/merge.js';
import { commitEdits, type Edit } from '../../adapters/git/overlay.js';
import type { Snapshot } from '../../domain/loop/candidate.js';
import { exclusive } from '../../system/exclusive.js';
import { type RunContext, workspaceOf } from '../run/context.js';

export function commitOnto(
  context: RunContext,
  parent: string,
  edits: Edit[],
  { message, at }: { message: string; at: number },
): Promise<Snapshot> {
  const by = workspaceOf(context).identity;
  return commitEdits(context.repository, parent, edits, { scratchDir: context.folder.dir, message, by, at });
}

/** Merges `other` into `from`. Given `since`, it puts only what `from` has changed since then onto `other`. */
export async function mergeOnto(
  context: RunContext,
  merge: { from: string; other: string; since?: string; at: number },
) {
  const { folder, repository } = context;
  const whole = { ...merge, by: workspaceOf(context).identity, scratchDir: join(folder.dir, 'merge') };
  const merged = await exclusive(whole.scratchDir, () => mergeCommits(repository, whole));
  return { ...merged, tree: await repository.treeOf(merged.commit) };
}
