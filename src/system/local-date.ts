import type { Environment } from './environment.js';

/** Today's date in the time zone that `TZ` names, or else in this process's. */
export function localDate({ TZ }: Environment, now = new Date()): string {
  try {
    return now.toLocaleDateString('en-CA', { timeZone: TZ || undefined });
  } catch {
    // TZ may also be a rule or a path, which only the C library reads.
    return now.toLocaleDateString('en-CA');
  }
}
