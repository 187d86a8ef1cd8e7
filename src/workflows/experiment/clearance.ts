// Whose word a change needs before it is kept: another agent's, and under `human_review` the owner's.
import { auditorOf } from '../../domain/experiment/lab.js';
import { describeAudit } from '../../domain/experiment/trial.js';
import { figure } from '../../domain/text/text.js';
import { askAgent } from '../run/ask-agent.js';
import { type Lane, sideBySide } from '../run/side-by-side.js';
import { type Entrant, type Placed, publishPending } from './entrant.js';
import type { ExperimentRun } from './run.js';
import { stageOf } from './scale.js';

async function audit(
  run: ExperimentRun,
  { iteration, author }: Entrant,
  { trial, base, before, weighed }: Placed,
  lane: Lane,
) {
  const wanted = { agent: auditorOf(run.request, author), conversation: null };
  const turn = { round: iteration, stage: stageOf(iteration), from: trial.commit, askAgain: true, writes: false };
  const claim = { base, before, after: weighed.metric ?? before, hypothesis: trial.hypothesis };
  const { agent, answer } = await askAgent(run, { ...turn, role: 'audit', wanted, author, lane }, (call, attempt) =>
    call.auditChange(run.key, attempt, claim),
  );
  const found = answer.kind === 'valid' ? answer.value : { genuine: null, reason: `${agent} gave no valid answer` };
  if (found.genuine === null) run.note(`A gain is ${describeAudit(found)}.`);
  else if (agent === author) run.note('self-audited: no second agent was available.');
  return found;
}

async function askOwner(run: ExperimentRun, { trial, before, weighed }: Placed): Promise<boolean> {
  const measured = `${figure(weighed.metric ?? before)} against ${figure(before)}`;
  const question = `your word on ${trial.commit.slice(0, 7)}, "${trial.hypothesis}" (${measured}): autoresearch approve [--reject] ${run.request.id}`;
  run.apply({ type: 'decision-asked' });
  await run.callForPerson(question);
  const decision = await run.waitingFor(question, () => run.awaitDecision());
  run.apply({ type: 'decision-used' });
  return decision === 'approve';
}

export function isCleared({ request }: ExperimentRun, { audit, isApproved }: Entrant): boolean {
  return audit !== null && audit.genuine !== false && (isApproved ?? request.research.keepPolicy !== 'human_review');
}

/** Stops at the first change that is overruled, since what lies on top of it must be measured again. */
export async function seekClearance(run: ExperimentRun, chain: Entrant[], entrants: Entrant[]): Promise<void> {
  const unaudited = chain.filter((entrant) => !entrant.audit);
  await sideBySide(unaudited, unaudited.length, async (entrant, lane) => {
    // By itself, so that no change is blamed for one under it.
    if (entrant.alone) entrant.audit = await audit(run, entrant, entrant.alone, lane);
    publishPending(run, entrants);
  });
  for (const entrant of chain) {
    if (!isCleared(run, entrant) && entrant.audit?.genuine !== false && entrant.placed)
      entrant.isApproved = await askOwner(run, entrant.placed);
    if (!isCleared(run, entrant)) return;
  }
}
