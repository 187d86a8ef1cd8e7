// The unmerged work of other issues that an issue's own is built on.
import type { Carry } from './request.js';

/** A prerequisite's work, as it was when it was built on. */
export interface Layer {
  id: string;
  base: string;
  commit: string;
  /** Null where no run is known to have made it. */
  edition: string | null;
  /** The issue names it itself, and does not only have it through another. */
  isDirect?: boolean;
}

export interface Stack {
  /** Where the issue's own work begins: its base, or on top of that the prerequisites' conflicts, with their markers. */
  commit: string;
  /** The files of those conflicts. */
  conflicts: string[];
  /** Its prerequisites' prerequisites too. */
  layers: Layer[];
}

/** The prerequisites that the owner has since taken out of the issue. */
export function droppedFrom({ layers }: Stack, dependencies: string[] | undefined): string[] {
  return layers.flatMap(({ id, isDirect }) => (isDirect && dependencies && !dependencies.includes(id) ? id : []));
}

/** Changes when an issue's work is revised or redone, and not when it is only moved onto a newer target. */
export function editionOf(carry: Carry | null | undefined): string | null {
  return carry ? (carry.edition ?? carry.best.tree) : null;
}

/** The stack once a person may have moved the work from one base to another. */
export function stackOn(stack: Stack, earlierBase: string, base: string): Stack {
  return base === earlierBase ? stack : { ...stack, commit: base, conflicts: [] };
}
