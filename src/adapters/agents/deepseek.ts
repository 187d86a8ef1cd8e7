import { basename } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../system/json.js';
import type { AgentAdapter, AgentCall, Invocation, Metered, ReplyReader } from './adapter.js';
import { custom } from './custom.js';
import { count, describeTool, lastMessage, NO_TOKENS, ToolInput } from './events.js';
import { brief, failureOfStatus, failureOrLimit, timedOut } from './failures.js';

const Meta = z.object({
  model: z.string().nullable().catch(null),
  input_tokens: count,
  output_tokens: count,
  prompt_cache_hit_tokens: count,
});
const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('content'), content: z.string() }),
  z.object({ type: z.literal('tool_use'), name: z.string(), input: ToolInput }),
  z.object({ type: z.literal('metadata'), meta: Meta }),
  z.object({ type: z.literal('error'), error: z.string() }),
  z.object({ type: z.literal('done') }),
]);

/**
 * `deepseek-tui` prints plain text. Its successor, `codewhale`, prints events. The first word that names either decides,
 * since a launcher such as `npx` may come before it, and `--provider deepseek` after it.
 */
function isOldCommand(command: string[]): boolean {
  const program = command.map((word) => basename(word)).find((name) => /^(?:deepseek|codewhale)/.test(name));
  return program?.startsWith('deepseek') ?? false;
}

function invoke(call: AgentCall): Invocation {
  // The prompt is an argument, which has a size limit and shows in `ps`.
  const pointer = `Read the file ${call.promptFile} and do exactly what it says. It is your whole task.`;
  if (isOldCommand(call.command))
    return { argv: [...call.command, '--yolo', '-p', pointer], env: call.model ? { DEEPSEEK_MODEL: call.model } : {} };
  const model = call.model ? ['--model', call.model] : [];
  return { argv: [...call.command, 'exec', '--auto', '--output-format', 'stream-json', ...model, pointer] };
}

function readEvents(): ReplyReader {
  const answer = lastMessage();
  let used: Metered | null = null;
  let error: string | null = null;
  let isDone = false;
  return {
    metered: () => (used ? [used] : []),
    line(text) {
      const event = parseJson(Event, text);
      if (event?.type === 'content') answer.add(event.content);
      if (event?.type === 'tool_use') answer.interrupt();
      if (event?.type === 'metadata') {
        const { model, input_tokens: input, output_tokens: output, prompt_cache_hit_tokens: cacheRead } = event.meta;
        used = { ...NO_TOKENS, model, input, output, cacheRead };
      }
      if (event?.type === 'error') error = event.error;
      if (event?.type === 'done') isDone = true;
    },
    finish(exit) {
      const usage = { tokens: used && used.input + used.output, costUsd: null };
      const endedWell = exit.stopped === 'lingered' ? error === null : exit.code === 0 && !timedOut(exit);
      if (isDone && endedWell) return { kind: 'answer', text: answer.text(), conversation: null, usage };
      const failure = failureOrLimit(exit);
      const reported = error !== null && failure.kind === 'fault' && failureOfStatus(null, error, null);
      if (reported) return { ...reported, usage };
      return { ...failure, detail: error === null ? failure.detail : brief(error), usage };
    },
  };
}

function narrate(line: string): string | null {
  if (!line.startsWith('{"')) return line.trim() || null;
  const event = parseJson(Event, line);
  if (event?.type === 'tool_use') return describeTool(event.name, event.input);
  if (event?.type === 'error') return `! ${event.error}`;
  return (event?.type === 'content' && event.content.trim()) || null;
}

/** Neither command has a read-only mode that can still read files. What a review writes is thrown away. */
export const deepseek: AgentAdapter = {
  executables: ['codewhale', 'deepseek-tui'],
  install: 'Install CodeWhale (`codewhale`) or its predecessor `deepseek-tui`, and give it your DeepSeek key.',
  estimates: { usualModel: 'deepseek-v4-pro', aliases: /^auto$/, isSilent: isOldCommand },
  finalLine: /^\{.{0,120}"type":"done"/,
  litter: ['.codewhale/state/**'],
  invoke,
  read: (call) => (isOldCommand(call.command) ? custom.read(call) : readEvents()),
  narrate,
};
