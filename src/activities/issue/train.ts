// The merge train's steps. `domain/delivery/train.ts` says how it is made of seats.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import Bottleneck from 'bottleneck';
import * as z from 'zod';
import { hasHadTree, replayOnto } from '../../adapters/git/stacks.js';
import type { Naming } from '../../domain/delivery/commit-message.js';
import { type Ahead, type Car, MOST_CARS, type Offer, type Place, seatId } from '../../domain/delivery/train.js';
import { TryLater } from '../../domain/text/problems.js';
import { borrowedOf, workspaceOf } from '../run/context.js';
import { forgeOf, type IssueContext } from './context.js';
import { requireNoLeak, squash } from './deliver.js';
import { type GateInput, runHardGate } from './hard-gate.js';
import { fetchTarget } from './prepare.js';
import { pushedRef } from './rival.js';
import { mergeOnto } from './take-in.js';

const offerSchema = z.object({ commit: z.string(), tree: z.string(), branch: z.string() });
const POLL_MS = { first: 100, longest: 2000 };

/** Null for a seat that is free. An offer that is not sealed, or is a copy of another seat's, reads as none. */
async function readSeat(client: Client, id: string, execution?: string) {
  try {
    const { status, runId: key, memo } = await client.workflow.getHandle(id, execution).describe();
    const offer: Offer | null = offerSchema.extend({ id: z.literal(id) }).safeParse(memo?.offer).data ?? null;
    return status.name === 'RUNNING' ? { key, offer } : null;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return null;
    throw new TryLater(`The merge train cannot be read: ${error}`);
  }
}

/** Another host's commit is here only once it has been pushed. */
async function isAtHand(context: IssueContext, { commit, branch }: Offer): Promise<boolean> {
  const has = async () => (await context.repository.commitOf(commit)) !== null;
  return (await has()) || (await forgeOf(context)).fetch(branch).then(has);
}

/** The first free seat, or else the seat that must make an offer, or be left, before there is one. */
async function walk(client: Client, context: IssueContext, target: string) {
  const forge = await forgeOf(context);
  const tip = await fetchTarget(forge, target);
  const idBehind = (tree: string) => seatId(context.request.source, target, tree);
  const front = await context.repository.treeOf(tip);
  let place: Place = { tip, tree: front, canStack: forge.replace !== undefined, ahead: null };
  for (let cars = 1; cars <= MOST_CARS; cars++) {
    const id = idBehind(place.tree);
    const seat = await readSeat(client, id);
    if (!seat) return { place };
    if (!seat.offer) return { id, isAwaited: (now: typeof seat | null) => now !== null && !now.offer };
    place = { ...place, tree: seat.offer.tree, ahead: { ...seat.offer, key: seat.key, cars } };
  }
  return { id: idBehind(front), isAwaited: (now: unknown) => now !== null };
}

/** Null where no seat has come free within `ms`. */
export async function findPlace(client: Client, context: IssueContext, target: string, ms: number) {
  const since = Date.now();
  const isInTime = () => Date.now() - since < ms;
  const pause = () => {
    const pauseMs = Math.min(POLL_MS.longest, POLL_MS.first + (Date.now() - since) / 10);
    return sleep(pauseMs, null, { signal: context.cancelled });
  };
  do {
    const { place, id, isAwaited } = await walk(client, context, target);
    if (place && (!place.ahead || (await isAtHand(context, place.ahead)))) return place;
    do await pause();
    while (id && isInTime() && isAwaited(await readSeat(client, id)));
  } while (isInTime());
  return null;
}

/** Waits up to `ms` for the seat ahead to be left. */
export async function awaitAhead(
  client: Client,
  context: IssueContext,
  target: string,
  { ahead, tree, tip: before }: Place,
  ms: number,
): Promise<Ahead> {
  if (ahead) {
    const signal = AbortSignal.any([context.cancelled, AbortSignal.timeout(ms)]);
    // A timeout, a terminated seat and a server outage all reject; reading the seat tells them apart.
    await client.withAbortSignal(signal, () => client.workflow.getHandle(ahead.id, ahead.key).result()).catch(() => {});
    if (await readSeat(client, ahead.id, ahead.key)) return { kind: 'riding' };
  }
  const { repository } = context;
  const tip = await fetchTarget(await forgeOf(context), target);
  if ((await repository.treeOf(tip)) === tree) return { kind: 'front', tip };
  return { kind: (await hasHadTree(repository, { since: before, tip }, tree)) ? 'landed' : 'left' };
}

/** The change as one commit on those ahead. Null where it conflicts with them, or adds nothing to them. */
export async function stackChange(
  context: IssueContext,
  input: { base: string; commit: string; place: Place; naming: Naming; at: number },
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

const limiters = new Map<number, Bottleneck>();

/** Runs in a train hold no slot of their batch, so this keeps all their gates from starting at once. */
export function gateCar(context: IssueContext, input: GateInput) {
  const maxConcurrent = context.request.settings.concurrency;
  const limiter = limiters.get(maxConcurrent) ?? new Bottleneck({ maxConcurrent });
  limiters.set(maxConcurrent, limiter);
  return limiter.schedule(async () => {
    context.cancelled.throwIfAborted();
    return runHardGate(context, input);
  });
}
