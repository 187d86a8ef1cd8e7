// When a step that has failed is taken again.

export const LONGEST_OUTAGE_MS = 24 * 60 * 60_000;
const LONGEST_PAUSE_MS = 5 * 60_000;
const MOST_ERRORS = 4;
const FIRST_BACKOFF_MS = 125;

/** The failure type of an error that no step has foreseen. */
export const UNEXPECTED = 'Unexpected';

/** The failure type of an outage, with the wait that the service has asked for. */
export const outageType = (askedMs: number | null) => `TryLater ${Math.ceil(askedMs ?? 0)} ms`;

/** That wait, or null for any other type. */
export function askedMsIn(type: string | null | undefined): number | null {
  const asked = /^TryLater (-?\d+) ms$/.exec(type ?? '')?.[1];
  return asked === undefined ? null : Number(asked);
}

/** The pause after a step's `errors`th unexpected error, or null if that was its last. */
export function pauseAfterErrorMs(errors: number): number | null {
  return errors < MOST_ERRORS ? FIRST_BACKOFF_MS * 2 ** errors : null;
}

/**
 * The pause before a far-away service is tried again, or null if the outage is too long. It is a fifth of the outage
 * so far, so a day takes about 330 tries. `askedMs` is what the service has asked for, as with a rate limit.
 */
export function pauseInOutageMs(lastedMs: number, askedMs: number, shortestMs: number): number | null {
  if (lastedMs + askedMs >= LONGEST_OUTAGE_MS) return null;
  return Math.ceil(Math.max(askedMs, Math.min(LONGEST_PAUSE_MS, Math.max(shortestMs, lastedMs / 5))));
}
