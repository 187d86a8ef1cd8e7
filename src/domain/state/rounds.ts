// What the steps of a round do to the work.
import { isConflict } from '../delivery/delivery.js';
import { describeGate, type GateReport, type Gates, isGreen, isUiUnchecked, redRuns } from '../evidence/gate.js';
import type { Probe } from '../evidence/probe.js';
import {
  defectsOf,
  describeFinding,
  failedProbesOf,
  failingReasons,
  type Review,
  scoreOf,
  type Verdict,
} from '../evidence/review.js';
import { hasScreenshots } from '../evidence/ui.js';
import { coversDoubts } from '../evidence/verdict.js';
import { agentFlowsOf, type Candidate, isSameTree, keptBack, rankingOf, type Snapshot } from '../loop/candidate.js';
import type { Handover } from '../loop/handover.js';
import { isSameEdit, type Withheld, withEdits } from '../loop/withheld.js';
import type { WritingTask } from '../prompts/issue-briefs.js';
import { rollbackNotice, undoneNotice } from '../prompts/notices.js';
import type { Settings } from '../run/settings.js';
import { oneLine } from '../text/text.js';
import { isSameFlows, withAnswer } from '../ui/flow-list.js';
import { afterFixForForge } from './delivery.js';
import { type IssueOutline, isBlank, type Work, withLesson } from './work.js';

export interface Written extends Snapshot, Handover {
  type: 'written';
  agent: string;
  task: WritingTask;
  changed: string[];
  /** Paths that the agent changed, and that were put back. */
  undone: string[];
  /** Its edits to protected files. */
  withheld: Withheld[];
  /** Its files that git could not add, each with why. */
  leftOut?: string[];
}

export interface Released extends Snapshot {
  type: 'released';
  /** What is still held back. */
  withheld: Withheld[];
}

export interface Gated {
  type: 'gated';
  gates: Gates;
  report: GateReport;
  /** What was judged, where the user's pre-commit hook has changed the head. */
  reformatted?: Snapshot;
  isKeptApart?: boolean;
}

export interface Reviewed {
  type: 'reviewed';
  agent: string;
  review: Review;
  verdict: Verdict;
}

const GREEN_TREES_KEPT = 20;
const CHALLENGES_KEPT = 100;
const STANDS_KEPT = 3;
const NOTES_KEPT = 30;
const DECISIONS_KEPT = 30;

/** Ranks the head, now that more is known about it, and keeps the best. */
function ranked(work: Work): Work {
  const ranking = rankingOf(work.head, work.best);
  if (ranking === 'progress') return { ...work, best: work.head, progressedIn: work.round };
  return ranking === 'tie' ? { ...work, best: work.head } : work;
}

function headAfter(head: Candidate, written: Written): Candidate {
  const { agent, commit, tree, changed, withheld: edits, leftOut = [] } = written;
  const known = agentFlowsOf(head);
  const flows = withAnswer(known, written.flows ?? [], written.task.role === 'fix');
  const withheld = withEdits(keptBack(head), edits);
  const isNew = changed.length > 0 || edits.some((edit) => !head.withheld.some((known) => isSameEdit(known, edit)));
  const more = { ...(leftOut.length > 0 && { leftOut }), ...(flows.length > 0 && { flows }) };
  if (isNew || leftOut.join() !== (head.leftOut ?? []).join())
    return { commit, tree, author: agent, withheld, gate: null, review: null, ...more };
  // The code is still its author's, whoever has given flows for it.
  if (!isSameFlows(flows, head.flows))
    return { commit: head.commit, tree: head.tree, author: head.author, withheld, gate: null, review: null, ...more };
  // An edit that the review called wrong is dropped, and its doubt with it.
  return withheld.length < head.withheld.length ? { ...head, withheld, gate: null } : head;
}

function stoodBy(head: Candidate, { agent, note }: Written): Candidate {
  const said = `${agent} changed nothing${note && `, and said: ${oneLine(note, 400)}`}`;
  return { ...head, standsBy: [...new Set([...(head.standsBy ?? []), said])].slice(-STANDS_KEPT) };
}

/** What the agent said, for the commit, the result and the owner. After a revision, the choices that it names are all that hold. */
function withHandover(work: Work, { outcome, note, subject, decisions }: Written): Work {
  const earlier = work.revision && decisions ? [] : (work.decisions ?? []);
  return {
    ...work,
    subject: subject ?? work.subject,
    decisions: [...new Set([...earlier, ...(decisions ?? [])])].slice(-DECISIONS_KEPT),
    whyAlreadyDone: outcome === 'already-done' ? note : undefined,
    revision: undefined,
  };
}

export function afterWriting(before: Work, written: Written, { passingScore }: Settings): Work {
  const { agent, task, changed, undone, withheld, note } = written;
  const next = headAfter(before.head, written);
  const hasChanged = next.commit !== before.head.commit;
  const edits = [
    ...(hasChanged ? [...changed, ...withheld.map(({ path }) => path)] : []),
    ...(isSameFlows(next.flows, agentFlowsOf(before.head)) ? [] : ['its flows']),
  ];
  const isLeftAsIs = !hasChanged && edits.length === 0;
  const what = isLeftAsIs ? 'changed nothing' : `changed ${oneLine(edits.join(', '), 150)}`;
  const head = isLeftAsIs && 'gate' in task ? stoodBy(next, written) : next;
  const said = written.outcome === 'question' ? 'asked' : 'said';
  const isNews = hasChanged && note && said === 'said' && (task.role === 'implement' || before.revision);
  const work = {
    ...withHandover(withLesson(before, `${agent} ${what}${note && `, and ${said}: ${note}`}`), written),
    notices: undone.length > 0 ? [undoneNotice(undone)] : [],
    head,
    wasLeftAsIs: isLeftAsIs,
    account: isNews ? [...before.account, note].slice(-NOTES_KEPT) : before.account,
  };
  // The owner is asked about the work as it now is, so that is what the branch holds.
  if (written.outcome === 'question') return { ...work, question: `${agent} asks: ${note}`, best: head };
  const isBare = isBlank(before, head.commit) || head.gate?.empty;
  if (written.outcome === 'already-done' && isBare && before.whyAlreadyDone === undefined && !head.review)
    return { ...work, todo: [], progressedIn: work.round, head: { ...head, gate: null } };
  if (task.role === 'implement')
    return { ...work, todo: work.todo.slice(1), progressedIn: hasChanged ? work.round : work.progressedIn };
  if (!('gate' in task)) return { ...work, progressedIn: work.round };
  if (task.gate) {
    if (before.delivery.complaints) return afterFixForForge(work, before.head.tree);
    // A red gate may have been mended outside the tree. A conflict with no markers may be right as it is.
    const mayBeOver = redRuns(task.gate).length > 0 || task.gate.objections.some(isConflict);
    return mayBeOver ? { ...work, head: { ...head, gate: null } } : work;
  }
  return {
    ...work,
    challenged: [...new Set([...work.challenged, ...task.doubts.map(({ key }) => key)])].slice(-CHALLENGES_KEPT),
    // Only its doubts had held the review up, so another review of the same tree could add nothing.
    reviewStands:
      head.review !== null && failingReasons(head.review, passingScore).length + defectsOf(head.review).length === 0,
  };
}

/** No review so far has judged the task as it now is. The rounds that are left allow at least one. */
export function afterTaskChange(
  work: Work,
  { hash: issueHash, hasFlows }: Pick<IssueOutline, 'hash' | 'hasFlows'>,
): Work {
  // The UI gate goes by the issue's flows and words.
  const isGateStale = issueHash !== work.issueHash && (hasFlows || work.head.gate?.ui !== undefined);
  const head = { ...work.head, review: null, ...(isGateStale && { gate: null }) };
  return {
    ...work,
    ...(isGateStale && { green: [] }),
    ...{ issueHash, head, accepted: false, reviewStands: false, progressedIn: work.round },
    best: work.best && head,
    lastRound: Math.max(work.lastRound, work.round),
  };
}

/** The review saw the released edits, so it stands. */
export function afterRelease(work: Work, { commit, tree, withheld }: Released): Work {
  return { ...work, head: { ...work.head, commit, tree, withheld } };
}

export function afterGate(ungated: Work, { gates, report, reformatted }: Gated): Work {
  const before = { ...ungated, head: { ...ungated.head, ...reformatted } };
  const { tree, withheld, flows, review } = before.head;
  const others = before.green.filter((known) => !isSameTree(known, before.head));
  const work =
    isGreen(report) && !isUiUnchecked(report)
      ? { ...before, green: [...others, { tree, withheld, flows, report }].slice(-GREEN_TREES_KEPT) }
      : withLesson(before, `gates ${describeGate(report)}`);
  const missedScreenshots = work.reviewStands && hasScreenshots(report) && !review?.sawScreenshots;
  const isStale = missedScreenshots || (review !== null && !coversDoubts(review, report));
  const head = { ...work.head, gate: report, review: isStale ? null : review };
  // What later flows have found in a tree is true of the best too, where that is the same tree.
  const isBestRefuted = report.ui?.state === 'failed' && work.best?.tree === tree;
  return ranked({
    ...work,
    gates,
    head,
    best: isBestRefuted ? head : work.best,
    reviewStands: work.reviewStands && !isStale,
  });
}

/** A head that its review ranks far below the best is rolled back to the best. */
export function afterReview(before: Work, { agent, review, verdict }: Reviewed): Work {
  const found = review.findings.slice(0, 3).map((finding) => oneLine(describeFinding(finding), 160));
  const lesson = `${agent}'s review scored ${scoreOf(review)}. ${found.join(' ')}`.trim();
  const earlierProbes = before.failedProbes.map(
    (probe): Probe => ({ ...probe, content: '', result: 'failed earlier' }),
  );
  const held = before.head.gate?.doubts.flatMap((doubt) =>
    doubt.kind === 'protected' ? { ...doubt, detail: '' } : [],
  );
  const head = { ...before.head, review: { ...review, earlierProbes, held } };
  const work = ranked({ ...withLesson(before, lesson), failedProbes: failedProbesOf(review), head });
  if (verdict.kind === 'pass' || !work.best || rankingOf(work.head, work.best) !== 'roll-back') return work;
  return { ...work, head: work.best, notices: [...work.notices, rollbackNotice(work.digest.slice(-2))] };
}
