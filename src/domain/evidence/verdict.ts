// A review and the doubts that it answered, taken together.
import { type Answer, CONFIG_PATH, type Doubt, isAsked } from './doubt.js';
import type { GateReport } from './gate.js';
import { defectsOf, failingReasons, type Review, type Verdict } from './review.js';

export interface Judgement {
  gate: GateReport | null;
  review: Review | null;
  /** What fixers said who left the work as it is. */
  standsBy?: string[];
}

export function answerTo({ key }: Doubt, review: Review | null): Answer | undefined {
  return review?.doubts.find((answer) => answer.key === key);
}

/** A review that was not asked about a doubt cannot stand for a tree that raises it. */
export function coversDoubts(review: Review, gate: GateReport): boolean {
  return gate.doubts.filter(isAsked).every((doubt) => answerTo(doubt, review));
}

export function unsettledDoubts({ gate, review }: Judgement): Doubt[] {
  if (!gate || review?.isApproved) return [];
  return gate.doubts.filter((doubt) => isAsked(doubt) && !answerTo(doubt, review)?.settled);
}

/** Those that an edit could lift. `challenged` are the keys of those that a fixer has been shown, and has stood by. */
export function doubtsToMend(judgement: Judgement, challenged: string[]): Doubt[] {
  return unsettledDoubts(judgement).filter((doubt) => {
    if (doubt.kind === 'known-failure' && doubt.path !== CONFIG_PATH) return true;
    const awaitsPerson = doubt.kind === 'protected' && answerTo(doubt, judgement.review)?.answer !== 'wrong';
    return !awaitsPerson && !challenged.includes(doubt.key);
  });
}

/** Those that only the owner can accept, once the review has passed. */
export function doubtsForOwner(judgement: Judgement, knownFailures: 'ask' | 'allow'): Doubt[] {
  if (judgement.review?.isApproved) return [];
  const unsettled = unsettledDoubts(judgement);
  const isOwners = ({ kind }: Doubt) => kind === 'protected' || (kind === 'known-failure' && knownFailures === 'ask');
  return judgement.gate?.doubts.filter((doubt) => unsettled.includes(doubt) || isOwners(doubt)) ?? [];
}

/** All that fails a review, its defects aside. */
export function obstaclesTo(gate: GateReport | null, review: Review, challenged: string[], passingScore: number) {
  const ids = doubtsToMend({ gate, review }, challenged).map(({ id }) => id);
  const doubts = ids.length > 0 ? [`${ids.length === 1 ? 'doubt' : 'doubts'} ${ids.join(', ')} not settled`] : [];
  return [...failingReasons(review, passingScore), ...doubts];
}

export function verdictOn(
  gate: GateReport | null,
  review: Review,
  challenged: string[],
  passingScore: number,
): Verdict {
  const [defect] = defectsOf(review);
  const why = obstaclesTo(gate, review, challenged, passingScore).join('; ');
  if (why) return { kind: 'fail', why };
  return defect ? { kind: 'fail', why: `a moderate ${defect.dimension} finding` } : { kind: 'pass' };
}

/** For the end of a reason. */
export function whatFixersSaid({ standsBy = [] }: Judgement): string {
  return standsBy.map((said) => `. ${said.replace(/\.$/, '')}`).join('');
}
