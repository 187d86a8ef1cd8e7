import type { Change, MergeReply } from '../../domain/delivery/change.js';
import { outlastOutage } from '../run/persist.js';
import { impatientActivities } from '../run/policies.js';
import { pollChange } from './poll-change.js';
import { namingOf } from './propose.js';
import type { IssueRun } from './run.js';
import { hasTaskChanged } from './tracker.js';

/** An outage can put hours between the last poll and the merge. Null where nothing has happened in them. */
async function whatCameBetween(run: IssueRun, change: Change): Promise<MergeReply | 'sent-back' | null> {
  const state = await pollChange(run, change, { isLanding: true });
  // Only the reply may have been lost.
  if (state.state !== 'open' || state.queued) return { kind: 'accepted' };
  if (await hasTaskChanged(run)) return 'sent-back';
  const { pause, decision, aborted } = run.state;
  const isHeldUp = pause !== null || decision === 'reject' || aborted || state.holds?.length || state.requests.length;
  return isHeldUp ? { kind: 'not-yet', reason: 'a person has stepped in' } : null;
}

/** Asks the forge to merge `commit`, but only while the target is at `base`, unless that is null. */
export function askToMerge(
  run: IssueRun,
  change: Change,
  merge: { commit: string; base: string | null; target: string },
): Promise<MergeReply | 'sent-back'> {
  const input = { ...merge, naming: namingOf(run.work) };
  let tries = 0;
  const tryToMerge = async () =>
    (tries++ > 0 && (await whatCameBetween(run, change))) ||
    impatientActivities('merge').mergeChange(run.key, change, input);
  return run.withForge(() => outlastOutage(tryToMerge));
}
