import type { Issue } from '../domain/issue.js';
import type { RunSummary } from '../domain/result.js';

/**
 * Where issues live. Every verb is safe to repeat. It throws `UserError` for what a person must mend, and
 * `TryLater` for an outage or a rate limit.
 */
export interface Tracker {
  read(id: string): Promise<Issue>;
  /** Cheaper than `read`. */
  isOpen(id: string): Promise<boolean>;
  /** Tells the issue how a run ended, in one place that a later run updates. */
  report(summary: RunSummary): Promise<void>;
  /** Marks the work as done. An issue that is closed already stays as it is. */
  close(id: string): Promise<void>;
}
