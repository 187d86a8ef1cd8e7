import { isConflict } from '../../domain/delivery/delivery.js';
import { describeGate, describeWeakening, type GateReport, isGreen } from '../../domain/evidence/gate.js';
import { judgeReview } from '../../domain/evidence/review.js';
import { isReviewable } from '../../domain/loop/candidate.js';
import type { Ending } from '../../domain/run/result.js';
import { ownerOfRound } from '../../domain/run/rotation.js';
import { count } from '../../domain/text/text.js';
import type { Speaker } from '../run/ask-agent.js';
import { historyIsLong } from '../run/policies.js';
import { gateAgain, gateHead } from './gate.js';
import { review, write } from './steps.js';
import { requireWanted } from './watch-change.js';
import { type IssueRun, publish, type Work } from './work.js';

export type Outcome = 'accepted' | 'history-is-long' | Ending;

function hasStalled(run: IssueRun, work: Work): boolean {
  return work.round - work.progressedIn >= run.request.settings.maxConsecutiveFailures;
}

function passes(run: IssueRun, { head }: Work): boolean {
  return head.review !== null && judgeReview(head.review, run.request.settings.passingScore).kind === 'pass';
}

function blocked(run: IssueRun, work: Work, why: string): Outcome {
  const { gate, review } = work.best ?? work.head;
  const verdict = review && judgeReview(review, run.request.settings.passingScore);
  const reviewed = verdict?.kind === 'fail' ? `its review did not pass: ${verdict.why}` : 'it got no valid review';
  const left = gate && !isGreen(gate) ? `its gate is ${describeGate(gate)}` : reviewed;
  const reason = work.best ? `${why}. The best commit is kept; ${left}` : `${why}: the agents changed nothing`;
  return { status: 'blocked', reason };
}

async function implement(run: IssueRun, work: Work, owner: Speaker): Promise<void> {
  for (const subtask of work.todo) {
    const later = work.todo.slice(1).map(({ title }) => title);
    if (await write(run, work, owner, { role: 'implement', subtask, later })) work.progressedIn = work.round;
    work.todo = work.todo.slice(1);
    publish(run, work);
  }
}

async function fixGate(run: IssueRun, work: Work, owner: Speaker, gate: GateReport): Promise<void> {
  const changed = await write(run, work, owner, { role: 'fix', gate, review: null });
  work.challenged = gate.weakenings.map(describeWeakening);
  if (changed) return;
  // A conflict with no markers, such as a file deleted on one side, may be right as it is.
  if (gate.objections.some(isConflict)) work.head = { ...work.head, gate: null };
  else await gateAgain(run, work);
}

/** Returns whether the head was accepted. */
async function reviewAndFix(run: IssueRun, work: Work, owner: Speaker, gate: GateReport): Promise<boolean> {
  const reviewed = work.reviewStands ? { verdict: null, fixer: owner } : await review(run, work, owner, gate);
  if (reviewed?.verdict?.kind === 'pass') return true;
  // A fix that no later round could review would be money wasted.
  if (reviewed && work.round <= work.lastRound && (work.reviewStands || !hasStalled(run, work))) {
    await write(run, work, reviewed.fixer, { role: 'fix', gate: null, review: work.head.review });
  }
  return false;
}

export async function rotateUntilAccepted(run: IssueRun, work: Work, gatesReady: Promise<void>): Promise<Outcome> {
  for (;;) {
    const isImplemented = work.todo.length === 0;
    if (isImplemented && !work.head.gate) await gatesReady.then(() => gateHead(run, work));
    const { gate } = work.head;
    const reviewable = isImplemented && isReviewable(work.head, work.challenged);
    if (reviewable && work.reviewStands && passes(run, work)) return 'accepted';
    if (hasStalled(run, work))
      return blocked(run, work, `no progress in ${count(work.round - work.progressedIn, 'round')}`);
    const awaitsLastReview = work.round === work.lastRound && reviewable && !work.head.review;
    if (work.round >= work.lastRound && !awaitsLastReview) {
      return blocked(run, work, `out of rounds (${run.request.settings.maxRounds})`);
    }
    if (isImplemented && historyIsLong()) return 'history-is-long';

    await run.checkpoint();
    run.requireBudget();
    await requireWanted(run, work);
    run.update({ rounds: ++work.round });
    const owner = { agent: ownerOfRound(run.view.agents, work.round), conversation: null };
    if (!isImplemented || !gate) await implement(run, work, owner);
    else if (!reviewable) await fixGate(run, work, owner, gate);
    else if (await reviewAndFix(run, work, owner, gate)) return 'accepted';
    work.reviewStands = false;
  }
}
