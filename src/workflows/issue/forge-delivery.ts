import { sleep } from '@temporalio/workflow';
import type { Change, OpenChange } from '../../domain/delivery/change.js';
import { nextLookMs } from '../../domain/delivery/look.js';
import type { Ending } from '../../domain/run/result.js';
import { duration } from '../../domain/text/text.js';
import { RunEnded } from '../run/ending.js';
import { timeLostMs } from '../run/persist.js';
import {
  historyIsLong,
  MERGE_BACKOFF_MS,
  MOST_MERGE_TRIES,
  MOST_REBASES,
  NOTABLE_OUTAGE_MS,
  PATIENCE_WITH_HISTORY,
} from '../run/policies.js';
import { awaitConsent, beyondEdits, leftUnmended, needsConsent, sendBack, weighClear, withoutCi } from './heed.js';
import {
  awaitLanding,
  conclude,
  concludeUnrecorded,
  type Delivered,
  endedMeanwhile,
  heldBack,
  needsApproval,
  needsHuman,
} from './land.js';
import { askToMerge } from './merge.js';
import { propose, takeIn } from './propose.js';
import type { IssueRun } from './run.js';
import { Train } from './train.js';
import { awaitChecks, lookAt, type Seen, stopwatch } from './watch-change.js';

type Outcome = Delivered | 'again';

/** Takes an accepted head through CI and the merge. Each step gives an end, or null to go on. */
export class ForgeDelivery {
  private readonly train: Train;
  private pushed: { change: Change; commit: string; sincePushMs(): number } | null = null;
  private mergeTries = 0;
  private rebases = 0;
  /** The target's rules have refused the change for not holding its tip. */
  private wasBehind = false;

  constructor(
    private readonly run: IssueRun,
    private readonly target: string,
    /** Why only a person may merge this, if that is so. */
    private readonly reservation: string | null,
  ) {
    this.train = new Train(run, target);
  }

  async deliver(): Promise<Delivered> {
    try {
      const { change, queuedAt } = this.run.work.delivery;
      let outcome: Outcome = (await (change && queuedAt ? this.land(change) : endedMeanwhile(this.run))) ?? 'again';
      while (outcome === 'again') {
        await this.renewHistory();
        outcome = await this.attempt();
      }
      return outcome;
    } finally {
      await this.train.getOff();
    }
  }

  /** Continuing as new gives up the seat in the train, and forgets the time that outages have cost, so either puts it off. */
  private async renewHistory(): Promise<void> {
    const hasPrice = this.train.hasSeat || timeLostMs() >= NOTABLE_OUTAGE_MS;
    if (!historyIsLong(hasPrice ? PATIENCE_WITH_HISTORY : 1)) return;
    await this.train.getOff();
    await this.run.continueAsNew();
  }

  private async attempt(): Promise<Outcome> {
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
    const seen = await awaitChecks(run, {
      change,
      sincePushMs,
      betweenLooks: () => this.heedPerson().then(() => this.renewHistory()),
    });
    if (seen.kind !== 'ended') this.heedRejection();
    if (seen.kind !== 'clear') return this.heed(seen);
    return (
      (await weighClear(run, seen, this.reservation)) ??
      (await awaitConsent(run, change)) ??
      (seen.keepsHead === 'queue' ? null : await this.travel(change, seen)) ??
      this.catchUpAndMerge(change, seen.keepsHead)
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

  private async heed(seen: Exclude<Seen, { kind: 'clear' }>): Promise<Outcome> {
    const { run } = this;
    const { timeouts } = run.request.settings;
    switch (seen.kind) {
      case 'ended':
        return conclude(run, seen.change);
      case 'timed-out':
        return needsHuman(
          `CI did not finish within ${duration(timeouts.ciMs)} (timeouts.ci); go on with -c when it has`,
        );
      case 'moved':
        this.pushed = null;
        await sleep(nextLookMs(0, timeouts));
        return 'again';
      case 'conflict':
        return (await this.catchUp()) ?? sleep(nextLookMs(0, timeouts)).then(() => 'again');
      case 'objected':
        return sendBack(run, seen);
      case 'unmended':
        // What a fixer did change may be a file that is held back.
        return this.reservation ? needsApproval(run, this.reservation) : leftUnmended(seen.reasons);
      case 'stuck':
        // What is wrong may have been mended on the target.
        return (this.rebases === 0 && (await this.catchUp())) || beyondEdits(seen.reasons);
      case 'held':
        return heldBack(seen.reasons);
      case 'no-ci':
        return withoutCi(run, this.reservation);
    }
  }

  /** Takes the change through the merge train. Null where it is at the front as it was pushed, with nothing between. */
  private async travel(change: Change, seen: Extract<Seen, { kind: 'clear' }>): Promise<Outcome | null> {
    const { run } = this;
    const arrival = await this.train.travel(change, !seen.keepsHead && !seen.needsReview && !this.wasBehind);
    if (arrival.wasStacked) this.pushed = null;
    switch (arrival.kind) {
      case 'front':
        return arrival.wasStacked ? ((await this.catchUp()) ?? 'again') : arrival.hasWaited ? 'again' : null;
      case 'derailed':
        return (await this.catchUp()) ?? 'again';
      case 'got-off':
        return (await endedMeanwhile(run)) ?? 'again';
      case 'green':
        return (await weighClear(run, seen, this.reservation)) ?? this.mergeCar(change, arrival);
    }
  }

  /** A stacked change that the forge will not merge keeps its seat, and is rebased like one that was never stacked. */
  private async mergeCar(change: Change, car: { commit: string; base: string }): Promise<Outcome> {
    for (let tries = 1; ; tries++) {
      const reply = await askToMerge(this.run, change, { commit: car.commit, base: car.base, target: this.target });
      if (reply === 'sent-back') return reply;
      if (reply.kind === 'accepted') return this.land(change);
      this.wasBehind ||= reply.kind === 'behind';
      if (reply.kind !== 'not-yet' || tries >= MOST_MERGE_TRIES || !(await this.train.isStillFirst()))
        return (await endedMeanwhile(this.run)) ?? (await this.catchUp()) ?? 'again';
      await this.backOff(tries);
    }
  }

  private async catchUp(): Promise<Outcome | null> {
    const result = await takeIn(this.run, this.target, null);
    if (result === 'current') return null;
    if (result === 'sent-back') return result;
    if (result === 'landed') return this.concludeLanded();
    return ++this.rebases < MOST_REBASES
      ? 'again'
      : needsHuman(`${this.target} keeps moving faster than CI runs; go on with -c`);
  }

  /** A change that is to keep its head is only tried with the target here. The forge's merge gives that same tree. */
  private async catchUpAndMerge(change: Change, keepsHead: OpenChange['keepsHead']): Promise<Outcome> {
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
    if (reply.kind === 'accepted') return this.land(change);
    if (reply.kind === 'refused' || ++this.mergeTries >= MOST_MERGE_TRIES) {
      const state = await lookAt(run, change);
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
    return sleep(nextLookMs(tries * MERGE_BACKOFF_MS, this.run.request.settings.timeouts));
  }

  private async land(change: Change): Promise<Ending | 'sent-back'> {
    const { run } = this;
    const landing = await awaitLanding(run, change, () => this.renewHistory());
    if ('status' in landing) return landing;
    // The next change need not wait for this one's issue to be closed.
    await this.train.leaveSeat();
    if (landing.state !== 'open') return conclude(run, landing);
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
