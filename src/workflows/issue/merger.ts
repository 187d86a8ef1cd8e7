import { sleep } from '@temporalio/workflow';
import type { Change, OpenChange } from '../../domain/delivery/change.js';
import { nextPollMs } from '../../domain/delivery/poll.js';
import type { Ending } from '../../domain/run/result.js';
import { MERGE_BACKOFF_MS, MOST_MERGE_TRIES, MOST_REBASES } from '../run/policies.js';
import { awaitMerge } from './await-merge.js';
import { conclude, concludeUnrecorded, endedMeanwhile } from './conclude.js';
import { type Delivered, needsHuman } from './endings.js';
import { askToMerge } from './merge.js';
import { pollChange } from './poll-change.js';
import type { IssueRun } from './run.js';
import { takeIn } from './take-in.js';
import type { Train } from './train.js';

/** `again`: the change is to be pushed if need be, and polled once more. */
export type Progress = Delivered | 'again';

/** Brings a change up to date with its target and has the forge merge it. It counts the tries at both. */
export class Merger {
  private mergeTries = 0;
  private rebases = 0;
  /** The target's rules have refused the change for not holding its tip. */
  private wasBehind = false;

  constructor(
    private readonly run: IssueRun,
    private readonly target: string,
    private readonly train: Train,
    private readonly renewHistory: () => Promise<void>,
  ) {}

  get hasRebased(): boolean {
    return this.rebases > 0;
  }

  /** A forge that has refused the change for being behind would refuse a stacked one too. */
  get mustHoldTip(): boolean {
    return this.wasBehind;
  }

  /** A stacked change that the forge will not merge keeps its seat, and is rebased like one that was never stacked. */
  async mergeCar(change: Change, car: { commit: string; base: string }): Promise<Progress> {
    const merge = { commit: car.commit, base: car.base, target: this.target };
    for (let tries = 1; ; tries++) {
      const reply = await askToMerge(this.run, change, merge);
      if (reply === 'sent-back') return reply;
      if (reply.kind === 'accepted') return this.finish(change);
      this.wasBehind ||= reply.kind === 'behind';
      if (reply.kind !== 'not-yet' || tries >= MOST_MERGE_TRIES || !(await this.train.isStillFirst()))
        return (await endedMeanwhile(this.run)) ?? (await this.catchUp()) ?? 'again';
      await this.backOff(tries);
    }
  }

  /** Takes in the target. Null where the change holds its tip already. */
  async catchUp(): Promise<Progress | null> {
    const result = await takeIn(this.run, this.target, null);
    if (result === 'current') return null;
    if (result === 'sent-back') return result;
    if (result === 'landed') return this.concludeLanded();
    return ++this.rebases < MOST_REBASES
      ? 'again'
      : needsHuman(`${this.target} keeps moving faster than CI runs; go on with -c`);
  }

  /** A change that is to keep its head is only tried with the target here. The forge's merge gives that same tree. */
  async catchUpAndMerge(change: Change, keepsHead: OpenChange['keepsHead']): Promise<Progress> {
    const { run, target } = this;
    const { base, stack, head } = run.work;
    const caughtUp = await this.catchUp();
    const triedOn = keepsHead === 'queue' ? null : run.work.base;
    if (caughtUp === 'again' && keepsHead && !stack && !this.wasBehind)
      run.apply({ type: 'trial-passed', untried: { base, head } });
    else if (caughtUp) return caughtUp;
    const reply = await askToMerge(run, change, { commit: run.work.head.commit, base: triedOn, target });
    if (reply === 'sent-back') return reply;
    this.wasBehind ||= reply.kind === 'behind';
    if (reply.kind === 'accepted') return this.finish(change);
    if (reply.kind === 'refused' || ++this.mergeTries >= MOST_MERGE_TRIES) {
      const state = await pollChange(run, change);
      if (state.state !== 'open') return conclude(run, state);
      return needsHuman(`the merge was refused: ${reply.reason}. Go on with -c when that is settled`);
    }
    await this.backOff(this.mergeTries);
    return 'again';
  }

  private concludeLanded(): Promise<Ending> {
    return this.train.leaveSeat().then(() => concludeUnrecorded(this.run));
  }

  private backOff(tries: number): Promise<void> {
    return sleep(nextPollMs(tries * MERGE_BACKOFF_MS, this.run.request.settings.timeouts));
  }

  /** Sees through a merge that the forge has accepted. */
  async finish(change: Change): Promise<Delivered> {
    const { run } = this;
    const after = await awaitMerge(run, change, this.renewHistory);
    if ('status' in after) return after;
    // The next change need not wait for this one's issue to be closed.
    await this.train.leaveSeat();
    if (after.state !== 'open') return conclude(run, after);
    // A queue drops what conflicts or fails with the changes before it. A person may have taken it out too.
    const untried = { base: run.work.base, head: run.work.head };
    const tried = await takeIn(run, this.target, null);
    if (tried === 'sent-back') return tried;
    if (tried === 'landed') return this.concludeLanded();
    run.apply({ type: 'trial-passed', untried });
    return needsHuman(
      'the forge accepted the merge but did not make it; it may have been dropped from the merge queue',
    );
  }
}
