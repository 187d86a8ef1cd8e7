import type { AgentSettings } from '../domain/run/settings.js';
import { withoutTrackerTokens } from './secret-variables.js';

/** An agent's own variables, with each `${NAME}` filled in from the caller's. */
export function agentEnv(agent: AgentSettings, callers: Record<string, string>) {
  const known = withoutTrackerTokens(callers);
  const unset: string[] = [];
  const fill = (text: string) =>
    text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      if (known[name] === undefined) unset.push(name);
      return known[name] ?? '';
    });
  const values = Object.fromEntries(Object.entries(agent.env ?? {}).map(([name, text]) => [name, fill(text)]));
  return { values, unset };
}
