import { sleep } from '@temporalio/workflow';
import type { Change } from '../../domain/delivery/change.js';
import { type ChangeVerdict, judgeChange, nextPollMs, withOpenComments } from '../../domain/delivery/poll.js';
import { RunEnded } from '../run/ending.js';
import { timeLostMs } from '../run/persist.js';
import { activities } from '../run/policies.js';
import type { IssueRun } from './run.js';

/** A verdict that ends the wait. */
export type FinalVerdict = Exclude<ChangeVerdict, { kind: 'wait' }>;

/** Gives how long it has been since `at`, less the outages that are waited out from now on. */
export function stopwatch(at: number): () => number {
  const lostBefore = timeLostMs();
  return () => Date.now() - at - (timeLostMs() - lostBefore);
}

function stop(what: string): never {
  throw new RunEnded({ status: 'aborted', reason: `a person ${what}`, declined: true });
}

/** The change as it is now. Ends the run if a person has closed the issue. */
export async function pollChange(
  run: IssueRun,
  change: Change,
  { isLanding = false, commit = run.work.head.commit } = {},
) {
  const { base, target } = run.work;
  const ours = { commit, base, target: target ?? '', isLanding };
  const { state, issueIsOpen } = await activities('look at the change').inspectChange(run.key, change, ours);
  if (!issueIsOpen && state.state !== 'merged') stop('closed the issue');
  return withOpenComments(state, run.work.head.tree, run.work.delivery);
}

/** Nothing more is paid for once a person has closed the issue, or closed or merged the change. */
export async function requireWanted(run: IssueRun): Promise<void> {
  if (run.work.target === null) return;
  const { change } = run.work.delivery;
  if (change) {
    const { state } = await pollChange(run, change);
    // One that was closed before this run began is only history: the next push opens another.
    if (state === 'merged' || (state === 'closed' && run.view.changeUrl)) stop(`${state} the change`);
  } else if (run.view.agentCalls > 0 && !(await activities('look at the issue').isStillWanted(run.key))) {
    stop('closed the issue');
  }
}

/** One poll of the version of the change that was pushed `sincePushMs` ago. */
export async function pollAndJudge(
  run: IssueRun,
  change: Change,
  { commit, tree }: { commit: string; tree: string },
  sincePushMs: () => number,
): Promise<ChangeVerdict> {
  const state = await pollChange(run, change, { commit });
  const hasChecks = state.state === 'open' && state.head === commit && state.checks !== 'none';
  if (hasChecks && !run.work.delivery.hadChecks) run.apply({ type: 'checks-appeared' });
  const { head, delivery } = run.work;
  const ours = { commit, tree, waitedMs: sincePushMs(), isApproved: head.review?.isApproved === true };
  return judgeChange(state, ours, delivery, run.request.settings);
}

/** Waits until CI and maintainers have had their say on the head, which was pushed `sincePushMs` ago. */
export function awaitChecks(
  run: IssueRun,
  { change, sincePushMs, betweenPolls }: { change: Change; sincePushMs(): number; betweenPolls(): Promise<void> },
): Promise<FinalVerdict> {
  const { timeouts } = run.request.settings;
  const poll = () => pollAndJudge(run, change, run.work.head, sincePushMs);
  const keepPolling = async () => {
    for (;;) {
      await sleep(nextPollMs(sincePushMs(), timeouts));
      await betweenPolls();
      const verdict = await poll();
      if (verdict.kind !== 'wait') return verdict;
    }
  };
  return poll().then((verdict) =>
    verdict.kind === 'wait' ? run.waitingFor(`CI on ${change.url}`, keepPolling) : verdict,
  );
}
