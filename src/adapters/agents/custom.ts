import * as z from 'zod';
import type { Usage } from '../../domain/run/agent-reply.js';
import { lastJsonObject } from '../../domain/text/last-json.js';
import type { Agent, ReplyReader } from './agent.js';
import { lastMessage } from './events.js';
import { failureOrLimit, timedOut } from './failures.js';

const amount = z.number().nonnegative().nullable().catch(null);
const Reported = z.object({ usage: z.object({ inputTokens: amount, outputTokens: amount, costUsd: amount }) });

function usageIn(text: string): Usage {
  const reported = Reported.safeParse(lastJsonObject(text));
  if (!reported.success) return { tokens: null, costUsd: null };
  const { inputTokens, outputTokens, costUsd } = reported.data.usage;
  const silent = inputTokens === null && outputTokens === null;
  return { tokens: silent ? null : (inputTokens ?? 0) + (outputTokens ?? 0), costUsd };
}

function read(): ReplyReader {
  const stdout = lastMessage();
  return {
    line: (text) => stdout.add(`${text}\n`),
    finish(exit) {
      const text = stdout.text();
      const usage = usageIn(text);
      if (exit.code === 0 && !timedOut(exit)) return { kind: 'answer', text, conversation: null, usage };
      return { ...failureOrLimit(exit), usage };
    },
  };
}

/** Any command: the prompt on stdin, the answer on stdout. */
export const custom: Agent = {
  executables: [],
  install: 'Check its command under customAgents in .autoresearch/config.yaml.',
  finalLine: null,
  litter: [],
  invoke: ({ command, model }) => ({ argv: command, ...(model !== null && { env: { AUTORESEARCH_MODEL: model } }) }),
  read,
  narrate: (line) => (line.trim() ? line : null),
};
