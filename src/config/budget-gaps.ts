import { agentOf } from '../adapters/agents/registry.js';
import type { Settings } from '../domain/run/settings.js';

/** Says so when a budget in dollars alone would leave an agent's spending unlimited. */
export function budgetGap({ agents, budget }: Settings): string | null {
  const unseen = agents.filter(({ kind }) => agentOf(kind).reportsNoCost).map(({ name }) => name);
  if (budget.usd === null || budget.tokens !== null || budget.timeMs !== null || unseen.length === 0) return null;
  return `The dollar budget does not limit ${unseen.join(' or ')}, whose cost is never reported. Set budget.tokens or budget.time too.`;
}
