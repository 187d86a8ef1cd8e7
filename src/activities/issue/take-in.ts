// Brings the target's newer commits, or a person's, into the work.

import { commitTree } from '../../adapters/git/commits.js';
import { tipOf } from '../../adapters/git/fast-forward.js';
import { MOST_CONFLICTS } from '../../adapters/git/merge.js';
import { hasHadTree } from '../../adapters/git/train.js';
import type { Car } from '../../domain/delivery/train.js';
import type { Stack } from '../../domain/loop/stack.js';
import type { TookIn } from '../../domain/state/delivery.js';
import { staleIn, unlandedIn } from '../../runs/stack.js';
import { workspaceOf } from '../run/context.js';
import { mergeOnto } from '../workspace/commits.js';
import { keptRef } from '../workspace/prepare.js';
import { type IssueContext, othersOf, sourceOf } from './context.js';
import { baseOf, fetchTarget, noSuchTarget, savePersons } from './prepare.js';

export interface MergeInput {
  step: string;
  from: string;
  base: string;
  stack?: Stack;
  target: string;
  foreign: string | null;
  /** Commits that the change has held, or may have. */
  versions: string[];
  cars?: Car[];
  at: number;
}

type Merged = Omit<TookIn, 'type' | 'what' | 'foreign'>;

/**
 * A person's amendment has lost its link to the version that they began with. Given that version as a parent
 * again, it merges as the edits that they made, and not as a rival to all of ours.
 */
async function withAncestry(context: IssueContext, amendment: string, { from, versions, at }: MergeInput) {
  const { repository } = context;
  const parents = [amendment];
  for (const version of versions) if (await repository.isAncestor(version, from)) parents.push(version);
  const [tree, by] = [await repository.treeOf(amendment), workspaceOf(context).identity];
  return commitTree(repository, { tree, parents, message: "A person's version", by, at });
}

/** Only the commits after `since` are merged, where that is set. With a `refusal`, none are. */
type PartToMerge = { since?: string; wasStale?: boolean; refusal?: string };

/** A commit that a person put on a stacked change brings the changes under it along, which must have landed by themselves. */
async function personsPart(
  { repository }: IssueContext,
  foreign: string,
  input: MergeInput,
  tip: string,
): Promise<PartToMerge> {
  for (const { base } of input.cars ?? []) {
    if (!(await repository.isAncestor(base, foreign))) continue;
    if (await hasHadTree(repository, { tip }, await repository.treeOf(base))) continue;
    return {
      refusal: `a person pushed to the change while the merge train had it on other changes, which are not in ${input.target}. Go on with -c when they have landed, or when you have rebased the branch without them`,
    };
  }
  return {};
}

/** Where the work's own part begins, if that is all that may be put onto the target; or why nothing may. */
async function ownPart(context: IssueContext, { base, stack, target }: MergeInput, tip: string): Promise<PartToMerge> {
  const { repository } = context;
  const { forge } = await sourceOf(context);
  if (!stack) {
    if (await repository.isAncestor(base, tip)) return {};
    if (!forge) return { since: base };
    // Merging would bring back whatever was taken out of the target.
    return {
      refusal: `${target} does not hold ${base.slice(0, 8)}, which the change is built on. Rebase the branch and go on with -c, or start --again`,
    };
  }
  const others = await othersOf(context);
  const unlanded = await unlandedIn(repository, others, { layers: stack.layers, tip, forge });
  if (unlanded.length > 0)
    return { refusal: `it is built on issue ${unlanded.join(', ')}, which must land on ${target} first` };
  return { since: stack.commit, wasStale: (await staleIn(repository, others, stack, tip)).length > 0 };
}

/**
 * Whether the target has got the change, though the forge calls it open. Gitea moves the target first and notes the
 * merge afterwards, so a request that is cut off leaves it so. `merged` is the change with the target's tip.
 */
async function hasLanded(
  { repository }: IssueContext,
  { from, base, cars = [] }: MergeInput,
  tip: string,
  merged: { tree: string; conflicts: string[] },
): Promise<boolean> {
  if (merged.conflicts.length === 0 && merged.tree === (await repository.treeOf(tip))) return true;
  // Later commits may have edited its lines.
  const own = await repository.treeOf(from);
  const trees = [own, ...cars.filter((car) => car.own.tree === own).map(({ tree }) => tree)];
  return hasHadTree(repository, { since: base, tip }, ...trees);
}

/** Merges `foreign`, or else the target's tip, into the work. */
export async function mergeIn(
  context: IssueContext,
  input: MergeInput,
): Promise<Merged | { refusal: string } | { hasLanded: true }> {
  const { repository } = context;
  const { from, foreign, target, at } = input;
  const { forge } = await sourceOf(context);
  const tip = forge ? await fetchTarget(forge, target) : ((await tipOf(repository, target)) ?? noSuchTarget(target));
  const { since, wasStale, refusal } = foreign
    ? await personsPart(context, foreign, input, tip)
    : await ownPart(context, input, tip);
  if (refusal) return { refusal };
  const other = foreign && forge?.amends ? await withAncestry(context, foreign, input) : (foreign ?? tip);
  const { commit, tree, conflicts } = await mergeOnto(context, { from, other, since, at });
  if (forge && !foreign && tip !== input.base && (await hasLanded(context, input, tip, { tree, conflicts })))
    return { hasLanded: true };
  if (commit !== from) await repository.setRefs({ [keptRef(context, input.step)]: commit });
  const base = foreign ? await baseOf(repository, commit, tip, input.base) : tip;
  const dropsPinned = !forge && since !== undefined && !(await repository.isAncestor(since, tip));
  if (dropsPinned) await savePersons(context, input.versions.at(-1));
  return { commit, tree, base, wasStale, dropsPinned, conflicts: conflicts.slice(0, MOST_CONFLICTS) };
}
