// A gain is kept only once it is audited, and reported only once it is measured anew. The search must leave enough for both.
import type { Amounts } from '../run/budget.js';
import type { Budget } from '../run/settings.js';
import { expectedByAlike, type Peak } from '../run/share.js';

/** The most of a budget that is held back, however dear the audits and the measurements are. */
const LARGEST_PART = 0.25;
/** For ending the call in hand and logging it. A machine may also slow down, so measurements count double in time. */
const STOPPING_MS = 10_000;

export interface StillToPay {
  measurements: number;
  /** What one measurement takes. */
  each: Amounts;
  audits: number;
}

export function heldBackFor({ measurements, each, audits }: StillToPay, peaks: Peak[], budget: Budget): Amounts {
  const within = (limit: number | null, amount: number) => Math.min(LARGEST_PART * (limit ?? 0), amount);
  const money = (measure: 'costUsd' | 'tokens') =>
    measurements * each[measure] + audits * expectedByAlike(measure, false, peaks);
  return {
    costUsd: within(budget.usd, money('costUsd')),
    tokens: Math.floor(within(budget.tokens, money('tokens'))),
    timeMs: within(budget.timeMs, 2 * measurements * each.timeMs + STOPPING_MS),
  };
}
