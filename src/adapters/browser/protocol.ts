import type { FlowStep } from '../../domain/ui/flow.js';
import type { UiReport } from '../../domain/ui/report.js';

export type App = { start: string } | { static: string };

/** What the UI program is given, in a file. It runs in the checkout. */
export interface UiTask {
  app: App;
  pages: string[];
  flows: Record<string, FlowStep[]>;
  hasTestPage: boolean;
  browser: string;
  port: number | null;
  waitMs: number;
  /** The start of each screenshot's path. */
  screenshotPrefix: string;
  outcomeFile: string;
}

/** What it leaves when it has run to its end. Its output has the errors in full. */
export interface UiOutcome extends UiReport {
  /** Null unless the test page gave results. */
  failingTests: number | null;
  /** What pages logged as errors without throwing. */
  logged: string[];
}

export function notChecked(why: string): UiOutcome {
  return { state: 'not checked', why, screenshots: [], failingTests: null, logged: [] };
}
