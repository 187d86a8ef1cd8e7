import type { Rubric } from './research.js';

/** Cases by their place in the rubric. */
export interface Split {
  all: number[];
  open: number[];
  heldOut: number[];
}

/** Those that the owner has marked are held out. With no mark it is every third case, or the second of two. */
export function splitOf({ cases }: Pick<Rubric, 'cases'>): Split {
  const all = [...cases.keys()];
  const isMarked = cases.some(({ heldOut }) => heldOut);
  const period = cases.length === 2 ? 2 : 3;
  const isHeldOut = (index: number) => (isMarked ? cases[index]?.heldOut : (index + 1) % period === 0);
  return { all, open: all.filter((index) => !isHeldOut(index)), heldOut: all.filter(isHeldOut) };
}
