import type { Change, ChangeFacts, Proposed } from '../../domain/delivery/change.js';
import { conflictObjection, versionsOf } from '../../domain/delivery/delivery.js';
import { BLANK_REPORT, isGreen } from '../../domain/evidence/gate.js';
import type { Candidate } from '../../domain/loop/candidate.js';
import { RunEnded } from '../run/ending.js';
import { activities, quickActivities } from '../run/policies.js';
import { gateHead } from './gate.js';
import { type IssueRun, publish, remember, totalSpend, type Work } from './work.js';

const PUSHES_KEPT = 10;

/** The one commit that carries a candidate's tree. */
export function squash(run: IssueRun, work: Work, { tree }: Candidate): Promise<string> {
  const { pinned, series } = work.delivery;
  return quickActivities('make the commit').squash(run.key, { base: work.base, tree, pinned, series, at: Date.now() });
}

/** Pushes the head as one commit, and opens or updates its change. */
export async function propose(run: IssueRun, work: Work, target: string, unfinished: string | null): Promise<Proposed> {
  const { head, delivery } = work;
  const commit = delivery.pushed.at(-1) === head.commit ? head.commit : await squash(run, work, head);
  // Recorded first, so that a later run knows the commit for ours even if this one is terminated mid-push.
  if (commit !== delivery.pinned)
    delivery.pushed = [...delivery.pushed.filter((old) => old !== commit), commit].slice(-PUSHES_KEPT);
  publish(run, work);
  run.update({ phase: 'deliver' });
  const { agents, notes } = run.view;
  const { gate, review } = head;
  const facts: ChangeFacts = {
    gate,
    review,
    rounds: work.round,
    agents,
    spend: totalSpend(run),
    account: work.account,
    notes,
    unfinished,
  };
  const proposed = await activities('push and open the change').proposeChange(run.key, {
    target,
    base: work.base,
    commit,
    replaces: versionsOf(delivery),
    change: delivery.change,
    series: delivery.series,
    facts,
  });
  if (proposed.kind === 'open') noteProposed(run, work, proposed.change, commit);
  return proposed;
}

function noteProposed(run: IssueRun, work: Work, change: Change, commit: string): void {
  const isNews = run.view.changeUrl === null || work.head.commit !== commit;
  work.delivery.change = change;
  work.head = { ...work.head, commit };
  work.best = work.head;
  run.update({ changeUrl: change.url });
  publish(run, work);
  if (isNews) run.say(`Pushed ${commit.slice(0, 8)}: ${change.url}`);
}

/** Puts the head back into the loop, with a fresh allowance of rounds without progress. */
export function sendBack(run: IssueRun, work: Work, objections: string[]): 'sent-back' {
  const gate = work.head.gate ?? BLANK_REPORT;
  if (objections.length > 0) work.head = { ...work.head, gate: { ...gate, objections } };
  work.best = work.head;
  work.progressedIn = work.round;
  work.reviewStands = false;
  run.state.decision = null;
  run.update({ awaitsDecision: false });
  publish(run, work);
  return 'sent-back';
}

/**
 * Merges the target's tip, or a person's commit, into the head. Only a clean merge of the target
 * that passes the hard gate keeps its review.
 */
export async function takeIn(
  run: IssueRun,
  work: Work,
  target: string,
  foreign: string | null,
): Promise<'current' | 'rebased' | 'sent-back'> {
  const source = foreign ? 'a commit that a person pushed' : target;
  const input = {
    step: run.nextStep('merge'),
    from: work.head.commit,
    base: work.base,
    target,
    foreign,
    versions: versionsOf(work.delivery),
    at: Date.now(),
  };
  const merged = await activities(`take in ${source}`).mergeIn(run.key, input);
  if (!merged) {
    const reason = `${target} does not hold ${work.base.slice(0, 8)}, which the change is built on. Rebase the branch and go on with -c, or start --again`;
    throw new RunEnded({ status: 'needs_human', reason });
  }
  const { commit, tree, base, conflicts } = merged;
  if (!foreign && base === work.base) return 'current';
  run.say(`Took in ${source}${conflicts.length > 0 ? `, with conflicts in ${conflicts.join(', ')}` : ''}.`);
  remember(work, `${source} was merged in`);
  const { review, author } = work.head;
  Object.assign(work, { base, best: null, green: [], triedOnBase: [], redOnBase: [] } satisfies Partial<Work>);
  work.head = { commit, tree, author, gate: null, review: null };
  work.delivery = { ...work.delivery, conflicts, pinned: foreign ?? work.delivery.pinned };
  if (conflicts.length > 0) return sendBack(run, work, [conflictObjection(conflicts, source)]);
  if (foreign || !isGreen(await gateHead(run, work))) return sendBack(run, work, []);
  work.head = { ...work.head, review };
  work.best = work.head;
  return 'rebased';
}
