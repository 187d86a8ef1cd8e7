import type { AgentFailure } from './agent-reply.js';
import type { Settings } from './settings.js';

/** Which agents cannot take a turn, and why. */
export interface Roster {
  dropped: Record<string, string>;
  /** When each agent that is rate-limited, or whose provider is down, may be tried again, in epoch milliseconds. */
  limitedUntil: Record<string, number>;
}

export type NextAgent = { kind: 'agent'; agent: string } | { kind: 'wait'; until: number } | { kind: 'nobody' };

export function ownerOfRound(agents: string[], round: number): string {
  return agents[(round - 1) % agents.length] ?? '';
}

/** The first agent from `wanted` on that can work now. `author` is passed over unless no other is left at all. */
export function nextAgent(
  agents: string[],
  roster: Roster,
  turn: { wanted: string; author: string | null; now: number },
): NextAgent {
  const start = Math.max(0, agents.indexOf(turn.wanted));
  const left = [...agents.slice(start), ...agents.slice(0, start)].filter(
    (agent) => !Object.hasOwn(roster.dropped, agent),
  );
  const eligible = left.length > 1 ? left.filter((agent) => agent !== turn.author) : left;
  if (eligible.length === 0) return { kind: 'nobody' };
  const freeAt = (agent: string) => roster.limitedUntil[agent] ?? 0;
  const agent = eligible.find((name) => freeAt(name) <= turn.now);
  return agent ? { kind: 'agent', agent } : { kind: 'wait', until: Math.min(...eligible.map(freeAt)) };
}

/** A job that vanished without a result, as in a reboot, is not the agent's fault. */
export type CallFailure = AgentFailure | { kind: 'lost'; detail: string };

export type Remedy = { kind: 'retry'; afterMs: number } | { kind: 'bench'; forMs: number } | { kind: 'drop' };

const LONGEST_BACKOFF_MS = 60_000;
const LONGEST_BLIND_WAIT_MS = 30 * 60_000;
const MOST_LOST_JOBS = 10;
/** How often a call that has stopped at its share is tried again. Each try gets twice the share of the last. */
const MOST_STOPS_AT_SHARE = 5;
/** As a multiple of `timeouts.retryMs`, so five minutes by default. */
const LONGEST_OUTAGE_WAIT = 300;

/** `times` counts this kind of failure by this agent in this call, the present one included. */
export function remedyFor(failure: CallFailure, times: number, settings: Settings): Remedy {
  const { retryMs, rateLimitMs } = settings.timeouts;
  const doubled = (first: number, longest: number) => Math.max(first, Math.min(first * 2 ** (times - 1), longest));
  const retry = (allowed: number, afterMs: number): Remedy =>
    times <= allowed ? { kind: 'retry', afterMs } : { kind: 'drop' };
  switch (failure.kind) {
    case 'unusable':
      return { kind: 'drop' };
    case 'rate-limit':
      return {
        kind: 'bench',
        forMs: Math.max(
          failure.retryAfterMs ?? doubled(rateLimitMs, LONGEST_BLIND_WAIT_MS),
          doubled(retryMs, rateLimitMs),
        ),
      };
    // A blip is sat out as a fault is. After that the next agent stands in, and this one is tried now and then.
    case 'outage':
      return times <= settings.maxRetries
        ? { kind: 'retry', afterMs: doubled(retryMs, LONGEST_BACKOFF_MS) }
        : { kind: 'bench', forMs: doubled(retryMs, Math.min(LONGEST_OUTAGE_WAIT * retryMs, LONGEST_BLIND_WAIT_MS)) };
    case 'spent':
      return retry(MOST_STOPS_AT_SHARE, 0);
    case 'lost':
      return retry(MOST_LOST_JOBS, 0);
    // These two have used a whole timeout or context window each, so they get fewer tries.
    case 'timeout':
      return retry(Math.min(1, settings.maxRetries), 0);
    case 'overflow':
      return retry(2, 0);
    case 'fault':
      return retry(settings.maxRetries, doubled(retryMs, LONGEST_BACKOFF_MS));
  }
}
