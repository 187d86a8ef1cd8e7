import { addSpend, NO_SPEND, type Spend } from '../run/spend.js';

export interface PaidCall {
  /** ISO 8601. */
  endedAt: string;
  spend: Spend;
}

export const sumOfSpends = (spends: Spend[]): Spend => spends.reduce<Spend>(addSpend, NO_SPEND);

/**
 * What a run has spent since a time. `whole` is its own count, where that is known. It also has the calls that are
 * not listed: one that was cut short or is still going, and those of another machine or an older release.
 */
export function spendSince(since: Date, run: { startedAt: Date; whole: Spend | null; calls: PaidCall[] }): Spend {
  const { startedAt, whole, calls } = run;
  const hasUnlisted = whole !== null && whole.agentCalls > calls.length;
  if (hasUnlisted && startedAt >= since) return sumOfSpends([whole]);
  const listed = sumOfSpends(calls.filter(({ endedAt }) => new Date(endedAt) >= since).map(({ spend }) => spend));
  return addSpend(listed, { costIsPartial: hasUnlisted });
}
