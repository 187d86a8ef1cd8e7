// What the steps of a round do to the work.
import { isConflict } from '../delivery/delivery.js';
import { describeGate, describeWeakening, type GateReport, type Gates, isGreen } from '../evidence/gate.js';
import { describeFinding, type Review, scoreOf, type Verdict } from '../evidence/review.js';
import { hasScreenshots } from '../evidence/ui.js';
import { type Snapshot, standingOf } from '../loop/candidate.js';
import type { WritingTask } from '../prompts/issue-briefs.js';
import { rollbackNotice, undoneNotice } from '../prompts/notices.js';
import { oneLine } from '../text/text.js';
import { type Work, withLesson } from './work.js';

export interface Written extends Snapshot {
  type: 'written';
  agent: string;
  task: WritingTask;
  changed: string[];
  /** Protected paths that the agent changed, and that were put back. */
  undone: string[];
  /** The agent's own word on what it did. */
  note: string;
}

export interface Gated {
  type: 'gated';
  gates: Gates;
  report: GateReport;
}

export interface Reviewed {
  type: 'reviewed';
  agent: string;
  review: Review;
  verdict: Verdict;
}

const GREEN_TREES_KEPT = 20;

/** Ranks the head, now that more is known about it, and keeps the best. */
function ranked(work: Work): Work {
  const standing = standingOf(work.head, work.best);
  if (standing === 'progress') return { ...work, best: work.head, progressedIn: work.round };
  return standing === 'tie' ? { ...work, best: work.head } : work;
}

export function afterWriting(before: Work, { agent, task, commit, tree, changed, undone, note }: Written): Work {
  const hasChanged = changed.length > 0;
  const what = hasChanged ? `changed ${oneLine(changed.join(', '), 150)}` : 'changed nothing';
  const work = {
    ...withLesson(before, `${agent} ${what}${note && `, and said: ${note}`}`),
    notices: undone.length > 0 ? [undoneNotice(undone)] : [],
    head: hasChanged ? { commit, tree, author: agent, gate: null, review: null } : before.head,
  };
  if (task.role === 'implement') {
    return {
      ...work,
      todo: work.todo.slice(1),
      progressedIn: hasChanged ? work.round : work.progressedIn,
      account: hasChanged && note ? [...work.account, note] : work.account,
    };
  }
  if (!task.gate) return work;
  // A conflict with no markers, such as a file deleted on one side, may be right as it is.
  const head = task.gate.objections.some(isConflict) ? { ...work.head, gate: null } : work.head;
  return { ...work, head, challenged: task.gate.weakenings.map(describeWeakening) };
}

export function afterGate(before: Work, { gates, report }: Gated): Work {
  const { tree, gate: firstTry, review } = before.head;
  const others = before.green.filter((known) => known.tree !== tree);
  const work = isGreen(report)
    ? { ...before, green: [...others, { tree, report }].slice(-GREEN_TREES_KEPT) }
    : withLesson(before, `gates ${describeGate(report)}`);
  const missedScreenshots = work.reviewStands && hasScreenshots(report) && !review?.sawScreenshots;
  return ranked({
    ...work,
    gates,
    regated: firstTry ? tree : work.regated,
    head: { ...work.head, gate: report, review: missedScreenshots ? null : review },
    reviewStands: work.reviewStands && !missedScreenshots,
  });
}

/** A head that its review ranks far below the best is rolled back to the best. */
export function afterReview(before: Work, { agent, review, verdict }: Reviewed): Work {
  const found = review.findings.slice(0, 3).map((finding) => oneLine(describeFinding(finding), 160));
  const lesson = `${agent}'s review scored ${scoreOf(review)}. ${found.join(' ')}`.trim();
  const work = ranked({ ...withLesson(before, lesson), head: { ...before.head, review } });
  if (verdict.kind === 'pass' || !work.best || standingOf(work.head, work.best) !== 'roll-back') return work;
  return { ...work, head: work.best, notices: [...work.notices, rollbackNotice(work.digest.slice(-2))] };
}
