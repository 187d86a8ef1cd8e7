import { sleep } from '@temporalio/workflow';
import type { Activities, Attempt, CallOutcome } from '../../activities/types.js';
import type { Parsed } from '../../domain/loop/answers.js';
import type { Conversation, Role } from '../../domain/run/agent-reply.js';
import { type CallFailure, nextAgent, remedyFor } from '../../domain/run/rotation.js';
import { duration } from '../../domain/text/text.js';
import { RunEnded } from './ending.js';
import { activities, LONGEST_RATE_LIMIT_MS } from './policies.js';
import type { Run } from './run.js';

export interface Speaker {
  agent: string;
  conversation: Conversation | null;
}

export interface Turn {
  role: Role;
  round: number;
  /** Starts the step's label, as in "round 2". */
  stage: string;
  /** Whose turn it is. Its conversation is resumed, unless another agent stands in. */
  wanted: Speaker;
  /** The agent that must not take this turn, because the work to be judged is its own. */
  author: string | null;
  from: string;
  /** An invalid answer is asked for once more. */
  askAgain: boolean;
  /** Guidance is repeated until an agent that can act on it has had it. */
  writes: boolean;
}

export interface Answered<T> extends Speaker {
  label: string;
  answer: Parsed<T>;
}

type Paid<T> = { label: string; outcome: CallOutcome<T> };
type Call<T> = (activities: Activities, attempt: Attempt) => Promise<CallOutcome<T>>;

async function availableAgent(run: Run, turn: Turn, since: number): Promise<string> {
  const names = run.request.settings.agents.map(({ name }) => name);
  for (;;) {
    await run.checkpoint();
    run.requireBudget();
    const next = nextAgent(names, run.state.roster, {
      wanted: turn.wanted.agent,
      author: turn.author,
      now: Date.now(),
    });
    if (next.kind === 'agent') return next.agent;
    if (next.kind === 'nobody') {
      const reasons = Object.entries(run.state.roster.dropped).map(([agent, why]) => `${agent}: ${why}`);
      throw new RunEnded({ status: 'failed', reason: `no agent is left (${reasons.join('; ')})` });
    }
    if (next.until - since > LONGEST_RATE_LIMIT_MS) {
      throw new RunEnded({ status: 'blocked', reason: `rate limits last for over ${duration(LONGEST_RATE_LIMIT_MS)}` });
    }
    await run.wait(`a rate limit, until ${new Date(next.until).toISOString()}`, next.until - Date.now());
  }
}

async function payFor<T>(run: Run, turn: Turn, who: Speaker, correction: string | null, call: Call<T>) {
  const { agents, timeouts, budget } = run.request.settings;
  const { role, round, from } = turn;
  const label = `${turn.stage} · ${who.agent} · ${role}`;
  const guidance = [...run.state.guidance];
  run.spend({ agentCalls: 1 });
  const attempt: Attempt = {
    step: run.beginJob(label, agents.find(({ name }) => name === who.agent)?.kind),
    agent: who.agent,
    role,
    round,
    from,
    resume: who.conversation,
    guidance,
    correction,
    deadlineMs: run.withinTime(timeouts.agentMs),
    budgetUsd: budget.usd === null ? null : budget.usd - (run.spentInAll.costUsd ?? 0),
  };
  const outcome = await call(activities(label), attempt).catch((error) => {
    // Cut short, as by an abort: what it had spent by then is unknown.
    run.spend({ costIsPartial: true });
    throw error;
  });
  const { usage, durationMs } = outcome;
  const isFree = outcome.kind === 'unusable' || outcome.kind === 'rate-limit';
  run.spend({ ...usage, costIsPartial: usage.costUsd === null && !isFree });
  if (budget.usd !== null && usage.costUsd === null && outcome.kind === 'answer') {
    run.remark(
      `${who.agent} reports no cost, so the dollar budget does not count it. Set budget.tokens or budget.time.`,
    );
  }
  if (outcome.kind === 'answer' && turn.writes) run.state.guidance.splice(0, guidance.length);
  const invalid = outcome.kind === 'answer' && outcome.answer.kind === 'invalid' ? outcome.answer.why : null;
  const failure =
    outcome.kind === 'answer' ? invalid && `invalid answer: ${invalid}` : `${outcome.kind}: ${outcome.detail}`;
  run.record({ type: 'call', label, agent: who.agent, role, usage, durationMs, failure });
  if (budget.usd !== null || budget.tokens !== null) await run.tellBatch();
  return { label, outcome };
}

async function recover(run: Run, agent: string, failure: CallFailure, times: number): Promise<void> {
  const remedy = remedyFor(failure, times, run.request.settings);
  if (remedy.kind === 'bench') {
    run.holdBack({ [agent]: Date.now() + remedy.forMs });
    await run.tellBatch();
  }
  if (remedy.kind === 'retry' && remedy.afterMs > 0) await sleep(run.withinTime(remedy.afterMs));
  if (remedy.kind === 'drop') {
    run.requireBudget();
    run.state.roster.dropped[agent] = failure.detail;
    run.remark(`${agent} was dropped: ${failure.detail}`);
  }
}

/** Gets one answer: from the agent whose turn it is or a stand-in, through retries and waits, within budget. */
export async function askAgent<T>(run: Run, turn: Turn, call: Call<T>): Promise<Answered<T>> {
  const failures = new Map<string, number>();
  let since = Date.now();
  let { wanted } = turn;
  let correction: string | null = null;
  for (;;) {
    const clockStart = run.state.clockStart;
    const agent = await availableAgent(run, turn, since);
    since += run.state.clockStart - clockStart;
    const who: Speaker = agent === wanted.agent ? wanted : { agent, conversation: null };
    const paid: Paid<T> = await payFor(run, turn, who, correction, call);
    const { label, outcome } = paid;
    if (outcome.kind === 'answer') {
      const { answer, conversation } = outcome;
      if (answer.kind === 'valid' || !turn.askAgain || correction !== null)
        return { agent, conversation, label, answer };
      wanted = { agent, conversation };
      correction = answer.why;
      continue;
    }
    if (correction !== null && outcome.kind !== 'lost' && outcome.kind !== 'rate-limit') {
      return { agent, conversation: null, label, answer: { kind: 'invalid', why: correction } };
    }
    // A failed call's edits are thrown away, so a conversation that remembers them would mislead.
    wanted = { agent: wanted.agent, conversation: null };
    const times = (failures.get(`${agent} ${outcome.kind}`) ?? 0) + 1;
    failures.set(`${agent} ${outcome.kind}`, times);
    await recover(run, agent, outcome, times);
  }
}
