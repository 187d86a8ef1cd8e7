import type { GateReport } from '../../domain/evidence/gate.js';
import { describeFinding, judgeReview, type Review, scoreOf, type Verdict } from '../../domain/evidence/review.js';
import { hasScreenshots } from '../../domain/evidence/ui.js';
import type { WritingTask } from '../../domain/prompts/issue-briefs.js';
import { rollbackNotice, undoneNotice } from '../../domain/prompts/notices.js';
import { oneLine } from '../../domain/text/text.js';
import { askAgent, type Speaker } from '../run/ask-agent.js';
import { backgroundOf, type IssueRun, publish, rankHead, remember, type Work } from './work.js';

const SELF_REVIEWED = 'self-reviewed: no second agent was available.';

function turnOf(work: Work, wanted: Speaker) {
  return { round: work.round, stage: `round ${work.round}`, wanted, from: work.head.commit };
}

/** One agent call that may write, and its commit. Returns whether anything changed. */
export async function write(run: IssueRun, work: Work, wanted: Speaker, task: WritingTask): Promise<boolean> {
  const turn = { ...turnOf(work, wanted), role: task.role, author: null, askAgain: false, writes: true };
  const { agent, answer } = await askAgent(run, turn, (call, attempt) =>
    call.writeCode(run.key, attempt, backgroundOf(work), task),
  );
  if (answer.kind === 'invalid') return false;
  const { commit, tree, changed, undone, note } = answer.value;
  work.notices = [];
  if (undone.length > 0) {
    work.notices.push(undoneNotice(undone));
    run.remark(
      `Edits to protected paths were undone: ${oneLine(undone.join(', '), 200)}. --allow <glob> permits them.`,
    );
  }
  const what = changed.length > 0 ? `changed ${oneLine(changed.join(', '), 150)}` : 'changed nothing';
  remember(work, `${agent} ${what}${note && `, and said: ${note}`}`);
  if (changed.length > 0 && note && task.role === 'implement') work.account.push(note);
  if (changed.length > 0) work.head = { commit, tree, author: agent, gate: null, review: null };
  publish(run, work);
  return changed.length > 0;
}

function rollBack(run: IssueRun, work: Work): void {
  if (!work.best) return;
  work.notices.push(rollbackNotice(work.digest.slice(-2)));
  work.head = work.best;
  run.say(`Round ${work.round}: rolled back to the best commit, ${work.best.commit.slice(0, 8)}.`);
}

/** Has the head reviewed, and returns the verdict and who is to fix the findings. Null when no valid answer came. */
export async function review(
  run: IssueRun,
  work: Work,
  wanted: Speaker,
  gate: GateReport,
): Promise<{ verdict: Verdict; fixer: Speaker } | null> {
  const { author, commit } = work.head;
  const turn = { ...turnOf(work, wanted), role: 'review', author, askAgain: true, writes: false } as const;
  const { agent, conversation, label, answer } = await askAgent(run, turn, (call, attempt) =>
    call.reviewChange(run.key, attempt, backgroundOf(work), gate),
  );
  if (answer.kind === 'invalid') return null;
  const review: Review = hasScreenshots(gate) ? { ...answer.value, sawScreenshots: true } : answer.value;
  const verdict = judgeReview(review, run.request.settings.passingScore);
  if (agent === author) run.remark(SELF_REVIEWED);
  const found = review.findings.slice(0, 3).map((finding) => oneLine(describeFinding(finding), 160));
  remember(work, `${agent}'s review scored ${scoreOf(review)}. ${found.join(' ')}`.trim());
  work.head = { ...work.head, review };
  const standing = rankHead(run, work);
  run.record({ type: 'review', label, round: work.round, agent, commit, review, verdict });
  if (verdict.kind === 'pass' || standing !== 'roll-back') return { verdict, fixer: { agent, conversation } };
  rollBack(run, work);
  // The reviewer's conversation is about a tree that is gone.
  return { verdict, fixer: { agent, conversation: null } };
}
