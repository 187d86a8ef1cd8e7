import type { RunRequest, Source } from './request.js';
import type { Status } from './result.js';

const CLOSING_STEPS = [
  'leave the merge queue',
  'settle the branch',
  'tell the issue',
  'record the standing',
  'tell the webhook',
  'record the result',
  'remove the checkouts',
  'delete its environment',
] as const;

export type ClosingStep = (typeof CLOSING_STEPS)[number];

type Closed = RunRequest & { source?: Source };

/** The steps that end a run, in order. Whoever takes them goes on to the next when one fails. */
export function closingStepsOf({ kind, status }: { kind: string; status: Status }, request: Closed): ClosingStep[] {
  const isCutShort = status === 'aborted' || status === 'failed';
  const applies: Partial<Record<ClosingStep, boolean>> = {
    'leave the merge queue': kind === 'issue' && isCutShort && request.source?.hasForge === true,
    'tell the issue': kind === 'issue',
    'record the standing': kind === 'issue',
    'tell the webhook': request.notifies === true,
  };
  return CLOSING_STEPS.filter((step) => applies[step] ?? true);
}

export function needsForge(step: ClosingStep, { source }: Closed): boolean {
  return source?.hasForge === true && (step === 'leave the merge queue' || step === 'tell the issue');
}
