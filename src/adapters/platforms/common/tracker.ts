import type { IssueDraft } from '../../../domain/issue/draft.js';
import type { Issue } from '../../../domain/issue/issue.js';
import type { RunSummary } from '../../../domain/run/result.js';

export interface ListedIssue {
  /** Without what its comments add, which only `read` gives. Unless it is trusted, its body may be left out too. */
  issue: Issue;
  /** Someone with write access wrote it, or put the label that was asked for on the text that it has now. */
  trusted: boolean;
  /** Why it is left to others unless it is named. */
  busy?: string;
}

/**
 * Where issues live. Every verb is safe to repeat. It throws `UserError` for what a person must mend, and
 * `TryLater` for an outage or a rate limit.
 */
export interface Tracker {
  read(id: string): Promise<Issue>;
  /** `read`, but null unless `list(label)` would trust the text that it gives. */
  readOffered?(id: string, label: string | null): Promise<Issue | null>;
  /** An image in an issue, by its address there. Null unless it is kept on the service itself. */
  image?(address: string): Promise<Buffer | null>;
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

export const HAS_OPEN_PARTS = 'it has open sub-issues';

/** False for a deleted account. */
export type IsWriter = (login: string | null | undefined) => Promise<boolean>;

/** Asks once for each person. */
export function askingOnce(canWrite: (login: string) => Promise<boolean>): IsWriter {
  const known = new Map<string, Promise<boolean>>();
  return (login) => {
    if (!login) return Promise.resolve(false);
    const answer = known.get(login) ?? canWrite(login);
    known.set(login, answer);
    return answer;
  };
}

/** For a service that tells only who changed an issue last, in whatever way. */
export function byLastModifier(
  label: string | null,
  { author, modifier }: Record<'author' | 'modifier', boolean>,
): boolean {
  return author || (label !== null && modifier);
}
