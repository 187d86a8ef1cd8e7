import { isOpen, type Status } from './result.js';

export type StartMode = 'plain' | 'continue' | 'again';
export type StartDecision = 'start' | 'go-on' | 'attach' | 'report' | 'refuse-open' | 'refuse-ended';

/** What a start does, given how the last run of the same thing stands. */
export function decideStart(last: Status | null, mode: StartMode): StartDecision {
  if (last !== null && isOpen(last)) return mode === 'again' ? 'refuse-open' : 'attach';
  if (mode === 'again') return 'start';
  if (last === 'completed') return 'report';
  if (mode === 'continue') return 'go-on';
  return last === null ? 'start' : 'refuse-ended';
}
