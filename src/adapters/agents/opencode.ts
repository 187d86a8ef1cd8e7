import { join } from 'node:path';
import { parse as parseYaml } from 'yaml';
import * as z from 'zod';
import type { AgentFailure, TokenCounts, Usage } from '../../domain/run/agent-reply.js';
import { parseJson } from '../../system/json.js';
import type { AgentAdapter, AgentCall, AgentExit, Invocation, ReplyReader } from './adapter.js';
import { addTokens, count, describeTool, NO_TOKENS, ToolInput } from './events.js';
import { brief, failureOfExit, failureOfStatus, timedOut } from './failures.js';

const READER = 'autoresearch-reader';
const CONFIG_FILE = 'opencode.json';
/** While it waits to retry, stdout is silent. Only its log tells, and with the provider's message but no status. */
const LOG_ERRORS = ['--print-logs', '--log-level', 'ERROR'];
const STREAM_ERROR = /^timestamp=(\S+) level=ERROR .*message="stream error".* error\.error="(.*)"/gm;
const LIMITED = /rate.?limit|usage.?limit|too many requests|quota|resource.exhausted|\b429\b/i;
/** Logged, with no event to say so, when the model that was asked for has no provider or no key. */
const NO_MODEL = /^timestamp=\S+ level=ERROR .*(ProviderModelNotFoundError[^"\\]*)/m;

const Section = z.record(z.string(), z.unknown());
const Config = z.looseObject({ agent: Section.optional(), experimental: Section.optional() });
const Failure = z.object({
  name: z.string(),
  data: z
    .object({
      message: z.string().optional(),
      statusCode: z.number().optional(),
      responseHeaders: z.record(z.string(), z.string()).optional(),
    })
    .catch({}),
});
const Step = z.object({
  reason: z.string().catch(''),
  cost: count,
  tokens: z.object({ input: count, output: count, reasoning: count, cache: z.object({ read: count, write: count }) }),
});
const Stamped = z.object({ sessionID: z.string(), timestamp: count });
const Event = z.discriminatedUnion('type', [
  Stamped.extend({ type: z.literal('step_start') }),
  Stamped.extend({ type: z.literal('step_finish'), part: Step }),
  Stamped.extend({ type: z.literal('error'), error: Failure }),
  Stamped.extend({
    type: z.literal('text'),
    part: z.object({ text: z.string(), synthetic: z.boolean().catch(false) }),
  }),
  Stamped.extend({
    type: z.literal('tool_use'),
    part: z.object({ tool: z.string(), state: z.object({ input: ToolInput }) }),
  }),
]);

/** An agent's own permissions outrank the user's general ones, so a review gets an agent that nobody else configures. */
function readOnly({ env, attachmentsDir, scratchDir }: AgentCall): Omit<Invocation, 'argv'> {
  // `*_*` is every MCP tool. The last matching rule wins.
  const denied = ['edit', 'bash', 'task', 'webfetch', '*_*'].map((tool) => [tool, 'deny']);
  const permission = { ...Object.fromEntries(denied), external_directory: { [join(attachmentsDir, '*')]: 'allow' } };
  const theirs = parseJson(Config, env.OPENCODE_CONFIG_CONTENT || '{}');
  const config = JSON.stringify({
    ...theirs,
    agent: { ...theirs?.agent, [READER]: { mode: 'primary', permission } },
    experimental: { ...theirs?.experimental, continue_loop_on_deny: true },
  });
  const noProject = { OPENCODE_DISABLE_PROJECT_CONFIG: '1' };
  if (theirs) return { env: { ...noProject, OPENCODE_CONFIG_CONTENT: config } };
  // The user's inline config has comments, so it stays as it is and ours goes by file.
  return { env: { ...noProject, OPENCODE_CONFIG: join(scratchDir, CONFIG_FILE) }, files: { [CONFIG_FILE]: config } };
}

function invoke(call: AgentCall): Invocation {
  // A title saves the model call that would invent one. Without --dir, an inherited PWD beats the real directory.
  const argv = [...call.command, 'run', '--format', 'json', '--title', 'autoresearch', '--dir', call.dir];
  argv.push(...LOG_ERRORS);
  if (call.model) argv.push('-m', call.model);
  if (call.resume) argv.push('-s', call.resume.id);
  if (call.access === 'edit') return { argv: [...argv, '--auto'] };
  return { argv: [...argv, '--agent', READER], ...readOnly(call) };
}

function retryAfterMs(headers: Record<string, string> = {}): number | null {
  const after = headers['retry-after'] ?? '';
  const ms = Number(headers['retry-after-ms']) || Number(after) * 1000 || Date.parse(after) - Date.now();
  return ms > 0 ? Math.ceil(ms) : null;
}

function failureOf({ name, data }: z.infer<typeof Failure>): AgentFailure {
  const detail = brief(data.message ?? name);
  if (name === 'ContextOverflowError') return { kind: 'overflow', detail };
  if (name === 'ProviderAuthError') return { kind: 'unusable', detail };
  return failureOfStatus(data.statusCode ?? null, detail, retryAfterMs(data.responseHeaders));
}

function failureInLog(exit: AgentExit, lastEventAt: number): AgentFailure | null {
  const noModel = NO_MODEL.exec(exit.stderrTail)?.[1];
  if (noModel) return { kind: 'unusable', detail: brief(noModel) };
  const [, at = '', message = ''] = [...exit.stderrTail.matchAll(STREAM_ERROR)].at(-1) ?? [];
  if (!timedOut(exit) || !(Date.parse(at) >= lastEventAt)) return null;
  const failure = failureOfStatus(LIMITED.test(message) ? 429 : null, message, null);
  return failure.kind === 'fault' ? null : failure;
}

function countsOf({ tokens: { input, output, reasoning, cache } }: z.infer<typeof Step>): TokenCounts {
  return {
    input: input + cache.read + cache.write,
    output: output + reasoning,
    cacheRead: cache.read,
    cacheWrite: cache.write,
  };
}

function plus(usage: Usage, step: z.infer<typeof Step>): Usage {
  const { input, output } = countsOf(step);
  // It says 0 for a model whose price it does not know, which is not the same as free.
  return { tokens: (usage.tokens ?? 0) + input + output, costUsd: (usage.costUsd ?? 0) + step.cost || null };
}

function read(): ReplyReader {
  let last = { sessionID: '', timestamp: 0 };
  let usage: Usage = { tokens: null, costUsd: null };
  let counts = NO_TOKENS;
  let answer = '';
  let done = false;
  let failure: AgentFailure | null = null;
  /** The step after an overflow only summarises the conversation, so it is no answer. */
  let summarising = false;
  return {
    metered: () => [{ ...counts, model: null }],
    line(text) {
      const event = parseJson(Event, text);
      if (!event) return;
      last = event;
      if (event.type === 'step_start') done = false;
      if (event.type === 'error') {
        failure = failureOf(event.error);
        [done, summarising] = [false, failure.kind === 'overflow'];
      }
      if (event.type === 'text') answer = event.part.synthetic ? '' : event.part.text;
      if (event.type === 'text' && event.part.synthetic) done = false;
      if (event.type === 'step_finish') {
        usage = plus(usage, event.part);
        counts = addTokens(counts, countsOf(event.part));
        if (!summarising) [done, failure] = [event.part.reason !== 'tool-calls', null];
        summarising = false;
      }
    },
    finish(exit) {
      // It has no closing event, and exits 1 even after an overflow that it recovered from.
      const conversation = { id: last.sessionID, totals: usage };
      if (done && (exit.code === 0 || exit.code === 1)) return { kind: 'answer', text: answer, conversation, usage };
      return { ...(failureInLog(exit, last.timestamp) ?? failure ?? failureOfExit(exit)), usage };
    },
  };
}

function narrate(line: string): string | null {
  const event = parseJson(Event, line);
  if (event?.type === 'tool_use') return describeTool(event.part.tool, event.part.state.input);
  if (event?.type === 'error') return `! ${failureOf(event.error).detail}`;
  return (event?.type === 'text' && !event.part.synthetic && event.part.text.trim()) || null;
}

/** Its config is JSON with comments and trailing commas. Without the comments, that is YAML. */
function modelIn(config: string | null | undefined): string | null {
  const plain = (config ?? '').replace(/("(?:\\.|[^"\\])*")|\/\/.*|\/\*[\s\S]*?\*\//g, '$1').replaceAll('\t', ' ');
  return z.object({ model: z.string() }).safeParse(parseYaml(plain, { logLevel: 'error' })).data?.model || null;
}

/** A project's own config is not the user's choice, and a review ignores it. */
function configuredModel(env: Record<string, string>, read: (path: string) => string | null): string | null {
  const dir = join(env.XDG_CONFIG_HOME || `${env.HOME}/.config`, 'opencode');
  const files = [env.OPENCODE_CONFIG, ...['opencode.jsonc', CONFIG_FILE, 'config.json'].map((name) => join(dir, name))];
  return [env.OPENCODE_CONFIG_CONTENT, ...files.map((path) => path && read(path))].map(modelIn).find(Boolean) ?? null;
}

export const opencode: AgentAdapter = {
  executables: ['opencode'],
  install: 'Run `npm install -g opencode-ai`, then `opencode auth login`, and set models.opencode.',
  // It falls back on free hosted models, which need no login.
  picksProvider: true,
  configuredModel,
  finalLine: null,
  // It adds `$schema` to a config that lacks one, and installs its plugin package beside the project's plugins.
  litter: [
    '{,.opencode/}opencode.{json,jsonc}',
    '.opencode/{.gitignore,package.json,package-lock.json,bun.lock}',
    '.opencode/node_modules/**',
  ],
  invoke,
  read,
  narrate,
};
