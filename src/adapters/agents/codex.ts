import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import * as z from 'zod';
import type { AgentFailure, TokenCounts } from '../../domain/run/agent-reply.js';
import { parseJson } from '../../system/json.js';
import type { AgentAdapter, AgentCall, Invocation, ReplyReader } from './adapter.js';
import { addTokens, count, describeTool, NO_TOKENS, since } from './events.js';
import { brief, failureOfExit, failureOfStatus, timedOut } from './failures.js';
import { strictSchema } from './strict-schema.js';

const SCHEMA_FILE = 'answer.schema.json';

// Codex's error events carry no code, only a message in its own fixed wording.
const STATUS = /(?:unexpected status|last status:) (\d{3})\b/;
const OVERFLOW = /ran out of room|context_length_exceeded|exceeds the (?:context window|maximum length)/i;
const LIMITED = /hit your usage limit|rate limit (?:reached|exceeded)/i;
const UNUSABLE = /^Missing environment variable|^Quota exceeded|(?:log|sign) in again|model is not supported/i;
/** These end only when somebody pays. A usage limit that merely suggests an upgrade does end. */
const UNPAID = /is out of credits|hit your spend cap|with your ChatGPT plan, upgrade/i;
/** In local time. The day is left out when it is today. */
const TRY_AGAIN_AT = /try again at (?:([a-z]{3} \d{1,2})(?:st|nd|rd|th)(, \d{4}) )?(\d{1,2}:\d\d [AP]M)/i;
const TRY_AGAIN = /try again in (\d+(?:\.\d+)?) ?(ms|s)/i;

const Item = z.discriminatedUnion('type', [
  z.object({ type: z.literal('agent_message'), text: z.string() }),
  z.object({ type: z.literal('command_execution'), command: z.string() }),
  z.object({ type: z.literal('file_change'), changes: z.array(z.object({ path: z.string() })) }),
  z.object({ type: z.literal('mcp_tool_call'), tool: z.string() }),
  z.object({ type: z.literal('error'), message: z.string() }),
]);
const Tokens = z
  // Cached and reasoning tokens are parts of the input and the output.
  .object({ input_tokens: count, output_tokens: count, cached_input_tokens: count, cache_write_input_tokens: count })
  .transform((used) => ({
    input: used.input_tokens,
    output: used.output_tokens,
    cacheRead: used.cached_input_tokens,
    cacheWrite: used.cache_write_input_tokens,
  }));
const Model = z.object({ model: z.string().optional() });
const Config = Model.extend({ profile: z.string().optional(), profiles: z.record(z.string(), Model).optional() });
const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.enum(['item.started', 'item.completed']), item: Item.nullable().catch(null) }),
  z.object({
    type: z.literal('turn.completed'),
    usage: Tokens.nullable().catch(null),
  }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal('error'), message: z.string() }),
]);

/**
 * Codex runs no command at all where its own sandbox cannot start: in a container, and inside ours on macOS or as root.
 * A review keeps it wherever it can. Without it, what a review writes in the checkout is thrown away.
 */
function sandboxOf({ access, isConfined, env }: AgentCall): string {
  const canNest = process.platform === 'linux' && process.getuid?.() !== 0;
  const isOff = Boolean(env.AUTORESEARCH_IN_CONTAINER) || (isConfined && (access === 'edit' || !canNest));
  if (isOff) return 'danger-full-access';
  return access === 'edit' ? 'workspace-write' : 'read-only';
}

function accessFlags(call: AgentCall): string[] {
  if (call.access === 'edit') return ['-s', sandboxOf(call)];
  // A trusted project's MCP servers run outside the sandbox, and the change may have added one.
  const distrust = `projects={${JSON.stringify(call.dir)}={trust_level="untrusted"}}`;
  return ['-s', sandboxOf(call), '--ignore-rules', '-c', distrust];
}

/** The flag splits its value at commas, and takes every word up to the next flag. A resumed thread has them already. */
function imageFlags({ images = [], resume }: AgentCall): string[] {
  return resume ? [] : images.filter((path) => !path.includes(',')).flatMap((path) => ['--image', path]);
}

function invoke(call: AgentCall): Invocation {
  const argv = [
    ...call.command,
    'exec',
    ...imageFlags(call),
    '--json',
    '-c',
    'approval_policy="never"',
    ...accessFlags(call),
  ];
  if (call.model) argv.push('-m', call.model);
  if (call.schema) argv.push('--output-schema', join(call.scratchDir, SCHEMA_FILE));
  if (call.resume) argv.push('resume', call.resume.id);
  argv.push('-');
  return call.schema ? { argv, files: { [SCHEMA_FILE]: JSON.stringify(strictSchema(call.schema)) } } : { argv };
}

function retryAfterMs(message: string): number | null {
  const [, amount, unit] = TRY_AGAIN.exec(message) ?? [];
  if (amount) return Math.ceil(Number(amount) * (unit === 'ms' ? 1 : 1000));
  const [, day, year, time] = TRY_AGAIN_AT.exec(message) ?? [];
  if (!time) return null;
  // It leaves out the seconds, so the limit may last to the end of that minute.
  const ms = Date.parse(`${day ? `${day}${year}` : new Date().toDateString()} ${time}`) + 60_000 - Date.now();
  return ms > 0 ? ms : null;
}

function failureOf(message: string): AgentFailure {
  if (OVERFLOW.test(message)) return { kind: 'overflow', detail: brief(message) };
  if (UNUSABLE.test(message) || UNPAID.test(message)) return { kind: 'unusable', detail: brief(message) };
  const status = LIMITED.test(message) ? 429 : Number(STATUS.exec(message)?.[1]) || null;
  return failureOfStatus(status, message, retryAfterMs(message));
}

function read(call: AgentCall): ReplyReader {
  let id: string | null = null;
  let answer = '';
  /** Over the whole thread. */
  let counts: TokenCounts | null = null;
  let turn: 'open' | 'completed' | 'failed' = 'open';
  /** The latest error that no work has followed. */
  let error: string | null = null;
  return {
    metered() {
      if (!counts) return [];
      const before = call.resume?.counts ?? NO_TOKENS;
      // Totals that fell were started again.
      return [{ ...(counts.input >= before.input ? addTokens(counts, before, -1) : counts), model: null }];
    },
    line(text) {
      const event = parseJson(Event, text);
      if (event?.type === 'thread.started') id = event.thread_id;
      if (event?.type === 'error') error = event.message;
      if (event?.type === 'turn.failed') [turn, error] = ['failed', event.error.message];
      if (event?.type === 'turn.completed') {
        turn = 'completed';
        counts = event.usage;
      }
      if (event && 'item' in event && event.item?.type !== 'error' && turn === 'open') {
        error = null;
        if (event.item?.type === 'agent_message') answer = event.item.text;
      }
    },
    finish(exit) {
      const totalTokens = counts && counts.input + counts.output;
      const usage = { tokens: since(totalTokens, call.resume?.totals.tokens), costUsd: null };
      if (turn === 'completed') {
        const totals = { tokens: totalTokens, costUsd: null };
        const conversation = id === null ? null : { id, totals, ...(counts && { counts }) };
        return { kind: 'answer', text: answer, conversation, usage };
      }
      const failure = error === null ? null : failureOf(error);
      if (failure && !(failure.kind === 'fault' && timedOut(exit))) return { ...failure, usage };
      return { ...failureOfExit(exit), usage };
    },
  };
}

function narrate(line: string): string | null {
  const event = parseJson(Event, line);
  if (event?.type === 'error') return `! ${event.message}`;
  if (!event || !('item' in event)) return null;
  const { item } = event;
  if (event.type === 'item.started') {
    if (item?.type === 'command_execution') return describeTool('shell', item);
    return item?.type === 'mcp_tool_call' ? describeTool(item.tool, {}) : null;
  }
  if (item?.type === 'file_change') return item.changes.map((change) => describeTool('edit', change)).join('\n');
  if (item?.type === 'error') return `! ${item.message}`;
  return (item?.type === 'agent_message' && item.text.trim()) || null;
}

export const codex: AgentAdapter = {
  executables: ['codex'],
  install: 'Run `npm install -g @openai/codex`, then `codex login`.',
  // Its events name no model. This is the nearest to its default that has a list price.
  estimates: { usualModel: 'gpt-6-astra' },
  configuredModel(env, read) {
    const text = read(join(env.CODEX_HOME || `${env.HOME}/.codex`, 'config.toml'));
    const { model, profile = '', profiles } = Config.parse(parseToml(text ?? ''));
    return profiles?.[profile]?.model ?? model ?? null;
  },
  finalLine: /^\{"type":"turn\.(?:completed|failed)"/,
  litter: [],
  invoke,
  read,
  narrate,
};
