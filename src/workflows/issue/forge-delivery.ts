import { sleep } from '@temporalio/workflow';
import type { Change } from '../../domain/delivery/change.js';
import { nextPollMs } from '../../domain/delivery/poll.js';
import { duration } from '../../domain/text/text.js';
import { RunEnded } from '../run/ending.js';
import { timeLostMs } from '../run/persist.js';
import { historyIsLong, NOTABLE_OUTAGE_MS, PATIENCE_WITH_HISTORY } from '../run/policies.js';
import { conclude, endedMeanwhile } from './conclude.js';
import { beyondEdits, type Delivered, heldBack, leftUnmended, needsApproval, needsHuman } from './endings.js';
import { awaitConsent, needsConsent, sendBack, weighClear, withoutCi } from './heed.js';
import { Merger, type Progress } from './merger.js';
import { awaitChecks, type FinalVerdict, stopwatch } from './poll-change.js';
import { propose } from './propose.js';
import type { IssueRun } from './run.js';
import { takeIn } from './take-in.js';
import { Train } from './train.js';

/** Takes an accepted head through CI and the merge. A step that gives null leaves it to the next. */
export class ForgeDelivery {
  private readonly train: Train;
  private readonly merger: Merger;
  private pushed: { change: Change; commit: string; sincePushMs(): number } | null = null;

  constructor(
    private readonly run: IssueRun,
    private readonly target: string,
    /** Why only a person may merge this, if that is so. */
    private readonly reservation: string | null,
  ) {
    this.train = new Train(run, target);
    this.merger = new Merger(run, target, this.train, () => this.renewHistory());
  }

  async deliver(): Promise<Delivered> {
    try {
      const { change, queuedAt } = this.run.work.delivery;
      const ended = await (change && queuedAt ? this.merger.finish(change) : endedMeanwhile(this.run));
      let progress: Progress = ended ?? 'again';
      while (progress === 'again') {
        await this.renewHistory();
        progress = await this.attempt();
      }
      return progress;
    } finally {
      await this.train.getOff();
    }
  }

  /** Continuing as new gives up the seat in the train, and forgets the time that outages have cost, so it is put off while there is either. */
  private async renewHistory(): Promise<void> {
    const hasPrice = this.train.hasSeat || timeLostMs() >= NOTABLE_OUTAGE_MS;
    if (!historyIsLong(hasPrice ? PATIENCE_WITH_HISTORY : 1)) return;
    await this.train.getOff();
    await this.run.continueAsNew();
  }

  private async attempt(): Promise<Progress> {
    const { run, target } = this;
    await this.heedPerson();
    if (this.pushed?.commit !== run.work.head.commit) {
      const proposed = await propose(run, target, null);
      if (proposed.kind === 'foreign') return takeIn(run, target, proposed.commit).then(() => 'sent-back');
      this.pushed = {
        change: proposed.change,
        commit: run.work.head.commit,
        sincePushMs: stopwatch(run.work.delivery.proposed?.at ?? Date.now()),
      };
      if (needsConsent(run) && !this.reservation) run.apply({ type: 'decision-asked' });
      await this.train.lead();
    }
    const { change, sincePushMs } = this.pushed;
    const verdict = await awaitChecks(run, {
      change,
      sincePushMs,
      betweenPolls: () => this.heedPerson().then(() => this.renewHistory()),
    });
    if (verdict.kind !== 'ended') this.heedRejection();
    if (verdict.kind !== 'clear') return this.heed(verdict);
    return (
      (await weighClear(run, verdict, this.reservation)) ??
      (await awaitConsent(run, change)) ??
      (verdict.keepsHead === 'queue' ? null : await this.travel(change, verdict)) ??
      this.merger.catchUpAndMerge(change, verdict.keepsHead)
    );
  }

  /** A paused run must not keep others from merging. */
  private async heedPerson(): Promise<void> {
    if (this.run.state.pause !== null) await this.train.getOff();
    await this.run.heedPause();
    this.heedRejection();
  }

  private heedRejection(): void {
    if (this.run.state.decision === 'reject')
      throw new RunEnded({ status: 'aborted', reason: 'a person rejected the change', declined: true });
  }

  private async heed(verdict: Exclude<FinalVerdict, { kind: 'clear' }>): Promise<Progress> {
    const { run } = this;
    const { timeouts } = run.request.settings;
    switch (verdict.kind) {
      case 'ended':
        return conclude(run, verdict.change);
      case 'timed-out':
        return needsHuman(
          `CI did not finish within ${duration(timeouts.ciMs)} (timeouts.ci); go on with -c when it has`,
        );
      case 'moved':
        this.pushed = null;
        await sleep(nextPollMs(0, timeouts));
        return 'again';
      case 'conflict':
        return (await this.merger.catchUp()) ?? sleep(nextPollMs(0, timeouts)).then(() => 'again');
      case 'objected':
        return sendBack(run, verdict);
      case 'unmended':
        // What a fixer did change may be a file that is held back.
        return this.reservation ? needsApproval(run, this.reservation) : leftUnmended(verdict.reasons);
      case 'stuck':
        // What is wrong may have been mended on the target.
        return (!this.merger.hasRebased && (await this.merger.catchUp())) || beyondEdits(verdict.reasons);
      case 'held':
        return heldBack(verdict.reasons);
      case 'no-ci':
        return withoutCi(run, this.reservation);
    }
  }

  /** Takes the change through the merge train. Null where it is at the front as it was pushed, with nothing between. */
  private async travel(change: Change, verdict: Extract<FinalVerdict, { kind: 'clear' }>): Promise<Progress | null> {
    const { run } = this;
    const mayPush = !verdict.keepsHead && !verdict.needsReview && !this.merger.mustHoldTip;
    const arrival = await this.train.travel(change, mayPush);
    if (arrival.wasStacked) this.pushed = null;
    switch (arrival.kind) {
      case 'front':
        return arrival.wasStacked ? ((await this.merger.catchUp()) ?? 'again') : arrival.hasWaited ? 'again' : null;
      case 'derailed':
        return (await this.merger.catchUp()) ?? 'again';
      case 'got-off':
        return (await endedMeanwhile(run)) ?? 'again';
      case 'green':
        return (await weighClear(run, verdict, this.reservation)) ?? this.merger.mergeCar(change, arrival);
    }
  }
}
