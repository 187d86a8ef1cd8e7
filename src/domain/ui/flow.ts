// What a user does in a browser, step by step.

/** A step with a target. `in` is the name or text of the row, list item, dialog or form that holds it. */
export type AimedStep = { in?: string } & (
  | { click: string }
  | { type: string; into: string }
  | { select: string; from: string }
  | { check: string }
  | { uncheck: string }
  | { hover: string }
  | { upload: string; into: string }
  | { expect: string }
  | { expectNot: string }
);

export type FlowStep = AimedStep | { go: string } | { press: string } | { viewport: string } | { signedOut: true };

/** Steps by name, as the config has them. */
export type Flows = Record<string, FlowStep[]>;

export interface Flow {
  name: string;
  steps: FlowStep[];
  /** Why what was written cannot be read. There are then no steps. */
  problem?: string;
  /** It was a reviewer's probe, and failed. */
  isReviewers?: true;
}

/** `dropped`: an agent's flow as it was before a later answer changed or removed it. */
export type FlowSource = 'config' | 'issue' | 'agent' | 'dropped' | 'probe';

export interface SourcedFlow extends Flow {
  source: FlowSource;
}

export const MOST_STEPS = 50;
export const LONGEST_NAME = 100;
export const LONGEST_TEXT = 2000;

/** Whether `go` stays in the app. A browser skips tabs and line breaks in an address, and takes `\\` for `/`. */
export function isAppPath(path: string): boolean {
  return !/^ *(?:[a-z][a-z\d+.-]*:|[/\\]{2})|\p{Cc}/iu.test(path);
}

/** Whether `upload` may name it. Dot files hold secrets, and `..` leads out. */
export function isUploadPath(path: string): boolean {
  return path
    .replace(/^\.\//, '')
    .split('/')
    .every((part) => /^[^.\0][^\0]*$/.test(part));
}

/** On one line, as it is written in YAML. */
export function describeStep(step: FlowStep): string {
  return Object.entries(step)
    .map(([key, value]) => `${key}: ${value}`)
    .join(', ');
}
