// What a browser found in one tree, before that is compared with the base.

/** A page, or the end of a flow, in one viewport. */
export interface Rendering {
  /** A viewport's name, with ` dark` after it in dark mode. */
  viewport: string;
  /** A PNG file. Null where none could be taken. */
  picture: string | null;
  /** The flow could not be played to its end in this viewport, so the picture is of its end in another, resized. */
  isResized?: true;
  /** Null where the page does not scroll sideways. For a flow, it is the widest after any step. */
  overflow: { px: number; element: string } | null;
}

/** One page, the test page or one flow, in a tab of its own. */
export interface UiCheck {
  kind: 'page' | 'tests' | 'flow';
  /** The page's path, `test.html`, or the flow's name. */
  name: string;
  /**
   * Where it could not go on. `step` counts from 1, and is 0 where the page did not open. `why` names the step, the
   * cause and what the page showed.
   */
  stop: { step: number; why: string; lacksFile?: true; lacksTarget?: true } | null;
  /** Uncaught errors, the app's own files that did not load, and failed tests. None holds the app's port. */
  errors: string[];
  /** In the order of `ui.viewports`. */
  views: Rendering[];
  /** Buttons, fields and the like, as in `button "Clear"`: those that a page shows, or that a flow has used. */
  controls: string[];
  /** Those that a flow's end shows. */
  controlsAtEnd?: string[];
}

export interface Seen {
  kind: 'seen';
  checks: UiCheck[];
  /** Null unless the test page gave results. */
  failingTests: number | null;
  /** What pages logged as errors without throwing. */
  logged: string[];
  /** The hosts outside the app that pages asked for, and were kept from. */
  refused: string[];
}

export interface Unseen {
  /** `no-machine`: no edit could help, as with no browser, a port in use or a missing variable. */
  kind: 'no-machine' | 'no-app' | 'app-down' | 'no-login' | 'cut-short';
  /** One sentence with the cause, and one with the fix where there is one. */
  why: string;
  /** The end of what the app printed. */
  output: string;
}

export type Look = (Seen | Unseen) & {
  /** Null where no job ran. */
  job: { durationMs: number; logFile: string } | null;
};

export const titleOf = ({ kind, name }: Pick<UiCheck, 'kind' | 'name'>) =>
  kind === 'tests' ? name : `${kind} ${name}`;
export const hasPassed = ({ stop, errors }: UiCheck) => stop === null && errors.length === 0;
/** Whether it says anything of its tree, and not only of the machine. */
export const isOfTheTree = ({ kind }: Look) => kind !== 'no-machine' && kind !== 'cut-short';
