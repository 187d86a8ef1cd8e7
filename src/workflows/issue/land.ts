import { sleep } from '@temporalio/workflow';
import type { Change, ChangeState, OpenChange } from '../../domain/delivery/change.js';
import { judgedCar } from '../../domain/delivery/delivery.js';
import { nextLookMs } from '../../domain/delivery/look.js';
import type { Ending } from '../../domain/run/result.js';
import { causeOf } from '../run/ending.js';
import { activities, MOST_BLANK_LOOKS } from '../run/policies.js';
import type { IssueRun } from './run.js';
import { lookAt, stopwatch } from './watch-change.js';

export type Delivered = Ending | 'sent-back';

export function needsHuman(reason: string): Ending {
  return { status: 'needs_human', reason };
}

export function needsApproval(run: IssueRun, why: string): Ending {
  return {
    ...needsHuman(`${why}. To accept that and deliver it: autoresearch approve ${run.request.issue}`),
    approvable: true,
  };
}

export function heldBack(reasons: string[]): Ending {
  return needsHuman(`a person holds the change back: ${reasons.join(', and ')}. Go on with -c when it may be merged`);
}

/** The change is no longer open. The issue is closed only if what was merged is what was judged. */
export async function conclude(run: IssueRun, change: Exclude<ChangeState, OpenChange>): Promise<Ending> {
  if (change.state === 'closed') return { status: 'aborted', reason: 'a person closed the change', declined: true };
  const car = judgedCar(run.work.delivery, run.work.head.tree, change.head);
  if (change.head !== run.work.head.commit && !car) {
    return needsHuman(
      `the change was merged at ${change.head.slice(0, 8)}, which is not the judged commit, so the issue is left open`,
    );
  }
  run.apply({ type: 'merged', car });
  run.log(`Merged into ${run.work.target}.`);
  const tidying = run.withForge(() => activities('delete the branch').deleteBranch(run.key, change.head));
  await tidying.catch((error) => run.note(`The branch was not deleted: ${causeOf(error)}`));
  const publicReason = 'the change is merged, but the issue could not be closed';
  return run
    .withForge(() => activities('close the issue').closeIssue(run.key))
    .then((): Ending => ({ status: 'completed', reason: null }))
    .catch((error) => ({ ...needsHuman(`${publicReason}: ${causeOf(error)}`), publicReason }));
}

/** The target holds the change, whatever the forge says. Deleting its branch closes a change that is still open. */
export async function concludeUnrecorded(run: IssueRun): Promise<Ending> {
  const { delivery, head, target } = run.work;
  const state = delivery.change && (await lookAt(run, delivery.change, { isLanding: true }));
  if (state?.state === 'merged') return conclude(run, state);
  run.note(`${target} already holds the change, though the forge does not show it as merged.`);
  const car = state?.state === 'open' ? judgedCar(delivery, head.tree, state.head) : undefined;
  return conclude(run, { state: 'merged', head: (car ?? head).commit });
}

/** An earlier version of the change may have been merged or closed while the work went on, or before `-c`. */
export async function endedMeanwhile(run: IssueRun): Promise<Ending | null> {
  const { change } = run.work.delivery;
  const state = change && (await lookAt(run, change));
  if (!state || state.state === 'open' || (state.state === 'closed' && !run.view.changeUrl)) return null;
  run.apply({ type: 'change-found', change });
  return conclude(run, state);
}

/** Reads back what came of a merge that the forge has accepted. A change that is still open then was dropped. */
export async function awaitLanding(
  run: IssueRun,
  change: Change,
  renew: () => Promise<void>,
): Promise<Ending | ChangeState> {
  const { timeouts } = run.request.settings;
  const since = run.work.delivery.queuedAt ?? Date.now();
  const waitedMs = stopwatch(since);
  const keepLooking = async () => {
    for (let blank = 0; ; ) {
      if (waitedMs() >= timeouts.ciMs)
        return needsHuman('the change is still in the merge queue (timeouts.ci); go on with -c');
      await renew();
      await sleep(nextLookMs(waitedMs(), timeouts));
      const state = await lookAt(run, change, { isLanding: true });
      if (state.state !== 'open') return state;
      const objections = [...(state.holds ?? []), ...(state.requests.length > 0 ? ['changes were asked for'] : [])];
      if (objections.length > 0) {
        await activities('leave the merge queue').leaveQueue(run.key, change);
        return heldBack(objections);
      }
      blank = state.queued ? 0 : blank + 1;
      if (blank < MOST_BLANK_LOOKS) continue;
      run.apply({ type: 'queued', at: undefined });
      return state;
    }
  };
  // An abort must not hide a merge that has happened.
  const state = await run.withForge(() => lookAt(run, change, { isLanding: true }));
  if (state.state !== 'open') return state;
  run.apply({ type: 'queued', at: since });
  return run.waitingFor('the merge queue', keepLooking);
}
