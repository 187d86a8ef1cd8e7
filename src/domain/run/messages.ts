// The server has no login, so all that passes through it is sealed with the home's key. Anyone can still copy a sealed
// message out of history and send it again. So each says what it is for, and counts only there, and only once.
import { SIGNALS } from './protocol.js';
import type { RunRequest } from './request.js';

/** JSON turns `undefined` in a list into null, but leaves it out of an object. */
type Arguments = { value?: unknown }[];

export const packed = (args: unknown[]): Arguments => args.map((value) => ({ value }));
export const unpacked = (args: Arguments): unknown[] => args.map(({ value }) => value);

/** The one argument of a signal. */
export interface Order {
  signal: string;
  /** The run's id. */
  to: string;
  /** That of the run, or of the batch that sender and receiver belong to. */
  key: string;
  id: string;
  at: number;
  args: Arguments;
}

/** The one argument of an activity. */
export interface StepRequest {
  activity: string;
  /** Temporal's id of the execution that asks. */
  execution: string;
  id: string;
  args: Arguments;
}

/** An activity's result. For a failure it is the first detail, and its value is the message. */
export interface StepAnswer {
  answers: string;
  value?: unknown;
}

/** When each order that a run has obeyed was sent, by its id. */
export type Obeyed = Record<string, number>;

/** The one argument of an execution that continues another. */
export interface Continuation {
  from: string;
  /** Orders from before this time are refused, so they need not be remembered. */
  since: number;
  obeyed: Obeyed;
  args: unknown[];
}

/** They only stop a run, which anyone can do through Temporal itself, so the Web UI may send them. */
export const OPEN_SIGNALS: string[] = [SIGNALS.pause, SIGNALS.abort];

/** A run remembers this many orders, and refuses any that is older than those. */
const MOST_REMEMBERED = 500;

export interface Receiver extends Pick<Continuation, 'since' | 'obeyed'> {
  id: string;
  /** A seat in the merge train has none. */
  request?: Pick<RunRequest, 'key' | 'batch'>;
}

export function isToBeObeyed(order: Order | null | undefined, signal: string, receiver: Receiver): order is Order {
  const { id, request, since, obeyed } = receiver;
  if (order?.signal !== signal || order.to !== id || order.at < since || order.id in obeyed) return false;
  return !request || order.key === request.key || order.key === request.batch?.key;
}

export function continuationOf(from: string, args: unknown[], earlier?: Receiver): Continuation {
  const latestFirst = Object.entries(earlier?.obeyed ?? {}).sort(([, a], [, b]) => b - a);
  const [, forgottenAt] = latestFirst[MOST_REMEMBERED] ?? [];
  const since = forgottenAt === undefined ? (earlier?.since ?? 0) : forgottenAt + 1;
  return { from, since, obeyed: Object.fromEntries(latestFirst.slice(0, MOST_REMEMBERED)), args };
}
