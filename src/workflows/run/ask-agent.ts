import { sleep } from '@temporalio/workflow';
import type { Activities } from '../../activities/types.js';
import type { Conversation, Role } from '../../domain/run/agent-reply.js';
import { type Attempt, type CallOutcome, failureOf, isWriting, type Parsed } from '../../domain/run/call.js';
import { type CallFailure, type NextAgent, nextAgent, remedyFor } from '../../domain/run/rotation.js';
import type { Share } from '../../domain/run/share.js';
import { duration } from '../../domain/text/text.js';
import { RunEnded } from './ending.js';
import { activities, LONGEST_RATE_LIMIT_MS } from './policies.js';
import { releaseShare, reserve } from './reserve.js';
import type { Run } from './run.js';
import type { Lane } from './side-by-side.js';

export interface Speaker {
  agent: string;
  conversation: Conversation | null;
}

export interface Turn {
  role: Role;
  round: number;
  /** Starts the step's label, as in "round 2". */
  stage: string;
  /** Whose turn it is. Its conversation is resumed, unless another agent takes the turn. */
  wanted: Speaker;
  /** The agent that must not take this turn, because the work to be judged is its own. */
  author: string | null;
  from: string;
  /** An invalid answer is asked for once more. */
  askAgain: boolean;
  /** An experiment's guidance is repeated until an agent that can act on it has had it. */
  writes: boolean;
  /** Its place among calls that run side by side, as `sideBySide` gives it. */
  lane?: Lane;
}

export interface Answered<T> extends Speaker {
  label: string;
  answer: Parsed<T>;
}

type Paid<T> = { agent: string; label: string; outcome: CallOutcome<T> };
export type Call<T> = (activities: Activities, attempt: Attempt) => Promise<CallOutcome<T>>;

/** Failures that say nothing about the agent's answer. */
const INTERRUPTIONS: CallFailure['kind'][] = ['lost', 'rate-limit', 'outage', 'spent'];

function nextFor(run: Run, { wanted, author }: Turn): NextAgent {
  const names = run.request.settings.agents.map(({ name }) => name);
  return nextAgent(names, run.state.roster, { wanted: wanted.agent, author, now: Date.now() });
}

/** Waits until an agent can take the turn. `obstacle` says why none can, as in "a rate limit". */
async function availableAgent(run: Run, turn: Turn, askedAtMs: number, obstacle: string): Promise<string> {
  for (;;) {
    await run.heedPause();
    run.requireBudget();
    const next = nextFor(run, turn);
    if (next.kind === 'agent') return next.agent;
    if (next.kind === 'nobody') {
      const reasons = Object.entries(run.state.roster.dropped).map(([agent, why]) => `${agent}: ${why}`);
      const publicReason = 'no agent is left';
      throw new RunEnded({ status: 'failed', reason: `${publicReason} (${reasons.join('; ')})`, publicReason });
    }
    if (run.elapsedMs - askedAtMs + (next.until - Date.now()) > LONGEST_RATE_LIMIT_MS) {
      throw new RunEnded({
        status: 'blocked',
        reason: `${obstacle} lasts for over ${duration(LONGEST_RATE_LIMIT_MS)}`,
      });
    }
    await run.wait(`${obstacle}, until ${new Date(next.until).toISOString()}`, next.until - Date.now());
  }
}

/** An agent that can take the turn now, with its share of the budget reserved. */
async function fundedAgent(run: Run, turn: Turn, askedAtMs: number, obstacle: string) {
  for (;;) {
    const agent = await availableAgent(run, turn, askedAtMs, obstacle);
    const share = await reserve(run, { agent, writes: isWriting(turn) }, turn.lane?.of);
    // The batch's answer also tells of the rate limits that its other runs have met.
    const next = nextFor(run, turn);
    const isReady = next.kind === 'agent' && next.agent === agent && run.state.pause === null && !run.exhaustion;
    if (share && isReady) return { agent, share };
    await releaseShare(run, share);
  }
}

function labelOf({ stage, role }: Turn, agent: string): string {
  return `${stage} · ${agent} · ${role}`;
}

function beginCall(run: Run, turn: Turn, who: Speaker, correction: string | null, share: Share): Attempt {
  const { agents, timeouts } = run.request.settings;
  const { role, round, from } = turn;
  run.apply({ type: 'call-begun' });
  const adapter = agents.find(({ name }) => name === who.agent)?.kind;
  return {
    step: run.beginJob(labelOf(turn, who.agent), { adapter }),
    agent: who.agent,
    role,
    round,
    from,
    lane: turn.lane?.index,
    resume: who.conversation,
    guidance: run.state.guidance,
    correction,
    deadlineMs: run.withinTime(timeouts.agentMs),
    budgetUsd: share.costUsd,
    budgetTokens: share.tokens,
  };
}

async function awaitCall<T>(
  run: Run,
  turn: Turn,
  attempt: Attempt,
  call: Call<T>,
  share: Share | null = null,
): Promise<Paid<T>> {
  const { agent, role } = attempt;
  const label = labelOf(turn, agent);
  const outcome = await call(activities(label), attempt).catch((error) => {
    run.apply({ type: 'call-cut-short' });
    run.apply({ type: 'share-released', share });
    throw error;
  });
  const guidanceUsed = outcome.kind === 'answer' && turn.writes ? attempt.guidance : [];
  run.apply({ type: 'call-ended', agent, writes: isWriting(attempt), outcome, guidanceUsed });
  const { usage, durationMs } = outcome;
  run.record({ type: 'call', label, agent, role, usage, durationMs, failure: failureOf(outcome) });
  await releaseShare(run, share);
  return { agent, label, outcome };
}

/** The call that was made for this turn before the run was carried over, if there was one. */
async function collectBegun<T>(run: Run, turn: Turn, call: Call<T>): Promise<Paid<T> | null> {
  const [begun] = run.state.begun;
  if (begun?.kind !== 'call' || begun.attempt.role !== turn.role || begun.attempt.from !== turn.from) return null;
  run.apply({ type: 'job-taken-up' });
  const { attempt, outcome } = begun;
  if (!outcome) return awaitCall(run, turn, attempt, call);
  return { agent: attempt.agent, label: labelOf(turn, attempt.agent), outcome };
}

async function recover(run: Run, agent: string, failure: CallFailure, times: number): Promise<void> {
  const remedy = remedyFor(failure, times, run.request.settings);
  if (remedy.kind === 'bench') {
    run.apply({ type: 'agent-benched', agent, until: Date.now() + remedy.forMs });
    await run.tellBatch();
  }
  if (remedy.kind === 'retry' && remedy.afterMs > 0) await sleep(run.withinTime(remedy.afterMs));
  if (remedy.kind === 'drop') {
    run.requireBudget();
    run.apply({ type: 'agent-dropped', agent, why: failure.detail });
  }
}

/** Gets one answer: from the agent whose turn it is or from another, through retries and waits, within budget. */
export async function askAgent<T>(run: Run, turn: Turn, call: Call<T>): Promise<Answered<T>> {
  const failures = new Map<string, number>();
  // On the run's own clock, which stands still during a pause.
  const askedAtMs = run.elapsedMs;
  let { wanted } = turn;
  let correction: string | null = null;
  let obstacle = 'a rate limit';
  const pay = async () => {
    const { agent, share } = await fundedAgent(run, turn, askedAtMs, obstacle);
    const who: Speaker = agent === wanted.agent ? wanted : { agent, conversation: null };
    return awaitCall(run, turn, beginCall(run, turn, who, correction, share), call, share);
  };
  for (;;) {
    const { agent, label, outcome }: Paid<T> = (await collectBegun(run, turn, call)) ?? (await pay());
    if (outcome.kind === 'answer') {
      const { answer, conversation } = outcome;
      if (answer.kind === 'valid' || !turn.askAgain || correction !== null)
        return { agent, conversation, label, answer };
      wanted = { agent, conversation };
      correction = answer.why;
      continue;
    }
    if (correction !== null && !INTERRUPTIONS.includes(outcome.kind)) {
      return { agent, conversation: null, label, answer: { kind: 'invalid', why: correction } };
    }
    // A conversation that has failed may fail again, as one that has overflowed would.
    wanted = { agent: wanted.agent, conversation: null };
    const times = (failures.get(`${agent} ${outcome.kind}`) ?? 0) + 1;
    failures.set(`${agent} ${outcome.kind}`, times);
    obstacle = outcome.kind === 'outage' ? "a provider's outage" : 'a rate limit';
    await recover(run, agent, outcome, times);
  }
}

/** For a call whose answer is its edits, and so cannot be invalid. */
export function resultOfEdits<T>({ label, answer }: Answered<T>): T {
  if (answer.kind === 'invalid') throw new Error(`${label} has no result: ${answer.why}`);
  return answer.value;
}
