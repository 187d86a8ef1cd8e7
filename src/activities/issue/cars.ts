// Stacks a change on those ahead of it in the merge train, and takes it off again.
import Bottleneck from 'bottleneck';
import { replayOnto } from '../../adapters/git/train.js';
import type { Naming } from '../../domain/delivery/commit-message.js';
import type { Car, TrainPlace } from '../../domain/delivery/train.js';
import { borrowedOf, workspaceOf } from '../run/context.js';
import { mergeOnto } from '../workspace/commits.js';
import { forgeOf, type IssueContext } from './context.js';
import { type GateInput, runHardGate } from './hard-gate.js';
import { requireNoLeak } from './propose.js';
import { pushedRef } from './rival.js';
import { squash } from './squash.js';

/** The change as one commit on those ahead. Null where it conflicts with them, or adds nothing to them. */
export async function stackChange(
  context: IssueContext,
  input: { base: string; commit: string; place: TrainPlace; naming: Naming; at: number },
): Promise<Omit<Car, 'own'> | null> {
  const { repository } = context;
  const { place, naming, at } = input;
  // Stacking would bring back whatever was taken out of the target.
  if (!place.ahead || !(await repository.isAncestor(input.base, place.tip))) return null;
  const { identity: by, lender } = borrowedOf(context);
  const stack = { top: place.ahead.commit, height: place.ahead.cars };
  const base = await replayOnto(repository, stack, place.tip, { by, at, isSigned: lender.signsCommits });
  const { tree, conflicts } = await mergeOnto(context, { from: input.commit, other: base, since: input.base, at });
  if (conflicts.length > 0 || tree === place.tree) return null;
  const { commit } = await squash(context, { base, tree, pinned: null, naming, at });
  await requireNoLeak(context, base, commit);
  await repository.setRefs({ [pushedRef(context, commit)]: commit });
  return { commit, tree, base };
}

/** False where somebody else has moved or deleted the branch. */
export async function pushCar(context: IssueContext, { commit, own }: Car, earlier: Car[]): Promise<boolean> {
  const replaces = [own.commit, ...earlier.map((car) => car.commit)];
  return (await (await forgeOf(context)).replace?.(workspaceOf(context).branch, commit, replaces)) ?? false;
}

/** Takes the others' commits off the change's branch, if they are still on it. */
export async function unstack(context: IssueContext, cars: Car[] = []): Promise<void> {
  const own = cars.at(-1)?.own.commit;
  const stacked = cars.map(({ commit }) => commit);
  if (own) await (await forgeOf(context)).replace?.(workspaceOf(context).branch, own, stacked);
}

/** Whether merging `commit` into the target's `tip`, as a forge does it, gives the very tree that `commit` has. */
export async function landsWhole(context: IssueContext, commit: string, tip: string): Promise<boolean> {
  const { tree, conflicts } = await mergeOnto(context, { from: commit, other: tip, at: Date.now() });
  return conflicts.length === 0 && tree === (await context.repository.treeOf(commit));
}

/** Runs in a train hold no slot of their batch, so this keeps all their gates on a worker from starting at once. */
export function createCarGate() {
  const limiters = new Map<number, Bottleneck>();
  return (context: IssueContext, input: GateInput) => {
    const maxConcurrent = context.request.settings.concurrency;
    const limiter = limiters.get(maxConcurrent) ?? new Bottleneck({ maxConcurrent });
    limiters.set(maxConcurrent, limiter);
    return limiter.schedule(async () => {
      context.cancelled.throwIfAborted();
      return runHardGate(context, input);
    });
  };
}
