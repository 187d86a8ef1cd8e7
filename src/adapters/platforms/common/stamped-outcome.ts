import { describeOutcome } from '../../../domain/delivery/change-text.js';
import type { RunSummary } from '../../../domain/run/result.js';
import { digest } from '../../../system/digest.js';

const STAMP = /\bautoresearch-outcome-[\da-f]{12}\b/;
const LONGEST_OUTCOME = 8000;

/** A run's comment, for a service that may rewrite it or drop hidden markers. The stamp says which comment it is. */
export function stampedOutcome(summary: RunSummary): { markdown: string; stamp: string } {
  const text = describeOutcome(summary, LONGEST_OUTCOME);
  const stamp = `autoresearch-outcome-${digest(text, 12)}`;
  return { markdown: `${text}\n\n${stamp}`, stamp };
}

export function isStamped(comment: string): boolean {
  return STAMP.test(comment);
}
