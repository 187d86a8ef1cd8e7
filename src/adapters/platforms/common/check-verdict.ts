import type { OpenChange } from '../../../domain/delivery/change.js';
import { clip } from '../../../domain/text/text.js';

export type Verdict = Pick<OpenChange, 'checks' | 'failures'>;

export interface Check {
  name: string;
  /** In the forge's own word. */
  result: string;
  details: (string | null | undefined)[];
}

const PASSED = /^(success|succ|pass(ed)?|ok)$/i;
const FAILED = /^(fail(ed|ure)?|error|timed_out|timeout|cancel(l?ed)?|aborted|stale|startup_failure)$/i;
const IGNORED = /^(neutral|skip(ped)?)$/i;
const LONGEST_FAILURE = 8000;

export function hasFailed(result: string): boolean {
  return FAILED.test(result);
}

/** A result that is not known here is pending, so that it never passes for green. */
export function verdictOf(all: Check[]): Verdict {
  const counted = all.filter(({ result }) => !IGNORED.test(result));
  const failures = counted
    .filter(({ result }) => hasFailed(result))
    .map(({ name, result, details }) => [`${name}: ${result}`, ...details].filter(Boolean).join('\n'))
    .map((failure) => clip(failure, LONGEST_FAILURE));
  if (failures.length > 0) return { checks: 'red', failures };
  if (counted.length === 0) return { checks: all.length > 0 ? 'skipped' : 'none', failures };
  return { checks: counted.every(({ result }) => PASSED.test(result)) ? 'green' : 'pending', failures };
}

/** One that is known to come, and has not reported yet. */
export function awaited(name: string): Check {
  return { name, result: 'pending', details: [] };
}

/** Of a check run, which GitHub and Codeup describe alike. */
export function resultOfRun({ status, conclusion }: { status: string; conclusion?: string | null }): string {
  return (status === 'completed' && conclusion) || 'pending';
}
