import type { Issue } from '../domain/issue.js';
import type { RunSummary } from '../domain/result.js';

/** Where issues live. Every verb is safe to repeat, and throws `UserError` for what a person must mend. */
export interface Tracker {
  read(id: string): Promise<Issue>;
  /** Tells the issue how a run ended, in one place that a later run updates. */
  report(summary: RunSummary): Promise<void>;
}
