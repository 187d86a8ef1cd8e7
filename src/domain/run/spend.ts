import { count } from '../text/text.js';
import type { Usage } from './agent-reply.js';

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
    ...((a.costIsEstimate || b.costIsEstimate) && { costIsEstimate: true }),
  };
}

export function spentBetween(before: Usage, now: Usage): { tokens: number; costUsd: number } {
  return { tokens: (now.tokens ?? 0) - (before.tokens ?? 0), costUsd: (now.costUsd ?? 0) - (before.costUsd ?? 0) };
}

export function totalsOf({ agentCalls, tokens, costUsd, costIsEstimate }: Spend): Omit<Spend, 'costIsPartial'> {
  return { agentCalls, tokens, costUsd, ...(costIsEstimate && { costIsEstimate }) };
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}

/** For a table. */
export function costCell({ costUsd, costIsEstimate }: Usage): string {
  return costUsd === null ? '-' : `${costIsEstimate ? '~' : ''}${dollars(costUsd)}`;
}

/** Null when no call reported one. */
export function describeCost(spend: Spend): string | null {
  const marks = [spend.costIsEstimate && 'estimated', spend.costIsPartial && 'partial'].filter(Boolean);
  return spend.costUsd === null ? null : `${costCell(spend)}${marks.length > 0 ? ` (${marks.join(', ')})` : ''}`;
}

export function describeSpend(spend: Spend): string {
  const { agentCalls, tokens } = spend;
  const cost = describeCost(spend) ?? 'cost not reported';
  const used = tokens === null ? [] : [`${tokens.toLocaleString('en')} tokens`];
  return [count(agentCalls, 'agent call'), ...used, ...(agentCalls > 0 ? [cost] : [])].join(', ');
}
