import { describeOutcome } from '../../../domain/delivery/change-text.js';
import type { RunSummary } from '../../../domain/run/result.js';
import { clip } from '../../../domain/text/text.js';
import { digest } from '../../../system/digest.js';

const STAMP = /\bautoresearch-(?:outcome|standing)-[\da-f]{12}\b/;
const LONGEST_OUTCOME = 8000;

export interface Stamped {
  markdown: string;
  stamp: string;
}

/** A run's comment, for a service that may rewrite it or drop hidden markers. The stamp says which comment it is. */
export function stampedOutcome(summary: RunSummary): Stamped {
  const text = describeOutcome(summary, LONGEST_OUTCOME);
  const stamp = `autoresearch-outcome-${digest(text, 12)}`;
  return { markdown: `${text}\n\n${stamp}`, stamp };
}

/** Where an issue stands, to go above the outcome in the same comment. Its stamp marks where that begins. */
export function stampedStanding(text: string): Stamped {
  const stamp = `autoresearch-standing-${digest(text, 12)}`;
  return { markdown: `${clip(text, LONGEST_OUTCOME).replace(new RegExp(STAMP, 'g'), '')}\n\n${stamp}`, stamp };
}

/** What follows any standing, in a comment that is HTML. */
export function outcomeIn(html: string): string {
  return html.split(/autoresearch-standing-[\da-f]{12}(?:<\/\w+>)*/).at(-1) ?? '';
}

export function firstStampIn(comment: string): string | undefined {
  return STAMP.exec(comment)?.[0];
}

export function isStamped(comment: string): boolean {
  return STAMP.test(comment);
}
