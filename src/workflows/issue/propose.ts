import type { ChangeFacts, Proposed } from '../../domain/delivery/change.js';
import type { Naming } from '../../domain/delivery/commit-message.js';
import { versionsOf } from '../../domain/delivery/delivery.js';
import { totalSpend } from '../../domain/state/carry.js';
import type { Work } from '../../domain/state/work.js';
import { activities, quickActivities } from '../run/policies.js';
import type { IssueRun } from './run.js';

export const namingOf = ({ delivery, subject }: Work): Naming => ({ series: delivery.series, subject });

/** The one commit that carries the head's tree. */
export async function squash({ key, work }: IssueRun): Promise<string> {
  const input = {
    base: work.base,
    tree: work.head.tree,
    pinned: work.delivery.pinned,
    naming: namingOf(work),
    at: Date.now(),
  };
  return (await quickActivities('make the commit').squash(key, input)).commit;
}

function factsOf(run: IssueRun, unfinished: string | null): ChangeFacts {
  const { head, round, account, decisions = [] } = run.work;
  const { agents, notes } = run.view;
  const spend = totalSpend(run.state, run.request);
  return { gate: head.gate, review: head.review, rounds: round, agents, spend, account, decisions, notes, unfinished };
}

/** Pushes the head as one commit, and opens or updates its change. */
export async function propose(run: IssueRun, target: string, unfinished: string | null): Promise<Proposed> {
  const { head, base } = run.work;
  const { pushed, isSignedOff } = run.work.delivery;
  const isMade = pushed.at(-1) === head.commit && isSignedOff === run.request.settings.signOff;
  const commit = isMade ? head.commit : await squash(run);
  // Published first, so that a later run knows the commit for ours even if this one is terminated mid-push.
  run.apply({ type: 'push-begun', commit });
  run.apply({ type: 'phase-begun', phase: 'deliver' });
  const { delivery } = run.work;
  const proposed = await activities('push and open the change').proposeChange(run.key, {
    target,
    base,
    commit,
    replaces: versionsOf(delivery),
    change: delivery.change,
    naming: namingOf(run.work),
    facts: factsOf(run, unfinished),
  });
  if (proposed.kind !== 'open') return proposed;
  const isNews = run.view.changeUrl === null || head.commit !== commit;
  run.apply({ type: 'proposed', change: proposed.change, commit, at: Date.now() });
  if (isNews) run.log(`Pushed ${commit.slice(0, 8)}: ${proposed.change.url}`);
  return proposed;
}
