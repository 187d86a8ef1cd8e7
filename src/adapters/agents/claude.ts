import * as z from 'zod';
import type { AgentFailure, AgentReply, Usage } from '../../domain/run/agent-reply.js';
import { parseJson } from '../../system/json.js';
import type { AgentAdapter, AgentCall, Invocation, Metered, ReplyReader } from './adapter.js';
import { addTokens, count, describeTool, NO_TOKENS, since, ToolInput } from './events.js';
import { brief, failureOfExit, failureOfStatus, timedOut } from './failures.js';

const EDIT = ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'];
const READ = ['--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob'];
/** Hooks and MCP servers that a repository declares would run, and could write, whatever the tools are. */
const NO_PROJECT_CONFIG = ['--setting-sources', 'user', '--strict-mcp-config'];
/** Each yields to the user's own value. */
const UNATTENDED = {
  // It waits out an overloaded provider without losing the conversation. Longer waits are the workflow's.
  CLAUDE_CODE_RETRY_WATCHDOG: '1',
  CLAUDE_CODE_RETRY_WATCHDOG_MAX_WAIT_MS: '60000',
  CLAUDE_CODE_RETRY_WATCHDOG_MAX_USAGE_LIMIT_WAIT_MS: '60000',
  // For other errors. Its default takes three minutes to give up on a bad key.
  CLAUDE_CODE_MAX_RETRIES: '2',
  // It would report success while they still run.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
};
const LEAST_BUDGET_USD = 0.01;
const UNUSABLE_ERRORS = ['authentication_failed', 'billing_error'];
const OVERFLOWS = ['prompt_too_long', 'blocking_limit'];

const Block = z.object({ type: z.string(), text: z.string().catch(''), name: z.string().catch(''), input: ToolInput });
const MessageTokens = z
  .object({
    input_tokens: count,
    output_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
  })
  .transform((used) => ({
    input: used.input_tokens + used.cache_creation_input_tokens + used.cache_read_input_tokens,
    output: used.output_tokens,
    cacheRead: used.cache_read_input_tokens,
    cacheWrite: used.cache_creation_input_tokens,
  }));
const ModelTokens = z
  .object({ inputTokens: count, outputTokens: count, cacheCreationInputTokens: count, cacheReadInputTokens: count })
  .transform(sum);
const Result = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  session_id: z.string(),
  is_error: z.boolean(),
  result: z.string().catch(''),
  errors: z.array(z.string()).catch([]),
  structured_output: z.unknown().optional(),
  api_error_status: z.number().nullable().catch(null),
  terminal_reason: z.string().catch(''),
  total_cost_usd: z.number().nullable().catch(null),
  // Unlike `usage`, this includes subagents and compaction. Like the cost, it runs on across a resume.
  modelUsage: z.record(z.string(), ModelTokens).nullable().catch(null),
});
const Retry = z.object({
  type: z.literal('system'),
  subtype: z.literal('api_retry'),
  error_status: z.number().nullable().catch(null),
  retry_delay_ms: count,
});
const Event = z.discriminatedUnion('type', [
  Result,
  Retry,
  z.object({
    type: z.literal('assistant'),
    error: z.string().catch(''),
    message: z.object({
      id: z.string(),
      model: z.string().nullable().catch(null),
      content: z.array(Block),
      usage: MessageTokens.catch(NO_TOKENS),
    }),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
  }),
]);

function sum(figures: Record<string, number>): number {
  return Object.values(figures).reduce((total, figure) => total + figure, 0);
}

function invoke(call: AgentCall): Invocation {
  const argv = [...call.command, '-p', '--output-format', 'stream-json', '--verbose'];
  argv.push(...(call.access === 'edit' ? EDIT : [...READ, ...NO_PROJECT_CONFIG]), '--add-dir', call.attachmentsDir);
  if (call.model) argv.push('--model', call.model);
  if (call.resume) argv.push('--resume', call.resume.id);
  // Its validator rejects a schema that names a draft it does not know.
  if (call.schema) argv.push('--json-schema', JSON.stringify({ ...call.schema, $schema: undefined }));
  if (call.budgetUsd !== null) argv.push('--max-budget-usd', Math.max(call.budgetUsd, LEAST_BUDGET_USD).toFixed(4));
  return { argv, env: Object.fromEntries(Object.entries(UNATTENDED).filter(([name]) => !(name in call.env))) };
}

/** A stream that breaks off has no status of its own. */
function statusIn(error: string, detail: string): number | null {
  return Number(/^API Error: (\d{3})\b/.exec(detail)?.[1]) || (error === 'server_error' ? 500 : null);
}

function failureOf(result: z.infer<typeof Result>, error: string, retryAfterMs: number | null): AgentFailure {
  const detail = brief(result.result || result.errors.join('; ') || result.subtype);
  if (result.subtype === 'error_max_budget_usd') return { kind: 'spent', detail };
  if (OVERFLOWS.includes(result.terminal_reason)) return { kind: 'overflow', detail };
  if (UNUSABLE_ERRORS.includes(error)) return { kind: 'unusable', detail };
  return failureOfStatus(
    error === 'rate_limit' ? 429 : (result.api_error_status ?? statusIn(error, detail)),
    detail,
    retryAfterMs,
  );
}

function replyOf(result: z.infer<typeof Result>, before: Usage | undefined, failure: AgentFailure): AgentReply {
  const totals = { tokens: result.modelUsage && sum(result.modelUsage), costUsd: result.total_cost_usd };
  const usage = { tokens: since(totals.tokens, before?.tokens), costUsd: since(totals.costUsd, before?.costUsd) };
  if (result.is_error || result.subtype !== 'success') return { ...failure, usage };
  const text = result.structured_output ? JSON.stringify(result.structured_output) : result.result;
  return { kind: 'answer', text, conversation: { id: result.session_id, totals }, usage };
}

function read(call: AgentCall): ReplyReader {
  let result: z.infer<typeof Result> | null = null;
  let retry: z.infer<typeof Retry> | null = null;
  let resetsAtMs: number | null = null;
  let error = '';
  let lastMessageId = '';
  let [counts, earlier] = [NO_TOKENS, NO_TOKENS];
  let model: string | null = null;
  return {
    metered: (): Metered[] => [{ ...counts, model }],
    line(text) {
      const event = parseJson(Event, text);
      if (event?.type === 'result') result = event;
      if (event?.type === 'system') retry = event;
      if (event?.type === 'rate_limit_event') {
        const { status, resetsAt } = event.rate_limit_info;
        resetsAtMs = status === 'rejected' && resetsAt ? resetsAt * 1000 : null;
      }
      if (event?.type === 'assistant') {
        // Each block of a message is an event that repeats the message's usage.
        if (event.message.id !== lastMessageId) [lastMessageId, earlier] = [event.message.id, counts];
        counts = addTokens(earlier, event.message.usage);
        ({ error } = event);
        if (!error) [retry, model] = [null, event.message.model];
      }
    },
    finish(exit) {
      const delayMs = retry?.error_status === 429 ? Math.round(retry.retry_delay_ms) : null;
      const waitMs = resetsAtMs !== null && resetsAtMs > Date.now() ? resetsAtMs - Date.now() : delayMs;
      if (result) return replyOf(result, call.resume?.totals, failureOf(result, error, waitMs));
      const usage = { tokens: lastMessageId ? counts.input + counts.output : null, costUsd: null };
      if (timedOut(exit) && waitMs === null && retry && (retry.error_status ?? 500) >= 500) {
        return { kind: 'outage', detail: 'stopped while it waited for its provider', usage };
      }
      if (!timedOut(exit) || waitMs === null) return { ...failureOfExit(exit), usage };
      return { kind: 'rate-limit', detail: 'stopped while it waited on a rate limit', retryAfterMs: waitMs, usage };
    },
  };
}

function narrate(line: string): string | null {
  const event = parseJson(Event, line);
  if (event?.type === 'system') return `! retrying after ${event.error_status ?? 'a connection error'}`;
  if (event?.type === 'result' && event.errors.length > 0) return `! ${event.errors.join('; ')}`;
  if (event?.type !== 'assistant') return null;
  const blocks = event.message.content.map((block) =>
    block.type === 'tool_use' ? describeTool(block.name, block.input) : block.text.trim(),
  );
  return blocks.filter(Boolean).join('\n') || null;
}

export const claude: AgentAdapter = {
  executables: ['claude'],
  install: 'Run `npm install -g @anthropic-ai/claude-code`, then `claude` to log in.',
  // The keys come in no fixed order, and a tool's input may hold any of them, so messages are ruled out first.
  finalLine: /^(?!\{"type":"(?!result"))(?=.*"type":"result").*"total_cost_usd":/,
  litter: [],
  stopsAtBudget: true,
  invoke,
  read,
  narrate,
};

/** A user's own wrapper, which points Claude Code at another provider. */
export const claudeMimo: AgentAdapter = {
  ...claude,
  executables: ['claude-mimo', '~/bin/claude-mimo'],
  install: 'Put your claude-mimo wrapper for Claude Code on PATH, or in ~/bin.',
  notesOf: 'claude',
};
