import type { Flow } from '../ui/flow.js';

export interface Criterion {
  /** From 1, in the order written. */
  id: number;
  text: string;
}

export interface Issue {
  /** Canonical: a number has no leading zeros. */
  id: string;
  title: string;
  /** Markdown, without title, front matter or result block. */
  body: string;
  criteria: Criterion[];
  /** What a browser must be able to do once the issue is done. Absent where it has none. */
  flows?: Flow[];
  /** Canonical ids of the issues that must be done first. */
  dependencies: string[];
  labels: string[];
  /** Lower goes first; null when the issue names none. */
  priority: number | null;
  state: 'open' | 'closed';
  /** Closed without being done, where the tracker can tell. */
  abandoned?: boolean;
  /** Open again after it was closed, where the tracker can tell. */
  reopened?: boolean;
  /** Prerequisites that are named with their repository, as `owner/repo#3` or `host/owner/repo#3`. */
  linked?: string[];
  url: string | null;
  /** The key of the run whose result block its file holds. */
  lastRun?: string;
  /** On a service: its own text, without comments, to fall back on after a stranger's edit. */
  description?: string;
}

/** With the criteria that the owner has added. */
export function withCriteria(issue: Issue, added: string[] = []): Issue {
  const more = added.map((text, index) => ({ id: issue.criteria.length + index + 1, text }));
  return { ...issue, criteria: [...issue.criteria, ...more] };
}

/** Whether two texts under one number are versions of one issue. After `git switch`, a file may hold another. */
export function isSameIssue(a: Issue, b: Issue): boolean {
  return a.title === b.title || a.criteria.some(({ text }) => b.criteria.some((other) => other.text === text));
}

/** `#010` and `10` are the same issue. */
export function canonicalId(written: string): string {
  return written.trim().replace(/^#?0*(\d+)$/, '$1');
}

/** `issue-008`: the issue's name in branches, run ids and file names. */
export function issueName(id: string): string {
  return `issue-${/^\d+$/.test(id) ? id.padStart(3, '0') : id.replace(/[^\w-]+/g, '-')}`;
}
