import { deliveringComment } from '../../domain/batch/comments.js';
import { reservationAbout } from '../../domain/delivery/consent.js';
import { alreadyDone, endingIfUnchecked } from '../../domain/state/progress.js';
import { isBlank } from '../../domain/state/work.js';
import { causeOf } from '../run/ending.js';
import type { Delivered } from './endings.js';
import { ForgeDelivery } from './forge-delivery.js';
import { deliverLocally } from './local-delivery.js';
import { propose } from './propose.js';
import type { IssueRun } from './run.js';
import { hasTaskChanged, showOnIssue } from './tracker.js';

export async function deliver(run: IssueRun): Promise<Delivered> {
  const { target, head, delivery } = run.work;
  await run.heedPause();
  if (!delivery.queuedAt && (await hasTaskChanged(run))) return 'sent-back';
  const unchecked = endingIfUnchecked(head.gate);
  if (unchecked) return unchecked;
  if (head.gate?.isUnchanged) return alreadyDone(run.work, run.request.issue);
  if (target === null) return deliverLocally(run);
  // A run that has continued as new during its delivery has said so already.
  if (run.state.aside !== 'delivery')
    await showOnIssue(run, deliveringComment(run.request.issue, run.request.settings.merge));
  await run.standAside('delivery');
  return new ForgeDelivery(run, target, reservationAbout(head, run.request.settings)).deliver();
}

/** A blocked run offers its best work as a draft. */
export async function leaveDraft(run: IssueRun, why: string | null): Promise<void> {
  run.apply({ type: 'given-up' });
  const { target, head } = run.work;
  if (target === null || isBlank(run.work, head.commit) || head.gate?.empty || head.gate?.isUnchanged) return;
  const failure = await propose(run, target, why).then(
    ({ kind }) => kind === 'foreign' && 'a person has pushed to the branch',
    causeOf,
  );
  if (failure) run.note(`No draft was pushed: ${failure}`);
}
