import { bullets, fenced } from '../text/text.js';
import { section } from './frame.js';

/** What agents are told of an issue that theirs is built on. */
export interface Prerequisite {
  id: string;
  title: string;
  /** What its agents said when they handed it over. */
  notes: string[];
}

export function prerequisiteSections(issues: Prerequisite[], conflicts: string[] = []): string[] {
  const described = issues
    .map(({ id, title, notes }) => `Issue ${id}: ${title}\n${bullets(notes)}`.trim())
    .join('\n\n');
  const parts = [
    described && `Their work is in this checkout. What their agents said of it:\n\n${fenced(described)}`,
    conflicts.length > 0 &&
      `Their work conflicted in ${conflicts.join(', ')}. Resolving that is part of this change, and must keep what each of them added.`,
  ];
  return section('Issues that this one builds on', parts.filter(Boolean).join('\n\n'));
}
