import type { AgentFailure } from '../../domain/run/agent-reply.js';
import { clip } from '../../domain/text/text.js';
import type { AgentExit } from './adapter.js';

/** EX_TEMPFAIL. */
const TRY_LATER = 75;
const DETAIL_CHARS = 600;
/** The shell's codes for "cannot be run" and "not found". */
const CANNOT_START = [126, 127];
/** A bad key, no credit, no access, no such model. */
const REFUSED = [401, 402, 403, 404];
/** How the CLIs word an outage for which they give no status. */
const UNREACHABLE = new RegExp(
  [
    'overloaded|at capacity|high demand|service unavailable|bad gateway|gateway time-?out|internal server error',
    'connection (?:error|failed|refused|reset|closed|lost)|(?:unable to|cannot) connect|network error|fetch failed',
    'stream disconnected|error sending request|error while reading the server response|request timed out',
    'socket hang up|\\b(?:ECONN(?:REFUSED|RESET)|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|E(?:NET|HOST)UNREACH)\\b',
  ].join('|'),
  'i',
);

/** A detail enters history, so it stays short. */
export function brief(text: string): string {
  return clip(text.trim(), DETAIL_CHARS);
}

/** What an error from the model's provider means for the run. `message` is the CLI's report, never an answer. */
export function failureOfStatus(status: number | null, message: string, retryAfterMs: number | null): AgentFailure {
  const detail = brief(message);
  if (status === 429) return { kind: 'rate-limit', detail, retryAfterMs };
  if (status === 413) return { kind: 'overflow', detail };
  if (status === null ? UNREACHABLE.test(message) : status >= 500 || status === 408) return { kind: 'outage', detail };
  return { kind: status !== null && REFUSED.includes(status) ? 'unusable' : 'fault', detail };
}

function ending({ code, stopped }: AgentExit): string {
  if (stopped === 'deadline') return 'ran out of time';
  if (stopped === 'idle') return 'showed no sign of work';
  if (code === 0 || stopped === 'lingered') return 'ended without an answer';
  return code === null ? 'was ended by a signal' : `exited with code ${code}`;
}

export function timedOut({ stopped }: AgentExit): boolean {
  return stopped === 'deadline' || stopped === 'idle';
}

/** The failure of a process that reported neither an answer nor an error. */
export function failureOfExit(exit: AgentExit): AgentFailure {
  const stderr = exit.stderrTail.trim().slice(-DETAIL_CHARS);
  const detail = stderr ? `${ending(exit)}: ${stderr}` : ending(exit);
  if (timedOut(exit)) return { kind: 'timeout', detail };
  return { kind: exit.code !== null && CANNOT_START.includes(exit.code) ? 'unusable' : 'fault', detail };
}

/** The same, for a command whose exit code can ask for a later try. */
export function failureOrLimit(exit: AgentExit): AgentFailure {
  const failure = failureOfExit(exit);
  return exit.code === TRY_LATER ? { kind: 'rate-limit', detail: failure.detail, retryAfterMs: null } : failure;
}
