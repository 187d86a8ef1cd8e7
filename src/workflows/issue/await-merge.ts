import { sleep } from '@temporalio/workflow';
import type { Change, ChangeState } from '../../domain/delivery/change.js';
import { nextPollMs } from '../../domain/delivery/poll.js';
import type { Ending } from '../../domain/run/result.js';
import { activities, MOST_BLANK_POLLS } from '../run/policies.js';
import { heldBack, needsHuman } from './endings.js';
import { pollChange, stopwatch } from './poll-change.js';
import type { IssueRun } from './run.js';

/** Reads back what came of a merge that the forge has accepted. A change that is still open then was dropped. */
export async function awaitMerge(
  run: IssueRun,
  change: Change,
  renewHistory: () => Promise<void>,
): Promise<Ending | ChangeState> {
  const { timeouts } = run.request.settings;
  const since = run.work.delivery.queuedAt ?? Date.now();
  const waitedMs = stopwatch(since);
  const keepPolling = async () => {
    for (let blank = 0; ; ) {
      if (waitedMs() >= timeouts.ciMs)
        return needsHuman('the change is still in the merge queue (timeouts.ci); go on with -c');
      await renewHistory();
      await sleep(nextPollMs(waitedMs(), timeouts));
      const state = await pollChange(run, change, { isLanding: true });
      if (state.state !== 'open') return state;
      const reasons = [...(state.holds ?? []), ...(state.requests.length > 0 ? ['changes were asked for'] : [])];
      if (reasons.length > 0) {
        await activities('leave the merge queue').leaveQueue(run.key, change);
        return heldBack(reasons);
      }
      blank = state.queued ? 0 : blank + 1;
      if (blank < MOST_BLANK_POLLS) continue;
      run.apply({ type: 'queued', at: undefined });
      return state;
    }
  };
  // An abort must not hide a merge that has happened.
  const state = await run.withForge(() => pollChange(run, change, { isLanding: true }));
  if (state.state !== 'open') return state;
  run.apply({ type: 'queued', at: since });
  return run.waitingFor('the merge queue', keepPolling);
}
