import { firstPrdView, type PrdRequest, type PrdResult, type PrdView, prdResultOf } from '../../domain/prd/run.js';
import type { Signed } from '../../domain/run/request.js';
import type { Ending } from '../../domain/run/result.js';
import { ownerOfRound } from '../../domain/run/rotation.js';
import { admit } from '../run/admit.js';
import { askAgent } from '../run/ask-agent.js';
import { activities } from '../run/policies.js';
import { firstState, Run } from '../run/run.js';

async function answer(run: Run<PrdRequest, PrdView>): Promise<Ending> {
  const { task, settings } = run.request;
  const from = await activities('prepare').preparePrd(run.key);
  if (from === null) return { status: 'completed', reason: null };
  const agents = settings.agents.map(({ name }) => name);
  const wanted = { agent: ownerOfRound(agents, 1), conversation: null };
  const turn = { role: task.role, round: 1, stage: 'drafting', wanted, author: null, from };
  const { agent, answer } = await askAgent(run, { ...turn, askAgain: true, writes: false }, (call, attempt) =>
    call.answerPrd(run.key, attempt),
  );
  if (answer.kind === 'invalid') return { status: 'failed', reason: `${agent} gave no usable answer: ${answer.why}` };
  run.update({ file: answer.value });
  if (answer.value !== task.file) run.remark(`${task.file} was created meanwhile, and is left as it is.`);
  return { status: 'completed', reason: null };
}

/** Writes a PRD, or splits one into issues that the client then offers to create. */
export async function PrdWorkflow(input: Signed<PrdRequest>): Promise<PrdResult> {
  await admit(input, undefined);
  const run = new Run(input.request, firstState(firstPrdView(input.request)));
  const ending = await run.abortable(() => answer(run));
  await run.end(ending, 'clear up', (steps) => steps.closePrd(run.key));
  return prdResultOf(run.view);
}
