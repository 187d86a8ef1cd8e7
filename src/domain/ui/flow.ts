// What a user does in a browser, step by step.

export type FlowStep =
  { go: string } | { click: string } | { type: string; into: string } | { press: string } | { expect: string };

/** Steps by name, as the config has them. */
export type Flows = Record<string, FlowStep[]>;

export interface Flow {
  name: string;
  steps: FlowStep[];
  /** Why what was written cannot be read. There are then no steps. */
  problem?: string;
}

/** `dropped`: an agent's flow as it was before a later answer changed or removed it. */
export type FlowSource = 'config' | 'issue' | 'agent' | 'dropped' | 'probe';

export interface SourcedFlow extends Flow {
  source: FlowSource;
}

export const MOST_STEPS = 50;

/** On one line, as it is written in YAML. */
export function describeStep(step: FlowStep): string {
  return Object.entries(step)
    .map(([key, value]) => `${key}: ${value}`)
    .join(', ');
}
