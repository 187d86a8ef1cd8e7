import type { IssueDraft } from '../../../domain/issue/draft.js';
import type { Issue } from '../../../domain/issue/issue.js';
import type { RunSummary } from '../../../domain/run/result.js';
import type { Problem } from '../../../domain/text/problems.js';

export interface ListedIssue {
  /** Without what its comments add, which only `read` gives. Unless it is trusted, its body may be left out too. */
  issue: Issue;
  /** Someone with write access put the label on the text that it has now. Where no label is asked for: wrote it. */
  trusted: boolean;
  /** Its label is a stranger's or a bot's, but someone with write access wrote it. That is enough for a batch. */
  isByWriter?: true;
  /** Changes whenever anything happens on the issue, our own comments included. Only compare it. */
  stamp: string;
  /** Why it is left to others unless it is named. */
  busy?: string;
}

export interface Survey {
  /** Lowest number first. */
  issues: ListedIssue[];
  /** Those that may be among the issues asked for, but cannot be read or share their number. */
  unreadable: { id: string; problem: Problem }[];
}

/** What someone with write access has said. `id` stays the same, also after an edit. */
export interface Reply {
  id: string;
  text: string;
}

/** What people with write access have said of an issue, by a comment or with the label. */
export interface Word {
  /** Oldest first, and none of our own comments. */
  replies: Reply[];
  /**
   * Names the latest labelling by someone with write access, and is null if there is none. A local file has no
   * history, so there it changes with each edit to the task.
   */
  labelling: string | null;
}

/**
 * Where issues live. Every verb is safe to repeat. It throws `UserError` for what a person must mend, and
 * `TryLater` for an outage or a rate limit.
 */
export interface Tracker {
  read(id: string): Promise<Issue>;
  /** `read`, but null unless someone with write access wrote the text that it gives, or put the label on it. */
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
  /** Every open issue, or every one with this label in any case. An issue that has not changed costs no request. */
  survey(label: string | null): Promise<Survey>;
  /** Throws if there is no such label. Where labels are free text, only if it looks like a slip for one in use. */
  requireLabel(label: string): Promise<void>;
  /** For deciding whether an issue whose run has ended is to be taken up again. */
  wordOn(id: string, label: string): Promise<Word>;
  /**
   * Shows where the issue stands, above the last report in our one comment, until the next report. `markdown` is
   * posted as it is. Absent where there is no comment that can be edited.
   */
  show?(id: string, markdown: string): Promise<void>;
  /** Gives the id of the issue with the draft's key, open or closed, creating it if there is none. */
  create?(draft: IssueDraft): Promise<string>;
  /** The ids of the issues that `create` has made, by key. A tracker has both or neither. */
  created?(): Promise<Map<string, string>>;
}

/** Whether an issue with these labels is one that `survey(label)` asks for. */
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

/** For a service that tells only who changed an issue last, in whatever way, and not who labelled it. */
export function byLastModifier(
  label: string | null,
  { author, modifier }: Record<'author' | 'modifier', boolean>,
): Pick<ListedIssue, 'trusted' | 'isByWriter'> {
  const trusted = label === null ? author : modifier;
  return { trusted, ...(!trusted && author && { isByWriter: true }) };
}

/** Whether a batch takes it. */
export const isOffered = ({ trusted, isByWriter }: Pick<ListedIssue, 'trusted' | 'isByWriter'>) =>
  trusted || isByWriter === true;
