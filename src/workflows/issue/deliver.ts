import { reservationAbout } from '../../domain/delivery/consent.js';
import { causeOf } from '../run/ending.js';
import { type Delivered, ForgeDelivery } from './forge-delivery.js';
import { needsApproval } from './land.js';
import { propose, squash } from './propose.js';
import type { IssueRun } from './run.js';

export async function deliver(run: IssueRun): Promise<Delivered> {
  const { target } = run.work;
  const reservation = reservationAbout(run.work.head, run.request.settings);
  if (target !== null) return new ForgeDelivery(run, target, reservation).deliver();
  await run.heedPause();
  run.apply({ type: 'squashed', commit: await squash(run) });
  return reservation ? needsApproval(run, reservation) : { status: 'completed', reason: null };
}

/** A blocked run offers its best work as a draft. */
export async function leaveDraft(run: IssueRun, why: string | null): Promise<void> {
  run.apply({ type: 'given-up' });
  const { target, head, base } = run.work;
  if (target === null || head.commit === base || head.gate?.empty) return;
  const failure = await propose(run, target, why).then(
    ({ kind }) => kind === 'foreign' && 'a person has pushed to the branch',
    causeOf,
  );
  if (failure) run.note(`No draft was pushed: ${failure}`);
}
