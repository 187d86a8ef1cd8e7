// Reads the seats of the merge train. `domain/delivery/train.ts` says how they make a train.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import * as z from 'zod';
import { hasHadTree } from '../../adapters/git/train.js';
import { type Ahead, MOST_CARS, type Offer, seatId, type TrainPlace } from '../../domain/delivery/train.js';
import { TryLater } from '../../domain/text/problems.js';
import { withTimeLimit } from '../../system/time-limit.js';
import { forgeOf, type IssueContext } from './context.js';
import { fetchTarget } from './prepare.js';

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
  let place: TrainPlace = { tip, tree: front, canStack: forge.replace !== undefined, ahead: null };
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
  { ahead, tree, tip: before }: TrainPlace,
  ms: number,
): Promise<Ahead> {
  if (ahead) {
    const seatEnds = () => client.workflow.getHandle(ahead.id, ahead.key).result();
    // A timeout, a terminated seat and a server outage all reject; reading the seat tells them apart.
    await withTimeLimit(ms, context.cancelled, (signal) => client.withAbortSignal(signal, seatEnds)).catch(() => {});
    if (await readSeat(client, ahead.id, ahead.key)) return { kind: 'riding' };
  }
  const { repository } = context;
  const tip = await fetchTarget(await forgeOf(context), target);
  if ((await repository.treeOf(tip)) === tree) return { kind: 'front', tip };
  return { kind: (await hasHadTree(repository, { since: before, tip }, tree)) ? 'landed' : 'left' };
}
