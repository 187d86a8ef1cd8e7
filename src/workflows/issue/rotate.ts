import { doubtsToMend } from '../../domain/evidence/verdict.js';
import { ownerOfRound } from '../../domain/run/rotation.js';
import { awaitsWriter, hasStalled, judgeWork, nextDuty } from '../../domain/state/progress.js';
import type { Speaker } from '../run/ask-agent.js';
import { RunEnded } from '../run/ending.js';
import { historyIsLong } from '../run/policies.js';
import { review, write } from './calls.js';
import { gateHead } from './gate.js';
import { requireWanted } from './poll-change.js';
import type { IssueRun } from './run.js';
import { hasTaskChanged } from './tracker.js';

async function implement(run: IssueRun, speaker: Speaker): Promise<void> {
  while (!run.work.question) {
    const [subtask, ...rest] = run.work.todo;
    if (!subtask) return;
    const later = rest.map(({ title }) => title);
    run.apply(await write(run, speaker, { role: 'implement', subtask, later }));
  }
}

async function fixFindings(run: IssueRun, fixer: Speaker): Promise<void> {
  // A fix that no later round could review would be money wasted.
  const { round, lastRound, head, challenged } = run.work;
  if (round > lastRound || !head.review) return;
  run.apply(
    await write(run, fixer, { role: 'fix', gate: null, review: head.review, doubts: doubtsToMend(head, challenged) }),
  );
}

async function reviewAndFix(run: IssueRun, speaker: Speaker): Promise<void> {
  await hasTaskChanged(run);
  const { round, head } = run.work;
  // An edit to the issue may have outdated the gate.
  const answered = head.gate && (await review(run, speaker, head.gate));
  if (!answered) return;
  const { reviewed, label, conversation } = answered;
  run.apply(reviewed);
  run.record({ ...reviewed, type: 'review', label, round, commit: head.commit });
  if (reviewed.verdict.kind === 'pass') return run.apply({ type: 'accepted' });
  const { commit } = run.work.head;
  const isRolledBack = commit !== head.commit;
  if (isRolledBack) run.log(`Round ${round}: rolled back to the best commit, ${commit.slice(0, 8)}.`);
  if (hasStalled(run.work, run.request.settings)) return;
  // After a rollback, the reviewer's conversation is about a tree that is gone.
  await fixFindings(run, { agent: reviewed.agent, conversation: isRolledBack ? null : conversation });
}

/** In each round one agent implements, mends a red gate, or reviews and then fixes what it found. */
async function playRound(run: IssueRun): Promise<void> {
  await run.heedPause();
  run.requireBudget();
  await requireWanted(run);
  const duty = nextDuty(run.work);
  run.apply({ type: 'round-begun' });
  const speaker = { agent: ownerOfRound(run.view.agents, run.work.round), conversation: null };
  switch (duty.kind) {
    case 'implement':
      return implement(run, speaker);
    case 'revise':
      return run.apply(await write(run, speaker, { role: 'fix' }));
    case 'fix-gate':
      return run.apply(await write(run, speaker, { role: 'fix', gate: duty.gate }));
    case 'fix-findings':
      return fixFindings(run, speaker);
    case 'review':
      return reviewAndFix(run, speaker);
  }
}

/** Returns once the head has passed its gates and its review. Ends the run if it never will. */
export async function rotateUntilAccepted(run: IssueRun, baseline: Promise<void>): Promise<void> {
  while (!run.work.accepted) {
    const isImplemented = !awaitsWriter(run.work) && !run.work.question;
    if (isImplemented && !run.work.head.gate) await baseline.then(() => gateHead(run));
    const judged = judgeWork(run.work, run.request);
    if (judged.kind === 'ended') throw new RunEnded(judged.ending);
    if (judged.kind === 'flawed') return run.apply({ type: 'best-accepted' });
    if (judged.kind === 'passed') return run.apply({ type: 'accepted' });
    if (isImplemented && historyIsLong()) await run.continueAsNew();
    await playRound(run);
  }
}
