// Builds the commit that an issue's work begins on, from the target and its prerequisites' unmerged work.
import { join } from 'node:path';
import { commitTree, identityOf } from '../../adapters/git/commits.js';
import { changedFiles } from '../../adapters/git/diffs.js';
import { holdsChange } from '../../adapters/git/landed.js';
import { MOST_CONFLICTS, mergeCommits } from '../../adapters/git/merge.js';
import { commitEdits, type Edit } from '../../adapters/git/overlay.js';
import type { Forge } from '../../adapters/platforms/common/forge.js';
import { editionOf, type Layer, type Stack } from '../../domain/loop/stack.js';
import { type Standing, whyNotCompleted } from '../../domain/loop/standing.js';
import { issueBranch } from '../../domain/loop/view.js';
import { isOpen } from '../../domain/run/result.js';
import { foldersOf } from '../../domain/run/settings.js';
import { Blocked } from '../../domain/text/problems.js';
import { factsAbout } from '../../runs/facts.js';
import { fromStanding } from '../../runs/recall.js';
import { staleIn } from '../../runs/stack.js';
import { type IssueContext, issueOf, othersOf, sourceOf } from './context.js';

export interface Footing {
  base: string;
  /** What the first call starts from. */
  commit: string;
  stack?: Stack;
  /** The files in which that has conflicts. */
  conflicts?: string[];
  isRestacked?: boolean;
}

function notDone(id: string, why: string): Blocked {
  return new Blocked({
    cause: `Its prerequisite ${id} is not done: ${why}.`,
    fix: `Run \`autoresearch start -c ${id}\`, or take the dependency out.`,
  });
}

/** The commit to merge in for a prerequisite. Null where `tip` has its work, or no run is known to have done any. */
async function workOf(context: IssueContext, forge: Forge | null, id: string, tip: string, standing?: Standing) {
  const { repository, request } = context;
  const branch = issueBranch(request.settings, id);
  const held = await (forge ? forge.fetch(branch) : repository.commitOf(`refs/heads/${branch}`));
  if (standing && isOpen(fromStanding(standing).record.view.status)) throw notDone(id, 'a run of it is open');
  const { base, commit, status, awaitsAnswer } = standing?.view ?? {};
  // Its issue was closed in place of an answer, so the edits that came with the question were not wanted.
  if (awaitsAnswer && held === standing?.tip) return null;
  if (!standing || !base || !commit || status !== 'completed') {
    // In a fresh clone, it may wait on a remote's branch.
    const fetched = ['for-each-ref', '--count=1', '--format=%(objectname)', `refs/remotes/*/${branch}`];
    return held ?? ((!forge && (await repository.run(fetched))) || null);
  }
  const isThere = await repository.commitOf(commit);
  if (isThere && (held ?? commit) === commit && (await holdsChange(repository, tip, base, commit))) return null;
  const issue = await (await sourceOf(context)).tracker.read(id).catch(() => null);
  const facts = await factsAbout(repository, foldersOf(request.settings).project, standing, issue, forge);
  const why = facts.change !== 'merged' && whyNotCompleted(standing.view, { ...facts, isReopened: false });
  if (why) throw notDone(id, why);
  return held ?? (forge ? null : commit);
}

/**
 * The target's tip, with the work of the prerequisites that it does not hold merged in. Where they conflict, the base has
 * the earlier one's file, so that its gates can run, and a commit on top of it has the markers.
 */
export async function footingOn(
  context: IssueContext,
  forge: Forge | null,
  tip: string,
  ids: string[],
): Promise<Footing> {
  if (ids.length === 0) return { base: tip, commit: tip };
  const { repository, folder } = context;
  const [by, others, at] = [await identityOf(repository), await othersOf(context), Date.now()];
  const layers = new Map<string, Layer>();
  const conflicted = new Set<string>();
  const sides: Edit[] = [];
  const heads: string[] = [];
  let merged = tip;
  for (const id of ids) {
    const standing = others.get(id);
    const other = await workOf(context, forge, id, tip, standing);
    if (!other) continue;
    const scratchDir = join(folder.dir, 'merge');
    const { commit, conflicts } = await mergeCommits(repository, { scratchDir, from: merged, other, by, at });
    const isKnown = await repository.isAncestor(other, tip);
    // A branch that was squashed into the target adds nothing.
    const isNew = conflicts.length > 0 || (await repository.treeOf(commit)) !== (await repository.treeOf(merged));
    if (isKnown || !(isNew || (await repository.isAncestor(other, merged)))) continue;
    const undone = conflicts.length > 0 ? await changedFiles(repository, commit, merged) : [];
    for (const { path, after } of undone.filter(({ path }) => conflicts.includes(path) && !conflicted.has(path)))
      sides.push({ path, ...after });
    for (const path of conflicts) conflicted.add(path);
    for (const layer of standing?.carry?.stack?.layers ?? [])
      if (!layers.has(layer.id)) layers.set(layer.id, { ...layer, isDirect: false });
    const base = standing?.view.base ?? (await repository.ask(['merge-base', tip, other])) ?? tip;
    layers.set(id, { id, base, commit: other, edition: editionOf(standing?.carry), isDirect: true });
    heads.push(other);
    merged = commit;
  }
  if (layers.size === 0) return { base: tip, commit: tip };
  const conflicts = [...conflicted].slice(0, MOST_CONFLICTS);
  const stack = { commit: merged, conflicts, layers: [...layers.values()] };
  if (conflicts.length === 0) return { base: merged, commit: merged, stack };
  const details = { by, at, message: 'chore: merge the prerequisites' };
  const { tree } = await commitEdits(repository, merged, sides, { ...details, scratchDir: folder.dir });
  const parents = (await repository.run(['merge-base', '--independent', tip, ...heads])).split('\n');
  const base = await commitTree(repository, { ...details, tree, parents });
  const commit = await commitTree(repository, { ...details, tree: await repository.treeOf(merged), parents: [base] });
  return { base, commit, conflicts, stack: { ...stack, commit } };
}

/** Where a prerequisite has been revised or redone, the work's own part is moved onto their work as it is now. */
export async function restacked(
  context: IssueContext,
  forge: Forge | null,
  tip: string,
  work: Footing,
): Promise<Footing> {
  const { repository, request, folder } = context;
  const { stack } = work;
  const { dependencies } = issueOf(context);
  if (!stack || (await staleIn(repository, await othersOf(context), stack, tip, dependencies)).length === 0)
    return work;
  const isBuiltOn = (id: string) => request.builtOn.includes(id) || stack.layers.some((layer) => layer.id === id);
  const footing = await footingOn(context, forge, tip, dependencies.filter(isBuiltOn));
  const { commit, conflicts } = await mergeCommits(repository, {
    from: work.commit,
    other: footing.commit,
    since: stack.commit,
    scratchDir: join(folder.dir, 'merge'),
    by: await identityOf(repository),
    at: Date.now(),
  });
  return {
    ...footing,
    commit,
    isRestacked: true,
    conflicts: [...new Set([...conflicts, ...(footing.conflicts ?? [])])].slice(0, MOST_CONFLICTS),
  };
}
