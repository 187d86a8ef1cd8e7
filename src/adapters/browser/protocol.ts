import type { Flow, FlowStep } from '../../domain/ui/flow.js';
import type { Seen, Unseen } from '../../domain/ui/look.js';
import type { UiSettings } from '../../domain/ui/settings.js';

export type App = { start: string } | { static: string };

/** The values that the login types, as JSON by name. They are in no file, and neither app nor browser inherits them. */
export const LOGIN_VALUES = 'AUTORESEARCH_LOGIN_VALUES';

/** All that one look is to open and play, and how. */
export interface Tour extends Pick<UiSettings, 'port' | 'waitMs' | 'viewports' | 'dark' | 'reach'> {
  app: App;
  /** Where a flow starts. */
  front: string;
  pages: string[];
  hasTestPage: boolean;
  flows: Flow[];
  /** Steps, or the absolute path of a storage state. */
  login: FlowStep[] | string | null;
  /** Where uploads come from: the checkout, the app's folder in it, and its `copy` files, which are not taken. */
  files: { checkout: string; folder: string; copies: string[] };
  /** The start of each picture's path. */
  picturePrefix: string;
}

/** What the UI program is given, in a file. It runs in the app's folder. */
export interface UiTask {
  browser: string;
  /** Null to try only whether the browser starts. */
  tour: Tour | null;
  outcomeFile: string;
}

/** What it leaves when it has run to its end, and exits with 0. */
export type UiOutcome = Seen | Omit<Unseen, 'output'>;
