import type { RunContext } from '../run/context.js';

/** What an agent that writes code types to have its work checked. */
export function checkCommandFor(_context: RunContext): string {
  return 'autoresearch check';
}
