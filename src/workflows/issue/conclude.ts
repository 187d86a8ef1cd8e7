// Ends a run whose change has been merged or closed.
import type { ChangeState, OpenChange } from '../../domain/delivery/change.js';
import { judgedCar } from '../../domain/delivery/delivery.js';
import type { Ending } from '../../domain/run/result.js';
import { causeOf } from '../run/ending.js';
import { activities } from '../run/policies.js';
import { needsHuman } from './endings.js';
import { pollChange } from './poll-change.js';
import type { IssueRun } from './run.js';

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
  const state = delivery.change && (await pollChange(run, delivery.change, { isLanding: true }));
  if (state?.state === 'merged') return conclude(run, state);
  run.note(`${target} already holds the change, though the forge does not show it as merged.`);
  const car = state?.state === 'open' ? judgedCar(delivery, head.tree, state.head) : undefined;
  return conclude(run, { state: 'merged', head: (car ?? head).commit });
}

/** An earlier version of the change may have been merged or closed while the work went on, or before `-c`. */
export async function endedMeanwhile(run: IssueRun): Promise<Ending | null> {
  const { change } = run.work.delivery;
  const state = change && (await pollChange(run, change));
  if (!state || state.state === 'open' || (state.state === 'closed' && !run.view.changeUrl)) return null;
  run.apply({ type: 'change-found', change });
  return conclude(run, state);
}
