import { type GateReport, isGreen } from '../../domain/evidence/gate.js';
import type { Entry } from '../../domain/journal/entry.js';
import { type Candidate, rankingOf, type Snapshot } from '../../domain/loop/candidate.js';
import type { Carry, IssueRequest } from '../../domain/loop/request.js';
import { firstIssueView, type IssueView } from '../../domain/loop/view.js';
import type { WritingTask } from '../../domain/prompts/issue-briefs.js';
import { failureOf } from '../../domain/run/call.js';
import type { Outset } from '../../domain/state/first-work.js';
import { type IssueState, withWork } from '../../domain/state/issue.js';
import { judgeWork } from '../../domain/state/progress.js';
import { withoutDecision } from '../../domain/state/run.js';
import type { Work } from '../../domain/state/work.js';
import { begunAfter, begunCall, type Call, callsOf } from './jobs.js';
import type { Past } from './past.js';
import { decisionAfter, requestOf, runStateOf } from './run.js';
import { upgradedCandidate, upgradedCarry, upgradedEntry, upgradedReport, upgradedView } from './shapes.js';

type OldWork = Omit<Work, 'needsPlan' | 'failedProbes'>;
type Write = Call<Snapshot & { changed: string[] }, [unknown, WritingTask]>;

/** The writing calls whose results the run has taken in. */
function writesOf(past: Past) {
  const calls: Write[] = past.activities('writeCode');
  return calls.flatMap(({ id, args: [, attempt, , task], done }) => {
    const answer = done?.result.kind === 'answer' && done.result.answer;
    return answer && answer.kind === 'valid' ? { id, attempt, task, ...answer.value } : [];
  });
}

const entriesOf = (past: Past) =>
  past.published<Entry>('entry').map(({ id, value }) => ({ id, value: upgradedEntry(value) }));
const carriesOf = (past: Past) =>
  past.published<Carry>('carry').map(({ id, value }) => ({ id, value: upgradedCarry(value) }));

function handedOnIn(past: Past): OldWork | undefined {
  const work = past.handedOn<{ work: OldWork }>()?.work;
  if (!work) return undefined;
  const [best, shelved] = [work.best, work.shelved].map((candidate) => candidate && upgradedCandidate(candidate));
  return { ...work, head: upgradedCandidate(work.head), best: best ?? null, shelved: shelved ?? null, green: [] };
}

/** A weakening that no fixer had been shown was a red gate, and a fix for it may be in flight. */
function withUnchallenged(gate: GateReport | null, challenged: string[]): GateReport | null {
  const fresh = gate?.doubts.filter(({ key }) => !challenged.includes(key)) ?? [];
  if (!gate || fresh.length === 0) return gate;
  const output = fresh.map(({ summary }) => summary).join('\n');
  const run = {
    name: 'exam',
    command: 'the exam',
    passed: false,
    exitCode: 1,
    durationMs: 0,
    failingTests: null,
    logFile: 'the lines below',
  };
  return { ...gate, runs: [...gate.runs, { ...run, output }] };
}

function reviewsOf(past: Past) {
  return entriesOf(past).flatMap(({ id, value }) => (value.type === 'review' ? { id, ...value } : []));
}

/** The checkpoint leaves out a head that ranks below the best, although the work goes on from it. */
function latestWritten(past: Past, { best }: Carry, handedOn: OldWork | undefined): Candidate | null {
  const written = writesOf(past).findLast(({ changed }) => changed.length > 0);
  const start = written
    ? {
        commit: written.commit,
        tree: written.tree,
        author: written.attempt.agent,
        withheld: [],
        gate: null,
        review: null,
      }
    : handedOn?.head;
  const wasDelivered = past.activities('proposeChange', 'mergeIn').some(({ id }) => id > (written?.id ?? 0));
  if (!start || wasDelivered || start.commit === best.commit) return null;
  const gates = entriesOf(past).flatMap(({ value }) => (value.type === 'gate' ? value : []));
  const reviewed = reviewsOf(past).findLast(({ commit }) => commit === start.commit);
  const gate = gates.findLast(({ commit }) => commit === start.commit)?.report ?? start.gate;
  const head = { ...start, gate, review: reviewed?.review ?? start.review };
  return reviewed?.verdict.kind === 'fail' && rankingOf(head, best) === 'roll-back' ? best : head;
}

/** After a clean merge of the target, the review that still stood was published only with the next push. */
function reviewKeptBy(past: Past, { commit, gate }: Candidate): Candidate['review'] {
  const merge = past
    .activities<[string, { foreign: string | null }], Snapshot & { conflicts: string[] }>('mergeIn')
    .at(-1);
  const isClean =
    merge?.done?.result?.commit === commit && !merge.args[1].foreign && merge.done.result.conflicts.length === 0;
  if (!isClean || !gate || !isGreen(gate)) return null;
  return carriesOf(past).findLast(({ id }) => id < merge.id)?.value.best.review ?? null;
}

function headOf(past: Past, carry: Carry, handedOn: OldWork | undefined): Candidate {
  const head = latestWritten(past, carry, handedOn) ?? carry.unjudged ?? carry.best;
  const gating = past.activities<[string, { commit: string }]>('runHardGate').at(-1);
  const isBeingGated = gating && !gating.done && gating.args[1].commit === head.commit;
  return { ...head, gate: isBeingGated ? null : head.gate, review: head.review ?? reviewKeptBy(past, head) };
}

/** The calls of the turn in hand: one in flight, and an invalid answer that it may be correcting. */
function callsInHand(past: Past, round: number): Call[] {
  const calls = callsOf(past);
  const lastUseful = calls.findLastIndex(({ done }) => done && failureOf(done.result) === null);
  return calls.slice(lastUseful + 1).filter(({ args: [, { role, round: its }] }) => role !== 'plan' && its === round);
}

/** A round that was under way is wound back, so that the new run begins it again and finds its call there. */
function workOf(past: Past, { settings }: IssueRequest, view: IssueView, carry: Carry, first: Carry): Work {
  const handedOn = handedOnIn(past);
  const outset = past.activities<unknown, Outset>('prepareIssue')[0]?.done?.result;
  const { base, gates, todo, plannedUi, digest, issueHash, delivery, account } = carry;
  const [lastWrite, lastReview] = [writesOf(past).at(-1), reviewsOf(past).at(-1)];
  const head = headOf(past, carry, handedOn);
  const isRoundOver =
    view.rounds === first.round ||
    (lastWrite?.attempt.round === view.rounds && todo.length === 0) ||
    (lastReview?.round === view.rounds && lastReview.verdict.kind === 'pass');
  const round = isRoundOver ? view.rounds : view.rounds - 1;
  const mended = lastWrite && 'gate' in lastWrite.task && lastWrite.task.gate;
  const challenged = mended ? upgradedReport(mended).doubts.map(({ key }) => key) : carry.challenged;
  const isReviewInHand = callsInHand(past, view.rounds).some(({ name }) => name === 'reviewChange');
  const work: Work = {
    ...{ base, gates, todo, plannedUi, digest, issueHash, delivery, account, round, challenged },
    head: { ...head, gate: withUnchallenged(head.gate, challenged) },
    ...{ failedProbes: [], notices: [], green: [], shelved: null },
    needsPlan: false,
    lastRound: handedOn?.lastRound ?? first.round + settings.maxRounds,
    best: carry.best.gate ? carry.best : null,
    progressedIn: round,
    reviewStands: head.review !== null && !isReviewInHand && (lastWrite?.id ?? 0) <= (lastReview?.id ?? 0),
    target: handedOn?.target ?? outset?.target ?? null,
    accepted: false,
  };
  return { ...work, accepted: judgeWork(work, requestOf<IssueRequest>(past)).kind === 'passed' };
}

export function issueStateOf(past: Past): IssueState {
  const request = requestOf<IssueRequest>(past);
  const found: IssueState = runStateOf(past, request, firstIssueView(request));
  const state = { ...found, view: upgradedView(found.view) };
  const handedOn = handedOnIn(past);
  const carries = carriesOf(past).map(({ value }) => value);
  const [first, carry] = [carries[0], carries.at(-1)];
  const hasBegun = state.view.rounds !== first?.round || past.activities('runHardGate').length > 0 || state.ending;
  // Before its first round, a run is simply begun again: each step finds its job.
  if (!first || !carry || (!handedOn && !hasBegun)) {
    return {
      ...state,
      work: handedOn ? { ...handedOn, needsPlan: false, failedProbes: [] } : null,
      begun: begunAfter(past, 0),
    };
  }
  const work = workOf(past, request, state.view, carry, first);
  const begun = callsInHand(past, state.view.rounds).flatMap(begunCall);
  const carried = withWork({ ...state, begun }, work, request);
  if (!work.accepted) return withoutDecision(carried);
  const lastUnasked = past.published<IssueView>('view').findLast(({ value }) => !value.awaitsDecision);
  return { ...carried, decision: decisionAfter(past, lastUnasked?.id ?? 0) ?? (lastUnasked ? null : state.decision) };
}
