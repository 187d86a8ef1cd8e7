// The merge train: ready changes are stacked on the target, so that their CI runs at the same time.
//
// Nothing keeps a list of it. There is one seat behind each tree, and a change in that seat merges only while the target
// has that very tree. The train is the seat behind the target's tip, the seat behind the tree that its change will
// leave, and so on.
import type { Source } from '../run/request.js';
import type { ChangeVerdict } from './poll.js';

/** A longer train would only waste more CI behind each red change. */
export const MOST_CARS = 20;

/** A change as it is stacked on those ahead of it. */
export interface Car {
  commit: string;
  tree: string;
  /** The commit that holds the changes ahead. */
  base: string;
  /** The change alone, which its branch goes back to. */
  own: { commit: string; tree: string };
  hasPassedGates?: boolean;
}

/** What a seat's holder will land, for the next change to be stacked on. */
export interface Offer {
  /** The id of the seat that makes the offer. */
  id: string;
  commit: string;
  tree: string;
  /** Where another host finds the commit. */
  branch: string;
}

/** Where a seat is in the train. */
export interface TrainPlace {
  /** The target's tip when the seat was found. */
  tip: string;
  /** The tree that the seat is behind: the tip's, or the one that the changes ahead will leave. */
  tree: string;
  /** False on a forge whose changes are single commits, and not branches. */
  canStack: boolean;
  /** The seat before it, with its workflow's run id as `key`, and how many `cars` are ahead. Null at the front. */
  ahead: (Offer & { key: string; cars: number }) | null;
}

/**
 * What has become of the changes ahead.
 * - `riding`: they are still in the train.
 * - `left`: one of them has left it, and not landed.
 * - `front`: they have landed, and nothing else has.
 * - `landed`: they have landed, and the target has moved on since.
 */
export type Ahead = { kind: 'riding' | 'left' | 'landed' } | { kind: 'front'; tip: string };

/** Temporal lets only one workflow at a time have an id, which is what makes it a seat. */
export function seatId({ kind, options }: Source, target: string, tree: string): string {
  return `merge-train/${kind}/${options.repository}/${target}/${tree}`;
}

/**
 * What a poll of a stacked change comes to. A failure there may be that of a change ahead, so it is held against
 * nobody: `red` only takes the change out of the train. What people say is about the change itself, and is heeded at once.
 */
export function judgeCar(verdict: ChangeVerdict): 'wait' | 'green' | 'red' | 'get-off' {
  switch (verdict.kind) {
    case 'wait':
      return 'wait';
    case 'clear':
      return verdict.awaitsMaintainer ? 'get-off' : 'green';
    case 'objected':
      return verdict.byCi ? 'red' : 'get-off';
    case 'ended':
    case 'moved':
    case 'held':
      return 'get-off';
    default:
      return 'red';
  }
}
