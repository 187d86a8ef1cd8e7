import type { OpenChange } from '../domain/change.js';
import { clip } from '../domain/text.js';

export interface Check {
  name: string;
  /** In the forge's own word. */
  result: string;
  details: (string | null | undefined)[];
}

const PASSED = /^(success|succ|pass(ed)?|ok)$/i;
const FAILED = /^(fail(ed|ure)?|error|timed_out|timeout|cancel(l?ed)?|aborted)$/i;
const IGNORED = /^(neutral|skip(ped)?)$/i;
const LONGEST_FAILURE = 5000;

/** A result that is not known here is pending, so that it never passes for green. */
export function verdictOf(all: Check[]): Pick<OpenChange, 'checks' | 'failures'> {
  const counted = all.filter(({ result }) => !IGNORED.test(result));
  const failures = counted
    .filter(({ result }) => FAILED.test(result))
    .map(({ name, result, details }) => [`${name}: ${result}`, ...details].filter(Boolean).join('\n'))
    .map((failure) => clip(failure, LONGEST_FAILURE));
  if (failures.length > 0) return { checks: 'red', failures };
  if (counted.length === 0) return { checks: 'none', failures };
  return { checks: counted.every(({ result }) => PASSED.test(result)) ? 'green' : 'pending', failures };
}
