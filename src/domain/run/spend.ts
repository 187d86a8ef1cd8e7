import { count, duration } from '../text/text.js';
import type { Usage } from './agent-reply.js';
import type { Budget } from './settings.js';

/** What all agents and attempts have used. */
export interface Spend extends Usage {
  agentCalls: number;
  /** Some call reported no cost, so the dollar figure is too low. */
  costIsPartial: boolean;
}

export const NO_SPEND: Spend = { agentCalls: 0, tokens: null, costUsd: null, costIsPartial: false };

function sum(a: number | null, b: number | null): number | null {
  return a === null && b === null ? null : Math.round(((a ?? 0) + (b ?? 0)) * 1e6) / 1e6;
}

export function addSpend(a: Spend, b: Partial<Spend>): Spend {
  return {
    agentCalls: a.agentCalls + (b.agentCalls ?? 0),
    tokens: sum(a.tokens, b.tokens ?? null),
    costUsd: sum(a.costUsd, b.costUsd ?? null),
    costIsPartial: a.costIsPartial || b.costIsPartial === true,
  };
}

export function totalsOf({ costUsd, tokens, agentCalls }: Spend): Omit<Spend, 'costIsPartial'> {
  return { costUsd, tokens, agentCalls };
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}

export function isUnlimited(budget: Budget): boolean {
  return Object.values(budget).every((limit) => limit === null);
}

/** Why no further call may be made, or null while the budget lasts. */
export function exhausted(budget: Budget, spend: Usage, elapsedMs: number): string | null {
  if (budget.usd !== null && (spend.costUsd ?? 0) >= budget.usd) {
    return `the budget of ${dollars(budget.usd)} is used up (${dollars(spend.costUsd ?? 0)} spent)`;
  }
  if (budget.tokens !== null && (spend.tokens ?? 0) >= budget.tokens) {
    return `the budget of ${budget.tokens} tokens is used up (${spend.tokens ?? 0} spent)`;
  }
  if (budget.timeMs !== null && elapsedMs >= budget.timeMs) {
    return `the time budget of ${duration(budget.timeMs)} is used up`;
  }
  return null;
}

/** For a table. */
export function costCell(costUsd: number | null): string {
  return costUsd === null ? '-' : dollars(costUsd);
}

/** Null when no call reported one. */
export function describeCost({ costUsd, costIsPartial }: Spend): string | null {
  return costUsd === null ? null : `${dollars(costUsd)}${costIsPartial ? ' (partial)' : ''}`;
}

export function describeSpend(spend: Spend): string {
  const { agentCalls, tokens } = spend;
  const cost = describeCost(spend) ?? 'cost not reported';
  const used = tokens === null ? [] : [`${tokens.toLocaleString('en')} tokens`];
  return [count(agentCalls, 'agent call'), ...used, ...(agentCalls > 0 ? [cost] : [])].join(', ');
}
