import * as z from 'zod';
import type { TokenCounts } from '../../domain/run/agent-reply.js';
import { oneLine } from '../../domain/text/text.js';

/** Of an answer's end. */
const KEPT_CHARS = 2 ** 20;
const SUMMARY_CHARS = 200;
/** The argument that says most about a tool call, by the names that the CLIs give it. */
const TELLING_ARGUMENTS = ['command', 'pattern', 'file_path', 'filePath', 'path', 'url', 'description'];

/** A figure that a CLI may leave out. */
export const count = z.number().nonnegative().catch(0);

export const ToolInput = z.record(z.string(), z.unknown()).catch({});

/** One line of log for a tool call. */
export function describeTool(name: string, input: Record<string, unknown>): string {
  const telling = TELLING_ARGUMENTS.map((key) => input[key]).find((value) => typeof value === 'string') ?? '';
  return oneLine(`> ${name} ${telling}`, SUMMARY_CHARS);
}

/** This call's part of a running total. A total that fell was started again, and is all this call's. */
export function since(total: number | null, before: number | null | undefined): number | null {
  return total !== null && before && total >= before ? total - before : total;
}

export const NO_TOKENS: TokenCounts = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** A `factor` of -1 subtracts. */
export function addTokens(a: TokenCounts, b: TokenCounts, factor = 1): TokenCounts {
  const sum = (kind: keyof TokenCounts) => Math.max(0, a[kind] + factor * b[kind]);
  return { input: sum('input'), output: sum('output'), cacheRead: sum('cacheRead'), cacheWrite: sum('cacheWrite') };
}

/** Gathers streamed text. The answer is what was said after the last tool call. */
export function lastMessage() {
  let text = '';
  let isOver = false;
  return {
    add(delta: string) {
      text = (isOver ? '' : text) + delta;
      isOver = false;
      // Trimming only at twice the size keeps the copying linear.
      if (text.length > 2 * KEPT_CHARS) text = text.slice(-KEPT_CHARS);
    },
    interrupt() {
      isOver = true;
    },
    text: () => text.slice(-KEPT_CHARS).trim(),
  };
}
