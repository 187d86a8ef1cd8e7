import { expect, test } from 'vitest';
import { estimateCost } from '../../../src/adapters/agents/prices.js';
import { adapterOf } from '../../../src/adapters/agents/registry.js';
import { folderWith } from '../platforms/local/project.js';

function costOf(agent, events, { env = {}, resume = null } = {}) {
  const reader = adapterOf(agent.kind).read({ command: ['cli'], resume });
  for (const event of events) reader.line(JSON.stringify(event));
  const cost = estimateCost({ name: agent.kind, model: null, ...agent }, env, reader.metered());
  return cost && Number(cost.toFixed(6));
}

const turn = { type: 'turn.completed', usage: { input_tokens: 1e6, cached_input_tokens: 9e5, output_tokens: 2e4 } };
const codex = { kind: 'codex', model: 'gpt-5.5' };

test('codex: cached input is cheap, and a sum is not priced as one long context', () => {
  expect(costOf(codex, [turn])).toBe(1.55);
});

test('codex: a resumed call costs only its own part of the thread', () => {
  const counts = { input: 5e5, output: 1e4, cacheRead: 4.5e5, cacheWrite: 0 };
  expect(costOf(codex, [turn], { resume: { counts } })).toBe(0.775);
});

test("codex: with no model named, that of the user's config is priced, or else its usual one", () => {
  const HOME = folderWith({ '.codex/config.toml': 'model = "gpt-5.5"\n' });
  expect(costOf({ kind: 'codex' }, [turn], { env: { HOME } })).toBe(1.55);
  expect(costOf({ kind: 'codex' }, [turn], { env: { HOME: folderWith({}) } })).toBe(2.9);
});

test.each([
  [{ 'gpt-5.5': { input: 1, output: 10 } }, 1.2],
  [{ codex: { input: 1, output: 10, cacheRead: 0 }, 'gpt-5.5': { input: 9, output: 9 } }, 0.3],
  [{ codex: { input: 0, output: 0 } }, 0],
])("the user's prices %j win over the list", (prices, cost) => {
  expect(costOf({ ...codex, prices }, [turn])).toBe(cost);
});

test('a model with no price has no estimate', () => {
  expect(costOf({ kind: 'codex', model: 'home-grown' }, [turn])).toBeNull();
});

test('gemini: each model that it used has its own price, and thoughts count as output', () => {
  const used = { total_tokens: 1_200_000, input_tokens: 1e6, output_tokens: 1e5, cached: 0 };
  const stats = { total_tokens: 2_400_000, models: { 'gemini-2.5-pro': used, 'gemini-2.5-flash': used } };
  expect(costOf({ kind: 'gemini', model: 'auto' }, [{ type: 'result', status: 'success', stats }])).toBe(3.25 + 0.8);
});

test('deepseek and a custom agent are priced by their model', () => {
  // Its list prices depend on the time of day.
  const prices = { 'deepseek-chat': { input: 1, output: 2 } };
  const meta = { model: 'deepseek-chat', input_tokens: 1e6, output_tokens: 1e6 };
  expect(costOf({ kind: 'deepseek', prices }, [{ type: 'metadata', meta }])).toBe(3);
  const usage = { inputTokens: 1e6, outputTokens: 1e5 };
  expect(costOf({ kind: 'custom', model: 'openai/gpt-5.5' }, [{ usage }])).toBe(8);
});

test('claude: a call that is stopped before its result is priced by its messages', () => {
  const usage = { input_tokens: 1e5, output_tokens: 1e4, cache_read_input_tokens: 1e6 };
  const block = { type: 'assistant', message: { id: 'one', model: 'claude-opus-4-8', content: [], usage } };
  expect(costOf({ kind: 'claude' }, [block, block])).toBe(1.25);
});
