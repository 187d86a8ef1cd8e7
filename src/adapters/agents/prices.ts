import { createRequire } from 'node:module';
import type { ModelPrice } from '@pydantic/genai-prices';
import type { TokenCounts } from '../../domain/run/agent-reply.js';
import type { AgentSettings, Price } from '../../domain/run/settings.js';
import type { Metered } from './adapter.js';
import { adapterOf, modelOf } from './registry.js';

/** A sum of many requests would cross the tier for one long context, so the base rate is taken. */
function baseRate(rate: ModelPrice[string]): number | undefined {
  return typeof rate === 'object' ? rate.base : rate;
}

function listPrice(model: string): Price | null {
  // Its data is large, and most runs need none of it.
  const { calcPrice }: typeof import('@pydantic/genai-prices') = createRequire(import.meta.url)(
    '@pydantic/genai-prices',
  );
  const rates = calcPrice({}, model.slice(model.lastIndexOf('/') + 1))?.model_price;
  const [input, output] = [baseRate(rates?.input_mtok), baseRate(rates?.output_mtok)];
  if (input === undefined || output === undefined) return null;
  return { input, output, cacheRead: baseRate(rates?.cache_read_mtok), cacheWrite: baseRate(rates?.cache_write_mtok) };
}

function priceOf({ name, prices = {} }: AgentSettings, model: string | null): Price | null {
  const own = new Map(Object.entries(prices));
  return own.get(name) ?? (model === null ? null : (own.get(model) ?? listPrice(model)));
}

/** The price of the model that the agent is set to, or else of the one that its CLI picks. */
export function priceOfAgent(agent: AgentSettings, env: Record<string, string>): Price | null {
  const { usualModel = null, aliases } = adapterOf(agent.kind).estimates ?? {};
  const model = modelOf(agent, env);
  return priceOf(agent, model === null || aliases?.test(model) ? usualModel : model);
}

function costOf({ input, output, cacheRead, cacheWrite }: TokenCounts, price: Price): number {
  const fresh = Math.max(0, input - cacheRead - cacheWrite);
  const cached = cacheRead * (price.cacheRead ?? price.input) + cacheWrite * (price.cacheWrite ?? price.input);
  return (fresh * price.input + cached + output * price.output) / 1e6;
}

/** Dollars at list prices. Null where a model has none. */
export function estimateCost(agent: AgentSettings, env: Record<string, string>, metered: Metered[]): number | null {
  let total: number | null = null;
  for (const { model, ...counts } of metered.filter(({ input, output }) => input + output > 0)) {
    const price = (model && priceOf(agent, model)) || priceOfAgent(agent, env);
    if (!price) return null;
    total = (total ?? 0) + costOf(counts, price);
  }
  return total;
}
