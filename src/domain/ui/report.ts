// What the UI gate says of a change.
import type { FlowSource, FlowStep } from './flow.js';

export interface Screenshot {
  /** What it shows: `page /cart`, or `flow buy a book` for the end of that flow. */
  name: string;
  /** Runs of 0.1.0 have none. */
  viewport?: string;
  /** A PNG file in the run's attachments folder. */
  path: string;
  /** The same on the base, where that could be opened. */
  before?: string;
  isUnchanged?: true;
  /** The flow's end in another viewport, resized. */
  isResized?: true;
}

export interface PlayedFlow {
  name: string;
  source: FlowSource;
  /** `proof` fails on the base and passes on the change. A `known failure` fails alike on both. */
  result: 'proof' | 'passed' | 'failed' | 'known failure';
  /** The step and the cause, where it fails. */
  why: string | null;
  /** A step cannot be taken, and the page itself shows no fault. The flow may be what is wrong. */
  isUnplayable?: true;
  /** Left out for a flow from the config. */
  steps?: FlowStep[];
}

/** Unless it is `not checked`, the gate's runs also hold one named `ui`. */
export interface UiReport {
  state: 'passed' | 'failed' | 'known failures' | 'not checked';
  why: string | null;
  screenshots: Screenshot[];
  /** Runs of 0.1.0 have none. */
  flows?: PlayedFlow[];
  /** The change alters a picture, or a file that describes a page. */
  isVisible?: boolean;
}
