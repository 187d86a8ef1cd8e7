import { isOpen, type Status } from './result.js';

export type StartMode = 'plain' | 'continue' | 'again';
export type StartDecision = 'start' | 'go-on' | 'attach' | 'report' | 'refuse-open' | 'refuse-ended';

/** What `optimize` does, given how the last run with the same tag stands. An issue has `decideIssueStart`. */
export function decideExperimentStart(last: Status | null, mode: StartMode): StartDecision {
  if (last !== null && isOpen(last)) return mode === 'again' ? 'refuse-open' : 'attach';
  if (mode === 'again') return 'start';
  if (mode === 'continue') return 'go-on';
  if (last === 'completed') return 'report';
  return last === null ? 'start' : 'refuse-ended';
}
