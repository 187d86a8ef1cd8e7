export type Role = 'plan' | 'implement' | 'review' | 'fix' | 'experiment' | 'audit' | 'judge' | 'prd' | 'split';

/** What one call used. Null means that the agent did not say. */
export interface Usage {
  tokens: number | null;
  costUsd: number | null;
  /** Some or all of the cost was worked out from tokens and a price list. */
  costIsEstimate?: true;
}

/** Tokens by their price. `input` includes the cached ones. */
export interface TokenCounts {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** Enough to resume a conversation. Some CLIs report running totals, so those so far come along. */
export interface Conversation {
  id: string;
  totals: Usage;
  counts?: TokenCounts;
}

export type AgentFailure =
  /** Worth another try: a crash, an unexplained exit code. */
  | { kind: 'fault'; detail: string }
  /** The provider is down, overloaded or out of reach. */
  | { kind: 'outage'; detail: string }
  /** It stopped at the dollars that it was allowed. */
  | { kind: 'spent'; detail: string }
  | { kind: 'timeout'; detail: string }
  | { kind: 'rate-limit'; detail: string; retryAfterMs: number | null }
  /** A bad login or a missing binary: no retry can help. */
  | { kind: 'unusable'; detail: string }
  | { kind: 'overflow'; detail: string };

export type AgentReply = { usage: Usage } & (
  | { kind: 'answer'; text: string; conversation: Conversation | null }
  | AgentFailure
);

/** A custom agent may end its answer with a line that says what it used. */
export function withoutUsage(answer: string): string {
  return answer.replace(/(?:^|\n)\{\s*"usage".*\s*$/, '');
}
