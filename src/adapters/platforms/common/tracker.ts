import type { IssueDraft } from '../../../domain/issue/draft.js';
import type { Issue } from '../../../domain/issue/issue.js';
import type { RunSummary } from '../../../domain/run/result.js';

export interface ListedIssue {
  /** Without what its comments add, which only `read` gives. Unless it is trusted, its body may be left out too. */
  issue: Issue;
  /** Written by someone with write access, or labelled by one: with the label asked for, if there is one. */
  trusted: boolean;
}

/**
 * Where issues live. Every verb is safe to repeat. It throws `UserError` for what a person must mend, and
 * `TryLater` for an outage or a rate limit.
 */
export interface Tracker {
  read(id: string): Promise<Issue>;
  /** `known` as it is now, less any edit by someone who may not change the task. Default: `read`. */
  reread?(known: Issue): Promise<{ issue: Issue; hasIgnoredEdit: boolean }>;
  /** For a prerequisite, which may also be a change, or be in another repository. Default: `read`. */
  stateOf?(id: string): Promise<Pick<Issue, 'state' | 'abandoned'>>;
  /** Cheaper than `read`. */
  isOpen(id: string): Promise<boolean>;
  /** Tells the issue how a run ended, in one place that a later run updates, where the service can edit. */
  report(summary: RunSummary): Promise<void>;
  /** Marks the work as done. An issue that is closed already stays as it is. */
  close(id: string): Promise<void>;
  /** Every open issue, or every one with this label in any case, lowest number first. */
  list(label: string | null): Promise<ListedIssue[]>;
  /** Gives the id of the issue with the draft's key, open or closed, creating it if there is none. */
  create?(draft: IssueDraft): Promise<string>;
  /** The ids of the issues that `create` has made, by key. A tracker has both or neither. */
  created?(): Promise<Map<string, string>>;
}

/** Whether an issue with these labels is one that `list(label)` asks for. */
export function hasLabel(labels: string[], label: string | null): boolean {
  return label === null || labels.some((name) => name.toLowerCase() === label.toLowerCase());
}
