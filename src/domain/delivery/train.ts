// The merge train: ready changes are stacked on the target, so that their CI runs at the same time.
//
// Nothing keeps a list of it. There is one seat behind each tree, and a change in that seat merges only while the target
// has that very tree. The train is the seat behind the target's tip, the seat behind the tree that its change will
// leave, and so on.
import type { Source } from '../run/request.js';
import type { Look } from './look.js';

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
  /** The seat's. */
  id: string;
  commit: string;
  tree: string;
  /** Where another host finds the commit. */
  branch: string;
}

/** The first free seat. */
export interface Place {
  /** The target's. */
  tip: string;
  /** That which the seat is behind. */
  tree: string;
  /** False on a forge whose changes are single commits, and not branches. */
  canStack: boolean;
  /** The seat before it, with its execution's `key`. Null at the front. */
  ahead: (Offer & { key: string; cars: number }) | null;
}

/** What has become of the changes ahead. `front`: they have landed, and nothing else has. `landed`: more has. */
export type Ahead = { kind: 'riding' | 'left' | 'landed' } | { kind: 'front'; tip: string };

/** Temporal lets only one workflow at a time have an id, which is what makes it a seat. */
export function seatId({ kind, options }: Source, target: string, tree: string): string {
  return `merge-train/${kind}/${options.repository}/${target}/${tree}`;
}

/**
 * What a look at a stacked change comes to. A failure there may be that of a change ahead, so it is held against
 * nobody: the change only stands aside. What people say is about the change itself, and is heeded at once.
 */
export function judgeCar(look: Look): 'wait' | 'green' | 'stand-aside' | 'get-off' {
  switch (look.kind) {
    case 'wait':
      return 'wait';
    case 'clear':
      return look.awaitsMaintainer ? 'get-off' : 'green';
    case 'objected':
      return look.byCi ? 'stand-aside' : 'get-off';
    case 'ended':
    case 'moved':
    case 'held':
      return 'get-off';
    default:
      return 'stand-aside';
  }
}
