import { priceOfSeat } from '../adapters/agents/prices.js';
import { agentOf, findCommand, modelOf } from '../adapters/agents/registry.js';
import type { Seat, Settings } from '../domain/run/settings.js';
import { type Problem, UserError } from '../domain/text/problems.js';
import { seatEnv } from './seat-env.js';

function gapsOf(seat: Seat, callers: Record<string, string>): Problem[] {
  const env = { ...callers, ...seatEnv(seat, callers).values };
  const { estimates } = agentOf(seat.kind);
  if (!estimates) return [];
  const cause = `A dollar budget cannot limit ${seat.name}`;
  if (estimates.isSilent?.(findCommand(seat, env) ?? [])) {
    const fix = 'Use a command that reports its tokens, or give --budget-time in place of dollars.';
    return [{ cause: `${cause}, whose command reports no usage and so has no price.`, fix }];
  }
  if (priceOfSeat(seat, env)) return [];
  const model = modelOf(seat, env) ?? seat.name;
  const example = `prices: { ${JSON.stringify(model)}: { input: 1.25, output: 10 } }`;
  const fix = `Add --budget-tokens, or its dollars for a million tokens to .autoresearch/config.yaml: ${example}`;
  return [{ cause: `${cause}: it reports no cost, and the price of ${model} is not known.`, fix }];
}

function gapsIn({ agents, budget }: Settings, env: Record<string, string>): Problem[] {
  const isDollarsAlone = budget.usd !== null && budget.tokens === null && !budget.isDefault;
  return isDollarsAlone ? agents.flatMap((seat) => gapsOf(seat, env)) : [];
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
