import { describeGate, type GateReport, isGreen, redRuns } from '../evidence/gate.js';
import { verdictOn } from '../evidence/verdict.js';
import type { IssueRequest } from '../loop/request.js';
import type { Settings } from '../run/settings.js';
import { count } from '../text/text.js';
import type { Work } from './work.js';

export type Judged = { kind: 'passed' | 'unfinished' } | { kind: 'blocked' | 'needs_human'; reason: string };

export function hasStalled(work: Work, { maxConsecutiveFailures }: Settings): boolean {
  return work.round - work.progressedIn >= maxConsecutiveFailures;
}

function blocked(work: Work, { passingScore }: Settings, why: string): Judged {
  const { gate, review } = work.best ?? work.head;
  const verdict = review && verdictOn(gate, review, work.challenged, passingScore);
  const reviewed = verdict?.kind === 'fail' ? `its review did not pass: ${verdict.why}` : 'it got no valid review';
  const left = gate && !isGreen(gate) ? `its gate is ${describeGate(gate)}` : reviewed;
  const reason = work.best ? `${why}. The best commit is kept; ${left}` : `${why}: the agents changed nothing`;
  return { kind: 'blocked', reason };
}

/** A red gate that is the owner's to decide on, since no fixer's edit to a protected file would take effect. */
function ownersGate({ head, wasLeftAsIs }: Work, { issue, resume }: IssueRequest): string | null {
  const { gate, review, withheld } = head;
  if (!gate || redRuns(gate).length === 0) return null;
  const paths = [...withheld, ...(review?.held ?? [])].flatMap(({ path }) => path ?? []);
  const goOn = `autoresearch start -c ${issue}${[...new Set(paths)].map((path) => ` --allow ${path}`).join('')}`;
  const state = `the gate is ${describeGate(gate)}`;
  if (resume?.isApproved && review?.isApproved)
    return `${state}, and approve calls no agent. To have it mended: ${goOn}`;
  return withheld.length > 0 && wasLeftAsIs
    ? `${state}, and may need the edit to a protected file that is held back. To let that take effect: ${goOn}`
    : null;
}

/** Whether another round is needed, and allowed. */
export function judgeWork(work: Work, request: IssueRequest): Judged {
  const { settings } = request;
  const { head, round, lastRound } = work;
  const reason = ownersGate(work, request);
  if (reason) return { kind: 'needs_human', reason };
  const reviewable = work.todo.length === 0 && head.gate !== null && isGreen(head.gate);
  const standing = reviewable && work.reviewStands && head.review;
  if (standing && verdictOn(head.gate, standing, work.challenged, settings.passingScore).kind === 'pass')
    return { kind: 'passed' };
  if (hasStalled(work, settings)) {
    return blocked(work, settings, `no progress in ${count(round - work.progressedIn, 'round')}`);
  }
  const awaitsLastReview = round === lastRound && reviewable && !head.review;
  if (round >= lastRound && !awaitsLastReview) return blocked(work, settings, `out of rounds (${settings.maxRounds})`);
  return { kind: 'unfinished' };
}

export type Duty = { kind: 'implement' | 'fix-findings' } | { kind: 'fix-gate' | 'review'; gate: GateReport };

/** What the next round is for. */
export function nextDuty({ todo, head, reviewStands }: Work): Duty {
  if (todo.length > 0 || !head.gate) return { kind: 'implement' };
  if (!isGreen(head.gate)) return { kind: 'fix-gate', gate: head.gate };
  return reviewStands ? { kind: 'fix-findings' } : { kind: 'review', gate: head.gate };
}
