import type { Moment } from '../../client.js';
import { describeFinding } from '../../domain/evidence/review.js';
import { describeEntry, type Entry, isRedundant } from '../../domain/journal/entry.js';
import { oneLine } from '../../domain/text/text.js';

const MOST_DETAILS = 5;

function detailsOf(entry: Entry): string[] {
  if (entry.type === 'gate')
    return [
      ...entry.report.runs.flatMap(({ failures = [] }) => failures),
      ...entry.report.doubts.map(({ summary }) => summary),
    ];
  return entry.type === 'review' ? entry.review.findings.map(describeFinding) : [];
}

function clockTime(at: Date): string {
  return at.toTimeString().slice(0, 8);
}

export function progressLines({ at, entry }: Moment): string[] {
  if (isRedundant(entry)) return [];
  const details = detailsOf(entry).slice(0, MOST_DETAILS);
  return [
    `${clockTime(at)}  ${describeEntry(entry)}`,
    ...details.map((detail) => `            ${oneLine(detail, 200)}`),
  ];
}
