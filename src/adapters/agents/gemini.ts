import { join } from 'node:path';
import * as z from 'zod';
import type { AgentFailure } from '../../domain/run/agent-reply.js';
import { parseJson } from '../../system/json.js';
import type { AgentAdapter, AgentCall, AgentExit, Invocation, ReplyReader } from './adapter.js';
import { count, describeTool, lastMessage, NO_TOKENS, ToolInput } from './events.js';
import { brief, failureOfExit, failureOfStatus, timedOut } from './failures.js';

const POLICY_FILE = 'read-only.toml';
const WRITING_TOOLS = [
  'write_file',
  'replace',
  'run_shell_command',
  'enter_plan_mode',
  'exit_plan_mode',
  'invoke_agent',
];
/** The default approval mode alone lets a model write by way of plan mode. */
const POLICY = WRITING_TOOLS.map((tool) => `[[rule]]\ntoolName = "${tool}"\ndecision = "deny"\npriority = 999\n`).join(
  '\n',
);

const NO_LOGIN = 41;
/** It exits with the provider's HTTP status, modulo 256. */
const STATUSES = [400, 401, 402, 403, 404, 408, 413, 429, 500, 502, 503, 504, 529];
const BAD_KEY = /API key not valid|API_KEY_INVALID/;
const PERSONAL_LOGIN = /IneligibleTierError|no longer supported for\s+Gemini Code Assist/;
const USE_A_KEY =
  'Set GEMINI_API_KEY, and choose the API key with /auth in `gemini`: personal Google logins are refused.';
const RETRYING = /Attempt \d+ failed.*(?:429|quota|rate limit)/i;
const RETRYING_OUTAGE = /Attempt \d+ failed.*(?:status 5\d\d|5xx|fetch failed)/i;
const AT_SIGNS =
  'A backslash has been put before every at sign below. It is not in the files: read past it, and never copy it.';

const Tokens = z.object({ total_tokens: count, input_tokens: count, output_tokens: count, cached: count });
const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: z.string() }),
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
  z.object({ type: z.literal('tool_use'), tool_name: z.string(), parameters: ToolInput }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({
    type: z.literal('result'),
    status: z.string(),
    error: z.object({ message: z.string() }).optional(),
    stats: Tokens.extend({ models: z.record(z.string(), Tokens).catch({}) }).optional(),
  }),
]);

function invoke(call: AgentCall): Invocation {
  const argv = [...call.command, '-o', 'stream-json', '--skip-trust', '--include-directories', call.attachmentsDir];
  if (call.model) argv.push('-m', call.model);
  if (call.resume) argv.push('--resume', call.resume.id);
  if (call.access === 'edit') return { argv: [...argv, '--approval-mode', 'yolo'] };
  const policy = ['--policy', join(call.scratchDir, POLICY_FILE), '--allowed-mcp-server-names', 'none'];
  return { argv: [...argv, '--approval-mode', 'default', ...policy], files: { [POLICY_FILE]: POLICY } };
}

function failureOf(exit: AgentExit, error: string | null): AgentFailure {
  const general = failureOfExit(exit);
  const detail = error === null ? general.detail : brief(error);
  if (timedOut(exit)) {
    if (RETRYING.test(exit.stderrTail)) return failureOfStatus(429, detail, null);
    // Only a silent call is known to have ended in that wait, and not in work that followed it.
    return exit.stopped === 'idle' && RETRYING_OUTAGE.test(exit.stderrTail) ? { kind: 'outage', detail } : general;
  }
  if (exit.code === NO_LOGIN || PERSONAL_LOGIN.test(`${error} ${exit.stderrTail}`)) {
    return { kind: 'unusable', detail: brief(`${USE_A_KEY} (${detail})`) };
  }
  if (BAD_KEY.test(detail)) return { kind: 'unusable', detail };
  const status = STATUSES.find((candidate) => candidate % 256 === exit.code);
  if (status === undefined) return error === null ? general : failureOfStatus(null, error, null);
  return status === 400 ? { kind: 'overflow', detail } : failureOfStatus(status, detail, null);
}

function read(): ReplyReader {
  const answer = lastMessage();
  let id: string | null = null;
  let result: Extract<z.output<typeof Event>, { type: 'result' }> | null = null;
  return {
    metered() {
      if (!result?.stats) return [];
      const byModel = Object.entries(result.stats.models);
      return (byModel.length > 0 ? byModel : [[null, result.stats] as const]).map(([model, used]) => {
        // Thoughts are billed as output, and are counted only in the total.
        const output = Math.max(used.output_tokens, used.total_tokens - used.input_tokens);
        return { ...NO_TOKENS, model, input: used.input_tokens, output, cacheRead: used.cached };
      });
    },
    line(text) {
      const event = parseJson(Event, text);
      if (event?.type === 'init') id = event.session_id;
      if (event?.type === 'message') answer.add(event.content);
      if (event?.type === 'tool_use') answer.interrupt();
      if (event?.type === 'result') result = event;
    },
    finish(exit) {
      const usage = { tokens: result?.stats?.total_tokens ?? null, costUsd: null };
      if (result?.status !== 'success') return { ...failureOf(exit, result?.error?.message ?? null), usage };
      return { kind: 'answer', text: answer.text(), conversation: id === null ? null : { id, totals: usage }, usage };
    },
  };
}

function narrate(line: string): string | null {
  const event = parseJson(Event, line);
  if (event?.type === 'tool_use') return describeTool(event.tool_name, event.parameters);
  if (event?.type === 'error') return `! ${event.message}`;
  if (event?.type === 'result') return event.error ? `! ${event.error.message}` : null;
  return (event?.type === 'message' && event.content.trim()) || null;
}

export const gemini: AgentAdapter = {
  executables: ['gemini'],
  install: 'Run `npm install -g @google/gemini-cli`, and set GEMINI_API_KEY: personal Google logins are refused.',
  estimates: { usualModel: 'gemini-3.1-pro-preview', aliases: /^(?:auto(?:-.*)?|pro|flash|flash-lite)$/ },
  configuredModel: (env) => env.GEMINI_MODEL || null,
  // It replaces `@word` with the path of any file that matches, and has no switch for that. It leaves `\@` as it is.
  escapePrompt: (prompt) => (prompt.includes('@') ? `${AT_SIGNS}\n\n${prompt.replaceAll('@', '\\@')}` : prompt),
  finalLine: /^\{"type":"result"/,
  litter: [],
  invoke,
  read,
  narrate,
};
