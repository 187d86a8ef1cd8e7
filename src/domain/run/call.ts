import type { Conversation, Role, Usage } from './agent-reply.js';
import type { CallFailure } from './rotation.js';
import type { Spend } from './spend.js';

export type Parsed<T> = { kind: 'valid'; value: T } | { kind: 'invalid'; why: string };

/** One paid call, as the workflow asks for it. */
export interface Attempt {
  step: string;
  agent: string;
  role: Role;
  round: number;
  /** The commit that the checkout holds when the agent starts. */
  from: string;
  /** Which of the agents' checkouts it works in, where calls run side by side. The first is 0. */
  lane?: number;
  resume: Conversation | null;
  guidance: string[];
  /** Why the agent's last answer was invalid. */
  correction: string | null;
  deadlineMs: number;
  /** Its share of the budget. */
  budgetUsd: number | null;
  budgetTokens?: number | null;
}

export type CallOutcome<T> = { usage: Usage; durationMs: number } & (
  | { kind: 'answer'; answer: Parsed<T>; conversation: Conversation | null; endedAt: number }
  | CallFailure
);

/** Why a call gave nothing to use, or null if it did. */
export function failureOf(outcome: CallOutcome<unknown>): string | null {
  if (outcome.kind !== 'answer') return `${outcome.kind}: ${outcome.detail}`;
  return outcome.answer.kind === 'invalid' ? `invalid answer: ${outcome.answer.why}` : null;
}

/** What a call adds to its run's spend. One that never reached a model has no cost to report. */
export function spendOf({ kind, usage }: CallOutcome<unknown>): Omit<Spend, 'agentCalls'> {
  return { ...usage, costIsPartial: usage.costUsd === null && kind !== 'unusable' && kind !== 'rate-limit' };
}

export const isWriting = ({ role }: Pick<Attempt, 'role'>) => ['implement', 'fix', 'experiment'].includes(role);
