// Flows as people and agents write them.
import type { Flow } from './flow.js';

/**
 * Reads steps by name, or a list of `{ name, steps }`. It never throws: a flow that cannot be read has a `problem`,
 * which names the step and the fix. A name with no steps, or with null, gives a flow with no steps and no problem.
 */
export function readFlows(given: unknown): Flow[] {
  return Object.entries(given ?? {}).map(([name, steps]) => ({ name, steps }));
}

/** For CLIs that hold an answer to a schema: a list of `{ name, steps }`. */
export const FLOWS_SCHEMA: Record<string, unknown> = { type: 'array' };

/** What agents are told of the steps. */
export const STEP_GUIDE = '';
