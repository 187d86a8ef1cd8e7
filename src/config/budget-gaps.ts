import { priceOfAgent } from '../adapters/agents/prices.js';
import { adapterOf, findCommand, modelOf } from '../adapters/agents/registry.js';
import type { AgentSettings, Settings } from '../domain/run/settings.js';
import { type Problem, UserError } from '../domain/text/problems.js';
import { agentEnv } from './agent-env.js';

function gapsOf(agent: AgentSettings, callers: Record<string, string>): Problem[] {
  const env = { ...callers, ...agentEnv(agent, callers).values };
  const { estimates } = adapterOf(agent.kind);
  if (!estimates) return [];
  const cause = `A dollar budget cannot limit ${agent.name}`;
  if (estimates.isSilent?.(findCommand(agent, env) ?? [])) {
    const fix = 'Use a command that reports its tokens, or give --budget-time in place of dollars.';
    return [{ cause: `${cause}, whose command reports no usage and so has no price.`, fix }];
  }
  if (priceOfAgent(agent, env)) return [];
  const model = modelOf(agent, env) ?? agent.name;
  const example = `prices: { ${JSON.stringify(model)}: { input: 1.25, output: 10 } }`;
  const fix = `Add --budget-tokens, or its dollars for a million tokens to .autoresearch/config.yaml: ${example}`;
  return [{ cause: `${cause}: it reports no cost, and the price of ${model} is not known.`, fix }];
}

function gapsIn({ agents, budget }: Settings, env: Record<string, string>): Problem[] {
  const isDollarsAlone = budget.usd !== null && budget.tokens === null && !budget.isDefault;
  return isDollarsAlone ? agents.flatMap((agent) => gapsOf(agent, env)) : [];
}

/** Why a run with these settings would be refused, if it would. */
export function budgetGap(settings: Settings, env: Record<string, string>): string | null {
  const problems = gapsIn(settings, env);
  return problems.length > 0 ? new UserError(...problems).message : null;
}

/** Refuses a dollar budget of the user's that is known to miss what an agent spends. */
export function requirePrices(settings: Settings, env: Record<string, string>): Settings {
  const problems = gapsIn(settings, env);
  if (problems.length > 0) throw new UserError(...problems);
  return settings;
}
