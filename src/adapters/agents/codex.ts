import { join } from 'node:path';
import * as z from 'zod';
import type { AgentFailure } from '../../domain/run/agent-reply.js';
import type { Agent, AgentCall, Invocation, ReplyReader } from './agent.js';
import { count, describeTool, parseJson, since } from './events.js';
import { brief, failureOfExit, failureOfStatus, timedOut } from './failures.js';
import { strictSchema } from './strict-schema.js';

const SCHEMA_FILE = 'answer.schema.json';

// Codex's error events carry no code, only a message in its own fixed wording.
const STATUS = /(?:unexpected status|last status:) (\d{3})\b/;
const OVERFLOW = /ran out of room|context_length_exceeded|exceeds the (?:context window|maximum length)/i;
const LIMITED = /hit your usage limit|rate limit (?:reached|exceeded)/i;
const UNUSABLE = /^Missing environment variable|^Quota exceeded|(?:log|sign) in again|model is not supported/i;
const TRY_AGAIN = /try again in (\d+(?:\.\d+)?) ?(ms|s)/i;

const Item = z.discriminatedUnion('type', [
  z.object({ type: z.literal('agent_message'), text: z.string() }),
  z.object({ type: z.literal('command_execution'), command: z.string() }),
  z.object({ type: z.literal('file_change'), changes: z.array(z.object({ path: z.string() })) }),
  z.object({ type: z.literal('mcp_tool_call'), tool: z.string() }),
  z.object({ type: z.literal('error'), message: z.string() }),
]);
const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.enum(['item.started', 'item.completed']), item: Item.nullable().catch(null) }),
  z.object({
    type: z.literal('turn.completed'),
    // Cached and reasoning tokens are parts of these two.
    usage: z.object({ input_tokens: count, output_tokens: count }).nullable().catch(null),
  }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal('error'), message: z.string() }),
]);

function accessFlags({ access, dir }: AgentCall): string[] {
  if (access === 'edit') return ['-s', 'workspace-write'];
  // A trusted project's MCP servers run outside the sandbox, and the change may have added one.
  const distrust = `projects={${JSON.stringify(dir)}={trust_level="untrusted"}}`;
  return ['-s', 'read-only', '--ignore-rules', '-c', distrust];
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

function failureOf(message: string): AgentFailure {
  if (OVERFLOW.test(message)) return { kind: 'overflow', detail: brief(message) };
  if (UNUSABLE.test(message)) return { kind: 'unusable', detail: brief(message) };
  const status = LIMITED.test(message) ? 429 : Number(STATUS.exec(message)?.[1]) || null;
  const [, amount, unit] = TRY_AGAIN.exec(message) ?? [];
  return failureOfStatus(status, message, amount ? Math.ceil(Number(amount) * (unit === 'ms' ? 1 : 1000)) : null);
}

function read(call: AgentCall): ReplyReader {
  let id: string | null = null;
  let answer = '';
  let totalTokens: number | null = null;
  let turn: 'open' | 'completed' | 'failed' = 'open';
  /** The latest error that no work has followed. */
  let error: string | null = null;
  return {
    line(text) {
      const event = parseJson(Event, text);
      if (event?.type === 'thread.started') id = event.thread_id;
      if (event?.type === 'error') error = event.message;
      if (event?.type === 'turn.failed') [turn, error] = ['failed', event.error.message];
      if (event?.type === 'turn.completed') {
        turn = 'completed';
        totalTokens = event.usage && event.usage.input_tokens + event.usage.output_tokens;
      }
      if (event && 'item' in event && event.item?.type !== 'error' && turn === 'open') {
        error = null;
        if (event.item?.type === 'agent_message') answer = event.item.text;
      }
    },
    finish(exit) {
      const usage = { tokens: since(totalTokens, call.resume?.totals.tokens), costUsd: null };
      if (turn === 'completed') {
        const conversation = id === null ? null : { id, totals: { tokens: totalTokens, costUsd: null } };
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

export const codex: Agent = {
  executables: ['codex'],
  install: 'Run `npm install -g @openai/codex`, then `codex login`.',
  reportsNoCost: true,
  finalLine: /^\{"type":"turn\.(?:completed|failed)"/,
  litter: [],
  invoke,
  read,
  narrate,
};
