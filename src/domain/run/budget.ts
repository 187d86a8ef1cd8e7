import { count, duration } from '../text/text.js';
import type { Usage } from './agent-reply.js';
import type { Budget, Settings } from './settings.js';
import { dollars } from './spend.js';

const DEFAULT_USD = { issue: 50, batch: 200, experiment: 50, prd: 10 } as const;
const DEFAULT_DAILY_USD = 50;
const UNCOUNTED_CALLS = { ofDefault: 200, perRound: 3, ofGiven: 20 } as const;

type Limits = Pick<Budget, 'usd' | 'tokens' | 'timeMs'>;

/** So much of a budget. */
export interface Amounts {
  costUsd: number;
  tokens: number;
  timeMs: number;
}

export const NOTHING: Amounts = { costUsd: 0, tokens: 0, timeMs: 0 };

/** The limits that were given, or else the default for one issue. */
export function budgetOf(given: Limits, maxRounds: number): Budget {
  if (given.timeMs !== null) return given;
  if (given.usd !== null || given.tokens !== null) return { ...given, uncountedCalls: UNCOUNTED_CALLS.ofGiven };
  const uncountedCalls = Math.max(UNCOUNTED_CALLS.ofDefault, UNCOUNTED_CALLS.perRound * maxRounds);
  return { ...given, usd: DEFAULT_USD.issue, uncountedCalls, isDefault: true };
}

/** Fits a default budget to the kind of run. One whose calls `areCapped` some other way needs no limit on them. */
export function withDefaultFor(kind: keyof typeof DEFAULT_USD, settings: Settings, areCapped = false): Settings {
  const { budget } = settings;
  if (!budget.isDefault) return settings;
  const uncountedCalls = areCapped ? undefined : budget.uncountedCalls;
  return { ...settings, budget: { ...budget, usd: DEFAULT_USD[kind], uncountedCalls } };
}

/** A watch has no end, so a limit on time alone does not take the place of its default. */
export function withDailyBudget(settings: Settings): Settings {
  const { budget } = settings;
  if (!budget.isDefault && (budget.usd !== null || budget.tokens !== null)) return settings;
  return { ...settings, budget: { ...budget, usd: DEFAULT_DAILY_USD, isDefault: true } };
}

/** What one run may spend under a watch with this budget for each day. Its work may take several days. */
export function budgetUnderWatch(daily: Budget): Budget {
  return { ...daily, usd: daily.usd === null ? null : Math.max(daily.usd, DEFAULT_USD.issue) };
}

/** Whether a dollar or token limit sees this usage. */
export function isCounted({ usd, tokens }: Limits, usage: Usage): boolean {
  return (usd !== null && usage.costUsd !== null) || (tokens !== null && usage.tokens !== null);
}

/** Only its first answer shows that a custom agent reports tokens and no cost. */
export function withoutPrice(agent: string): string {
  return `a dollar budget cannot limit ${agent}, which reports no cost and has no price. Set one under prices, or --budget-tokens`;
}

export const describeAmount = { costUsd: dollars, tokens: (amount: number) => `${amount} tokens` };

export function nameOfLimit({ isDefault }: Budget, limit: string): string {
  return `the ${isDefault ? 'default ' : ''}budget of ${limit}`;
}

/** Why no further call may be made, or null while the budget lasts. */
export function exhausted(budget: Budget, spend: Usage, elapsedMs: number, uncountedCalls = 0): string | null {
  if (budget.usd !== null && (spend.costUsd ?? 0) >= budget.usd) {
    return `${nameOfLimit(budget, dollars(budget.usd))} is used up (${dollars(spend.costUsd ?? 0)} spent)`;
  }
  if (budget.tokens !== null && (spend.tokens ?? 0) >= budget.tokens) {
    return `the budget of ${budget.tokens} tokens is used up (${spend.tokens ?? 0} spent)`;
  }
  if (budget.timeMs !== null && elapsedMs >= budget.timeMs) {
    return `the time budget of ${duration(budget.timeMs)} is used up`;
  }
  if (uncountedCalls >= (budget.uncountedCalls ?? Number.POSITIVE_INFINITY)) {
    return `the budget cannot count what ${count(uncountedCalls, 'call')} used. Set --budget-time, or a price under prices`;
  }
  return null;
}

export function describeBudget({ usd, tokens, timeMs, uncountedCalls, isDefault }: Budget): string {
  const limits = [
    usd !== null && `${dollars(usd)}${isDefault ? ' (the default; --budget-usd sets another)' : ''}`,
    tokens !== null && describeAmount.tokens(tokens),
    timeMs !== null && duration(timeMs),
    uncountedCalls !== undefined && `at most ${uncountedCalls} calls of unknown cost`,
  ];
  return limits.filter(Boolean).join(', ') || 'none';
}
