import type { Seat } from '../domain/run/settings.js';
import { withoutTrackerTokens } from './secret-variables.js';

/** A seat's own variables, with each `${NAME}` filled in from the caller's. */
export function seatEnv(seat: Seat, callers: Record<string, string>) {
  const known = withoutTrackerTokens(callers);
  const unset: string[] = [];
  const fill = (text: string) =>
    text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      if (known[name] === undefined) unset.push(name);
      return known[name] ?? '';
    });
  const values = Object.fromEntries(Object.entries(seat.env ?? {}).map(([name, text]) => [name, fill(text)]));
  return { values, unset };
}
