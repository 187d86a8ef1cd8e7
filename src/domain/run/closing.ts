import type { RunRequest } from './request.js';

const CLOSING_STEPS = [
  'settle the branch',
  'tell the issue',
  'record the standing',
  'tell the webhook',
  'record the result',
  'remove the checkouts',
  'delete its environment',
] as const;

export type ClosingStep = (typeof CLOSING_STEPS)[number];

/** The steps that end a run, in order. Whoever takes them goes on to the next when one fails. */
export function closingStepsOf(kind: string, { notifies }: RunRequest): ClosingStep[] {
  const applies: Partial<Record<ClosingStep, boolean>> = {
    'tell the issue': kind === 'issue',
    'record the standing': kind === 'issue',
    'tell the webhook': notifies === true,
  };
  return CLOSING_STEPS.filter((step) => applies[step] ?? true);
}
