import { type PrdRequest, type PrdResult, type PrdView, prdResultOf } from '../../domain/prd/run.js';
import type { Signed } from '../../domain/run/request.js';
import type { Ending } from '../../domain/run/result.js';
import { ownerOfRound } from '../../domain/run/rotation.js';
import { PRD_RULES, type PrdEvent } from '../../domain/state/prd.js';
import type { RunState } from '../../domain/state/run.js';
import { askAgent } from '../run/ask-agent.js';
import { conduct } from '../run/conduct.js';
import { activities } from '../run/policies.js';
import type { Run } from '../run/run.js';

async function steps(run: Run<PrdRequest, PrdView, never, PrdEvent>): Promise<Ending> {
  const { task, settings } = run.request;
  const prepared = await activities('prepare').preparePrd(run.key);
  if (!prepared) return { status: 'completed', reason: null };
  const agents = settings.agents.map(({ name }) => name);
  const wanted = { agent: ownerOfRound(agents, 1), conversation: null };
  const turn = { role: task.role, round: 1, stage: 'drafting', wanted, author: null, from: prepared.base };
  const { agent, answer } = await askAgent(run, { ...turn, askAgain: true, writes: false }, (call, attempt) =>
    call.answerPrd(run.key, attempt),
  );
  if (answer.kind === 'invalid') return { status: 'failed', reason: `${agent} gave no usable answer: ${answer.why}` };
  run.apply({ type: 'answered', file: answer.value.path });
  return { status: 'completed', reason: null };
}

/** Writes a PRD, or splits one into issues that the client then offers to create. */
export async function PrdWorkflow(input: Signed<PrdRequest>, carried?: RunState<PrdView, never>): Promise<PrdResult> {
  return prdResultOf(await conduct(PRD_RULES, steps, input, carried));
}
