// Our comment on a service that may rewrite it, or drop hidden marks. A line of plain text marks each part as ours.
import { describeOutcome } from '../../../domain/delivery/change-text.js';
import type { RunSummary } from '../../../domain/run/result.js';
import { clip } from '../../../domain/text/text.js';
import { digest } from '../../../system/digest.js';

const MARK = /\bautoresearch-(?:outcome|standing)-[\da-f]{12}\b/;
const LONGEST_OUTCOME = 8000;

export interface MarkedText {
  markdown: string;
  mark: string;
}

/** A run's report. Its mark differs from that of any other text. */
export function markedOutcome(summary: RunSummary): MarkedText {
  const text = describeOutcome(summary, LONGEST_OUTCOME);
  const mark = `autoresearch-outcome-${digest(text, 12)}`;
  return { markdown: `${text}\n\n${mark}`, mark };
}

/** Where an issue stands, to go above the outcome in the same comment. The outcome begins after its mark. */
export function markedStatus(text: string): MarkedText {
  const mark = `autoresearch-standing-${digest(text, 12)}`;
  return { markdown: `${clip(text, LONGEST_OUTCOME).replace(new RegExp(MARK, 'g'), '')}\n\n${mark}`, mark };
}

/** What follows any status, in a comment that is HTML. */
export function outcomeIn(html: string): string {
  return html.split(/autoresearch-standing-[\da-f]{12}(?:<\/\w+>)*/).at(-1) ?? '';
}

export function firstMarkIn(comment: string): string | undefined {
  return MARK.exec(comment)?.[0];
}

export function hasVisibleMark(comment: string): boolean {
  return MARK.test(comment);
}
