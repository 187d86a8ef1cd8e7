import * as z from 'zod';
import { lastJsonObject } from '../../domain/text/last-json.js';
import type { AgentAdapter, AgentCall, Invocation, ReplyReader } from './adapter.js';
import { lastMessage, NO_TOKENS } from './events.js';
import { failureOrLimit, timedOut } from './failures.js';

const amount = z.number().nonnegative().nullable().catch(null);
const Reported = z.object({ usage: z.object({ inputTokens: amount, outputTokens: amount, costUsd: amount }) });

function usageIn(text: string) {
  const nothing = { inputTokens: null, outputTokens: null, costUsd: null };
  return Reported.safeParse(lastJsonObject(text)).data?.usage ?? nothing;
}

function invoke({ command, model, budgetUsd, budgetTokens }: AgentCall): Invocation {
  const told = {
    AUTORESEARCH_MODEL: model,
    AUTORESEARCH_BUDGET_USD: budgetUsd,
    AUTORESEARCH_BUDGET_TOKENS: budgetTokens,
  };
  const env = Object.entries(told).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return { argv: command, env: Object.fromEntries(env) };
}

function read(): ReplyReader {
  const stdout = lastMessage();
  return {
    line: (text) => stdout.add(`${text}\n`),
    metered() {
      const { inputTokens, outputTokens } = usageIn(stdout.text());
      return [{ ...NO_TOKENS, input: inputTokens ?? 0, output: outputTokens ?? 0, model: null }];
    },
    finish(exit) {
      const text = stdout.text();
      const { inputTokens, outputTokens, costUsd } = usageIn(text);
      const isSilent = inputTokens === null && outputTokens === null;
      const usage = { tokens: isSilent ? null : (inputTokens ?? 0) + (outputTokens ?? 0), costUsd };
      if (exit.code === 0 && !timedOut(exit)) return { kind: 'answer', text, conversation: null, usage };
      return { ...failureOrLimit(exit), usage };
    },
  };
}

/** Any command: the prompt on stdin, the answer on stdout. */
export const custom: AgentAdapter = {
  executables: [],
  install: 'Check its command under customAgents in .autoresearch/config.yaml.',
  finalLine: null,
  litter: [],
  invoke,
  read,
  narrate: (line) => (line.trim() ? line : null),
};
