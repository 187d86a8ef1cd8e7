import { bullets } from '../text/text.js';
import type { Change } from './change.js';
import type { Car } from './train.js';

/** What a run knows about its change on the forge. It outlives the run, for `-c`. */
export interface Delivery {
  /** The same for every version of the change. */
  series: string;
  change: Change | null;
  /** Commits of ours that may be the branch's tip, newest last. */
  pushed: string[];
  /** Its latest versions in the merge train, newest last. The branch may be at one of those too. */
  cars?: Car[];
  /** The newest commit that a person pushed. Every later version is built on it. */
  pinned: string | null;
  /** The tree that each maintainer's request was made of, by its id. */
  requests: Record<string, string>;
  /** The complaints that the next fixer is shown, by id. */
  complaints?: string[];
  /** Complaints to which a fixer's answer was to leave this tree as it is. */
  unmended?: { tree: string; ids: string[] };
  /** The last commit was made with a sign-off. */
  isSignedOff?: boolean;
  /** With no forge: the commit that was last made to carry the change. */
  squashed?: string;
  /** Files that the last merge left in conflict. */
  conflicts: string[];
  /** Once it has had checks, having none means that they are late. */
  hadChecks: boolean;
  /** Checks were waited for in vain, and the owner was told. */
  missedChecks?: boolean;
  /** When this run first pushed its latest commit, and when the forge accepted the merge. The waits count from there. */
  proposed?: { commit: string; at: number };
  queuedAt?: number;
  /** How often CI has sent the work back. */
  redCi: number;
}

export function firstDelivery(series: string, pushed: string[]): Delivery {
  return { series, change: null, pushed, pinned: null, requests: {}, conflicts: [], hadChecks: false, redCi: 0 };
}

export function ownVersionsOf({ cars = [], pushed }: Delivery): string[] {
  return [...cars.map(({ commit }) => commit), ...pushed];
}

/** The commits that a run knows the change by: its own, and a person's that it has taken in. */
export function versionsOf(delivery: Delivery): string[] {
  return [...ownVersionsOf(delivery), ...(delivery.pinned ? [delivery.pinned] : [])];
}

/** The stacked version that `commit` is, if it was made of the change with this tree and has passed its gates. */
export function judgedCar({ cars }: Delivery, tree: string, commit: string): Car | undefined {
  return cars?.find((car) => car.commit === commit && car.own.tree === tree && car.hasPassedGates);
}

const CONFLICT = 'A merge conflict';

export function conflictObjection(paths: string[], source: string): string {
  return `${CONFLICT} with ${source}\nIt has been merged in. Resolve these files, keeping the intent of both sides:\n${bullets(paths)}`;
}

export function isConflict(objection: string): boolean {
  return objection.startsWith(CONFLICT);
}
