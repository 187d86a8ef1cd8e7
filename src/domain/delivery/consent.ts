// What keeps a change that has passed its review from being delivered with nobody looking.

import type { Doubt } from '../evidence/doubt.js';
import { defectsOf, describeFinding } from '../evidence/review.js';
import { answerTo, doubtsForOwner, type Judgement, whatFixersSaid } from '../evidence/verdict.js';
import type { Settings } from '../run/settings.js';
import { count, oneLine } from '../text/text.js';
import { wordsOf } from './checks.js';

const HOLD = /\b(do not merge|don ?t merge|donotmerge|dnm|no merge|not ready|hold|wip|work in progress|blocked)\b/;

/** How people have said that a change is not to be merged. */
export function holdsOn({ isDraft, labels }: { isDraft: boolean; labels: string[] }): string[] {
  const held = labels.filter((label) => HOLD.test(wordsOf(label)));
  return [...(isDraft ? ['it is a draft'] : []), ...held.map((label) => `it is labelled "${oneLine(label, 60)}"`)];
}

/** A known failure is the owner's to weigh, so the reviewer's reason comes with it. */
function describeDoubt(doubt: Doubt, review: Judgement['review']): string {
  const reason = doubt.kind === 'known-failure' && answerTo(doubt, review)?.reason.replace(/\.$/, '');
  return `${doubt.summary.replace(/\.$/, '')}${reason ? ` (the reviewer: ${reason})` : ''}`;
}

export function reservationAbout(head: Judgement, { knownFailures = 'ask' }: Settings): string | null {
  const doubts = doubtsForOwner(head, knownFailures);
  const defects = head.review ? defectsOf(head.review) : [];
  const list = oneLine(
    [
      ...defects.map((defect) => describeFinding(defect).replace(/\.$/, '')),
      ...doubts.map((doubt) => describeDoubt(doubt, head.review)),
    ].join('. '),
    1000,
  );
  const left = [
    ...(defects.length > 0 ? [count(defects.length, 'defect')] : []),
    ...(doubts.length > 0 ? [count(doubts.length, 'doubt')] : []),
  ];
  return list ? `the review has passed, and leaves ${left.join(' and ')} to you. ${list}${whatFixersSaid(head)}` : null;
}

/** Why only an agent's word speaks for the change, if that is so. `gates: {}` is the owner's consent to no tests. */
export function restsOnOpinion({ gate, review }: Judgement, { gates }: Settings, hasGreenCi: boolean): string | null {
  if (hasGreenCi || review?.isApproved) return null;
  const wantsNoTests = gates !== null && Object.keys(gates).length === 0;
  if (!gate?.hasRunTests && !wantsNoTests) return 'no test ran, here or in CI, so only a review speaks for the change';
  return review?.isByAuthor && !gate?.proof.total
    ? 'its author was its only reviewer, no test went from failing to passing, and no CI check ran'
    : null;
}
