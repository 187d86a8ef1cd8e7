import { describeGate, type GateReport, isGreen, isUiUnchecked, redRuns } from '../evidence/gate.js';
import { obstaclesTo, verdictOn, whatFixersSaid } from '../evidence/verdict.js';
import type { IssueRequest } from '../loop/request.js';
import type { Ending } from '../run/result.js';
import type { Settings } from '../run/settings.js';
import { shellWord } from '../text/shell-word.js';
import { count } from '../text/text.js';
import type { Work } from './work.js';

/** `flawed`: the best commit fails its review only for defects, and no further round will mend them. */
export type Judged = { kind: 'passed' | 'flawed' | 'unfinished' } | { kind: 'ended'; ending: Ending };

export function hasStalled(work: Work, { maxConsecutiveFailures }: Settings): boolean {
  return work.round - work.progressedIn >= maxConsecutiveFailures;
}

function stuck(work: Work, { passingScore }: Settings, why: string): Judged {
  const { gate, review } = work.best ?? work.head;
  if (
    work.best &&
    gate &&
    isGreen(gate) &&
    review &&
    obstaclesTo(gate, review, work.challenged, passingScore).length === 0
  )
    return { kind: 'flawed' };
  const verdict = review && verdictOn(gate, review, work.challenged, passingScore);
  const reviewed = verdict?.kind === 'fail' ? `its review did not pass: ${verdict.why}` : 'it got no valid review';
  const left = gate && !isGreen(gate) ? `its gate is ${describeGate(gate)}` : reviewed;
  const reason = work.best
    ? `${why}. The best commit is kept; ${left}${whatFixersSaid(work.head)}`
    : `${why}: the agents changed nothing`;
  return { kind: 'ended', ending: { status: 'blocked', reason } };
}

/** A red gate that is the owner's to decide on, since no fixer's edit to a protected file would take effect. */
function ownersGate({ head, wasLeftAsIs, delivery }: Work, { issue, resume, landsOn }: IssueRequest): Ending | null {
  const { gate, review, withheld } = head;
  const isResolvedAside =
    Boolean(gate?.objections.length) && withheld.some(({ path }) => delivery.conflicts.includes(path));
  if (!gate || (redRuns(gate).length === 0 && !isResolvedAside)) return null;
  const paths = [...withheld, ...(review?.held ?? [])].flatMap(({ path }) => path ?? []);
  // An agent has named these files, and the owner will paste the command into a shell.
  const allowances = [...new Set(paths)].map((path) => `--allow ${shellWord(path)}`);
  const goOn = ['autoresearch', landsOn ? 'merge' : 'start -c', issue, ...allowances].join(' ');
  const state = `the gate is ${describeGate(gate)}`;
  const ask = (why: string): Ending => ({ status: 'needs_human', reason: `${state}, and ${why}: ${goOn}`, next: goOn });
  if (resume?.isApproved && review?.isApproved) return ask('approve calls no agent. To have it mended');
  return isResolvedAside || (withheld.length > 0 && wasLeftAsIs)
    ? ask('may need the edit to a protected file that is held back. To let that take effect')
    : null;
}

/** No edit can bring up a browser, or an app that does not start on the base either. */
export function uiNotChecked(why: string): Ending {
  const reason = `the UI must be checked in a browser, and cannot be: ${why}\nThen go on with -c, or add --no-ui-verify to do without`;
  return { status: 'needs_human', reason, publicReason: 'the UI could not be checked in a browser' };
}

export function endingIfUnchecked(gate: GateReport | null): Ending | null {
  return gate && isGreen(gate) && isUiUnchecked(gate) ? uiNotChecked(gate.ui?.why ?? '') : null;
}

/** A flow of the owner's may itself be wrong, and a fixer has found nothing to change for it. */
function ownersFlow({ head }: Work, { issue }: IssueRequest): Ending | null {
  const flow = head.gate?.ui?.flows?.find(
    ({ source, isUnplayable }) => isUnplayable && ['config', 'issue'].includes(source),
  );
  if (!flow || !head.standsBy) return null;
  const what = `the flow "${flow.name}" from the ${flow.source} fails: ${flow.why?.replace(/\.$/, '')}${whatFixersSaid(head)}`;
  const reason = `${what}.\nMend the flow, try it with \`autoresearch check ${issue}\` and go on with -c, or say what to do with revise`;
  return { status: 'needs_human', reason };
}

function awaitingAnswer(what: string, issue: string, answer: string): Ending {
  const next = `autoresearch revise ${issue} "${answer}"`;
  return { status: 'needs_human', reason: `${what}: ${next}`, awaitsAnswer: true, next };
}

/** For a run whose gates and review have passed a tree that nobody changed. */
export function alreadyDone({ whyAlreadyDone }: Work, issue: string): Ending {
  const said = whyAlreadyDone ? ` The agent says: ${whyAlreadyDone}` : '';
  const what = `the issue is already done: the gates and a review agree that no change is needed.${said}`;
  return awaitingAnswer(`${what}\nClose it, or say what is missing`, issue, '<what is missing>');
}

/** Whether the head is still to be written to before anything judges it. */
export const awaitsWriter = ({ todo, revision }: Work) => todo.length > 0 || revision !== undefined;

/** Whether another round is needed, and allowed. */
export function judgeWork(work: Work, request: IssueRequest): Judged {
  const { settings } = request;
  const { head, round, lastRound } = work;
  const ending = work.question
    ? awaitingAnswer(`${work.question}\nTo answer`, request.issue, '<your answer>')
    : (endingIfUnchecked(head.gate) ?? ownersGate(work, request) ?? ownersFlow(work, request));
  if (ending) return { kind: 'ended', ending };
  const reviewable = !awaitsWriter(work) && head.gate !== null && isGreen(head.gate);
  const review = reviewable && work.reviewStands && head.review;
  if (review && verdictOn(head.gate, review, work.challenged, settings.passingScore).kind === 'pass')
    return { kind: 'passed' };
  if (hasStalled(work, settings)) {
    return stuck(work, settings, `no progress in ${count(round - work.progressedIn, 'round')}`);
  }
  const awaitsLastReview = round === lastRound && reviewable && !head.review;
  if (round >= lastRound && !awaitsLastReview) return stuck(work, settings, `out of rounds (${settings.maxRounds})`);
  return { kind: 'unfinished' };
}

export type Duty =
  { kind: 'implement' | 'revise' | 'fix-findings' | 'review' } | { kind: 'fix-gate'; gate: GateReport };

/** What the next round is for. */
export function nextDuty({ todo, head, reviewStands, revision }: Work): Duty {
  if (todo.length === 0 && revision) return { kind: 'revise' };
  if (todo.length > 0 || !head.gate) return { kind: 'implement' };
  if (!isGreen(head.gate)) return { kind: 'fix-gate', gate: head.gate };
  return { kind: reviewStands ? 'fix-findings' : 'review' };
}
