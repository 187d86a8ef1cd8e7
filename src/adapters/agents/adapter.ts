import type { AgentReply, Conversation, TokenCounts } from '../../domain/run/agent-reply.js';
import type { CommandResult } from '../jobs/job.js';

export interface AgentCall {
  /** The executable and any leading arguments. */
  command: string[];
  access: 'edit' | 'read';
  model: string | null;
  resume: Conversation | null;
  /** JSON Schema of the answer, where the role has one. */
  schema: Record<string, unknown> | null;
  /** The call's share of the budget. */
  budgetUsd: number | null;
  budgetTokens?: number | null;
  /** It runs inside our sandbox. */
  isConfined?: boolean;
  /** The checkout, which is the process's directory. */
  dir: string;
  /** The prompt, which also arrives on stdin. */
  promptFile: string;
  /** Outside the checkout: whole diffs and logs that the prompt points to. The agent must be able to read it. */
  attachmentsDir: string;
  /** Pictures in that folder, which the prompt names too, for a CLI that must be handed them. */
  images?: string[];
  /** Outside the checkout, private to this call: where `Invocation.files` are written. */
  scratchDir: string;
  /** The environment that the process will get, before `Invocation.env`. */
  env: Record<string, string>;
}

export interface Invocation {
  argv: string[];
  env?: Record<string, string>;
  /** Contents by file name, written to `scratchDir` first. */
  files?: Record<string, string>;
}

export interface AgentExit {
  /** Null when a signal ended the process. */
  code: number | null;
  /** Set when the product ended it: at a timeout, or because it lingered after its final line. */
  stopped: CommandResult['stopped'];
  stderrTail: string;
}

export interface Metered extends TokenCounts {
  /** Null where the CLI does not say. */
  model: string | null;
}

/** Folds stdout into a reply, a line at a time and in bounded memory. */
export interface ReplyReader {
  line(text: string): void;
  /** After a timeout, an answer or a `fault` is taken as `timeout`, keeping its usage. */
  finish(exit: AgentExit): AgentReply;
  /** This call's tokens, from which a cost that it has not reported is estimated. */
  metered(): Metered[];
}

/** Drives one kind of agent CLI: a command builder plus a line parser. Neither does any I/O. */
export interface AgentAdapter {
  /** Tried in order, on PATH, unless the agent names its own command. */
  executables: string[];
  /** How to get it, for error messages. */
  install: string;
  /** The agent whose notes it gets when it has none of its own. */
  notesOf?: string;
  /** Told `budgetUsd`, it stops there by itself. */
  stopsAtBudget?: true;
  /** For a CLI that never reports a cost. */
  estimates?: {
    /** What it is priced as when no model is named, or only one of its `aliases`. */
    usualModel: string;
    aliases?: RegExp;
    /** This command reports no tokens either. */
    isSilent?(command: string[]): boolean;
  };
  /** With no model named, it may pick a provider that the user never chose. */
  picksProvider?: true;
  /** The model that the user's own settings for the CLI name. `read` gives a file's text, or null. */
  configuredModel?(env: Record<string, string>, read: (path: string) => string | null): string | null;
  /** Matches the stdout line after which the CLI has nothing left to do but exit. */
  finalLine: RegExp | null;
  /** Globs that the CLI itself writes into a checkout. They are undone without blaming the agent. */
  litter: string[];
  /** For a CLI that would rewrite parts of a prompt. */
  escapePrompt?(prompt: string): string;
  invoke(call: AgentCall): Invocation;
  read(call: AgentCall): ReplyReader;
  /** One stdout line as a person would want it in a log, or null for noise. */
  narrate(line: string): string | null;
}
