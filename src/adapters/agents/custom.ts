import * as z from 'zod';
import type { Usage } from '../../domain/agent-reply.js';
import { lastJsonObject } from '../../domain/last-json.js';
import type { Agent, ReplyReader } from './agent.js';
import { KEPT_CHARS } from './events.js';
import { failureOfExit, TRY_LATER, timedOut } from './failures.js';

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
  let stdout = '';
  return {
    line(text) {
      stdout += `${text}\n`;
      // Trimming only at twice the size keeps the copying linear.
      if (stdout.length > 2 * KEPT_CHARS) stdout = stdout.slice(-KEPT_CHARS);
    },
    finish(exit) {
      const text = stdout.slice(-KEPT_CHARS).trim();
      const usage = usageIn(text);
      if (exit.code === 0 && !timedOut(exit)) return { kind: 'answer', text, conversation: null, usage };
      const failure = failureOfExit(exit);
      if (exit.code === TRY_LATER) return { kind: 'rate-limit', detail: failure.detail, retryAfterMs: null, usage };
      return { ...failure, usage };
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
