import { describeGate, type GateReport, isGreen } from '../evidence/gate.js';
import { verdictOn } from '../evidence/verdict.js';
import type { Settings } from '../run/settings.js';
import { count } from '../text/text.js';
import type { Work } from './work.js';

export type Judged = { kind: 'passed' } | { kind: 'blocked'; reason: string } | { kind: 'unfinished' };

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

/** Whether another round is needed, and allowed. */
export function judgeWork(work: Work, settings: Settings): Judged {
  const { head, round, lastRound } = work;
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
