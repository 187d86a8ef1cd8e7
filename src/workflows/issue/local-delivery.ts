import { reservationAbout } from '../../domain/delivery/consent.js';
import { activities, MOST_REBASES } from '../run/policies.js';
import { type Delivered, needsApproval, needsHuman } from './endings.js';
import { squash } from './propose.js';
import type { IssueRun } from './run.js';
import { takeIn } from './take-in.js';
import { hasTaskChanged } from './tracker.js';

/** Leaves the head on its branch as one commit. */
async function commitHead(run: IssueRun): Promise<Delivered> {
  const { head, delivery } = run.work;
  if (head.commit !== delivery.squashed) run.apply({ type: 'squashed', commit: await squash(run) });
  const reservation = reservationAbout(head, run.request.settings);
  return reservation ? needsApproval(run, reservation) : { status: 'completed', reason: null };
}

/** Null where the target has moved on meanwhile. */
async function landOn(run: IssueRun, target: string): Promise<Delivered | null> {
  const caughtUp = await takeIn(run, target, null);
  if (caughtUp === 'sent-back' || (caughtUp === 'rebased' && (await hasTaskChanged(run)))) return 'sent-back';
  await run.heedPause();
  const committed = await commitHead(run);
  if (committed === 'sent-back' || committed.status !== 'completed') return committed;
  const input = { target, base: run.work.base, commit: run.work.head.commit };
  // An abort must not hide a landing that has happened.
  return run.uninterrupted(async () => {
    const reply = await activities(`land on ${target}`).landChange(run.key, input);
    if (reply.kind !== 'accepted') return reply.kind === 'refused' ? needsHuman(reply.reason) : null;
    run.apply({ type: 'merged' });
    run.log(`Merged into ${target}.`);
    return committed;
  });
}

/** With no forge, the change stays on its branch, unless `merge` has asked for it to land. */
export async function deliverLocally(run: IssueRun): Promise<Delivered> {
  const target = run.request.landsOn;
  if (target === undefined) return commitHead(run);
  for (let tries = 0; tries < MOST_REBASES; tries++) {
    const landed = await landOn(run, target);
    if (landed) return landed;
  }
  return needsHuman(`${target} keeps moving faster than the gates run`);
}
