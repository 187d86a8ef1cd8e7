import { describeWeakening } from '../../domain/evidence/gate.js';
import type { Ending } from '../../domain/run/result.js';
import { oneLine } from '../../domain/text/text.js';
import { causeOf } from '../run/ending.js';
import { type Delivered, ForgeDelivery } from './forge-delivery.js';
import { needsHuman } from './land.js';
import { propose, squash } from './propose.js';
import { type IssueRun, publish, unjudgedIn, type Work } from './work.js';

function reservationAbout({ head }: Work): string | null {
  const weakenings = oneLine(head.gate?.weakenings.map(describeWeakening).join('; ') ?? '', 400);
  if (!weakenings) return null;
  return `the change weakens existing checks (${weakenings}). If that is intended, go on with -c --allow-test-changes`;
}

export async function deliver(run: IssueRun, work: Work): Promise<Delivered> {
  const reservation = reservationAbout(work);
  work.best = work.head;
  if (work.target !== null) return new ForgeDelivery(run, work, work.target, reservation).deliver();
  await run.checkpoint();
  work.best = { ...work.head, commit: await squash(run, work, work.head) };
  publish(run, work);
  return reservation ? needsHuman(reservation) : { status: 'completed', reason: null };
}

/** A blocked run offers its best work as a draft. */
export async function leaveDraft(run: IssueRun, work: Work, ending: Ending): Promise<Ending> {
  work.shelved = unjudgedIn(work);
  work.head = work.best ?? work.head;
  if (work.target === null || work.head.commit === work.base || work.head.gate?.empty) return ending;
  const failure = await propose(run, work, work.target, ending.reason).then(
    ({ kind }) => kind === 'foreign' && 'a person has pushed to the branch',
    causeOf,
  );
  if (failure) run.remark(`No draft was pushed: ${failure}`);
  return ending;
}
