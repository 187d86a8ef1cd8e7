import { sleep } from '@temporalio/workflow';
import type { Change, MergeReply, OpenChange } from '../../domain/delivery/change.js';
import { nextLookMs } from '../../domain/delivery/look.js';
import type { Ending } from '../../domain/run/result.js';
import { duration } from '../../domain/text/text.js';
import { RunEnded } from '../run/ending.js';
import { outlastOutage, timeLostMs } from '../run/persist.js';
import {
  historyIsLong,
  impatientActivities,
  MERGE_BACKOFF_MS,
  MOST_MERGE_TRIES,
  MOST_REBASES,
  NOTABLE_OUTAGE_MS,
  PATIENCE_WITH_HISTORY,
  PERSON_SLOWDOWN,
} from '../run/policies.js';
import { hasTaskChanged } from './begin.js';
import { beyondEdits, leftUnmended, sendBack, weighClear } from './heed.js';
import { awaitLanding, conclude, type Delivered, heldBack, needsApproval, needsHuman } from './land.js';
import { MergeTurn } from './merge-turn.js';
import { namingOf, propose, takeIn } from './propose.js';
import type { IssueRun } from './run.js';
import { awaitChecks, lookAt, type Seen, stopwatch } from './watch-change.js';

/** Takes an accepted head through CI and the merge. Each step gives an end, or null to go on. */
export class ForgeDelivery {
  private readonly mergeTurn: MergeTurn;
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
    this.mergeTurn = new MergeTurn(
      `merge-turn/${run.request.source.kind}/${run.request.source.options.repository}/${target}`,
    );
  }

  /** The owner approved this very head after the last run had ended. */
  private get isApproved(): boolean {
    return this.run.work.head.review?.isApproved === true;
  }

  async deliver(): Promise<Delivered> {
    try {
      const { change, queuedAt } = this.run.work.delivery;
      if (change && queuedAt) return await awaitLanding(this.run, change, () => this.renewHistory());
      let outcome: Delivered | 'again' = (await this.endedMeanwhile()) ?? 'again';
      while (outcome === 'again') {
        await this.renewHistory();
        outcome = await this.attempt();
      }
      return outcome;
    } finally {
      await this.mergeTurn.giveUp();
    }
  }

  /** Continuing as new gives up the turn to merge, and forgets the time that outages have cost, so either puts it off. */
  private async renewHistory(): Promise<void> {
    const hasPrice = this.mergeTurn.isHeld || timeLostMs() >= NOTABLE_OUTAGE_MS;
    if (!historyIsLong(hasPrice ? PATIENCE_WITH_HISTORY : 1)) return;
    await this.mergeTurn.giveUp();
    await this.run.continueAsNew();
  }

  private async attempt(): Promise<Delivered | 'again'> {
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
      if (run.request.settings.merge === 'approve' && !this.reservation && !this.isApproved)
        run.apply({ type: 'decision-asked' });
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
      (await this.getConsent(change)) ??
      (await this.takeTurn()) ??
      this.catchUpAndMerge(change, seen.keepsHead)
    );
  }

  /** An earlier version of the change may have been merged or closed while the work went on, or before `-c`. */
  private async endedMeanwhile(): Promise<Ending | null> {
    const { run } = this;
    const { change } = run.work.delivery;
    const state = change && (await lookAt(run, change));
    if (!state || state.state === 'open' || (state.state === 'closed' && !run.view.changeUrl)) return null;
    run.apply({ type: 'change-found', change });
    return conclude(run, state);
  }

  /** A paused run must not keep others from merging. */
  private async heedPerson(): Promise<void> {
    if (this.run.state.pause !== null) await this.mergeTurn.giveUp();
    await this.run.heedPause();
    this.heedRejection();
  }

  private heedRejection(): void {
    if (this.run.state.decision === 'reject')
      throw new RunEnded({ status: 'aborted', reason: 'a person rejected the change', declined: true });
  }

  private async heed(seen: Exclude<Seen, { kind: 'clear' }>): Promise<Delivered | 'again'> {
    const { run } = this;
    const { settings } = run.request;
    switch (seen.kind) {
      case 'ended':
        return conclude(run, seen.change);
      case 'timed-out':
        return needsHuman(
          `CI did not finish within ${duration(settings.timeouts.ciMs)} (timeouts.ci); go on with -c when it has`,
        );
      case 'moved':
        this.pushed = null;
        await sleep(nextLookMs(0, settings.timeouts));
        return 'again';
      case 'conflict':
        return (await this.catchUp()) ?? sleep(nextLookMs(0, settings.timeouts)).then(() => 'again');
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
        run.apply({ type: 'checks-missed' });
        return needsApproval(
          run,
          ['the project has CI, but none has started on the change', this.reservation].filter(Boolean).join('. Also, '),
        );
    }
  }

  private async getConsent(change: Change): Promise<Delivered | 'again' | null> {
    const { run } = this;
    const { merge, timeouts } = run.request.settings;
    if (merge !== 'approve' || run.state.decision === 'approve' || this.isApproved) return null;
    const reason = `approval of ${change.url}: autoresearch approve ${run.request.issue}`;
    if (run.view.reason !== reason) await run.callForPerson(reason);
    run.showWaiting(reason);
    await run.awaitDecision(timeouts.ciPollMs * PERSON_SLOWDOWN);
    return 'again';
  }

  private async takeTurn(): Promise<'again' | null> {
    if (await this.mergeTurn.tryToTake()) {
      this.run.showRunning();
      return null;
    }
    const since = Date.now();
    this.run.showWaiting(`its turn to merge into ${this.target}`);
    do await sleep(nextLookMs(Date.now() - since, this.run.request.settings.timeouts));
    while (this.run.state.pause === null && !historyIsLong() && !(await this.mergeTurn.tryToTake()));
    // Much may have happened to the change meanwhile.
    return 'again';
  }

  private async catchUp(): Promise<Delivered | 'again' | null> {
    const result = await takeIn(this.run, this.target, null);
    if (result === 'current') return null;
    if (result === 'sent-back') return result;
    return ++this.rebases < MOST_REBASES
      ? 'again'
      : needsHuman(`${this.target} keeps moving faster than CI runs; go on with -c`);
  }

  /** A change that is to keep its head is only tried with the target here. The forge's merge gives that same tree. */
  private async catchUpAndMerge(change: Change, keepsHead: OpenChange['keepsHead']): Promise<Delivered | 'again'> {
    const { run } = this;
    const { base, stack, head } = run.work;
    const caughtUp = await this.catchUp();
    const triedOn = run.work.base;
    if (caughtUp === 'again' && keepsHead && !stack && !this.wasBehind)
      run.apply({ type: 'trial-passed', untried: { base, head } });
    else if (caughtUp) return caughtUp;
    return this.merge(change, keepsHead === 'queue' ? null : triedOn);
  }

  /** An outage can put hours between the last look and the merge. Null where nothing has happened in them. */
  private async whatCameBetween(change: Change): Promise<MergeReply | 'sent-back' | null> {
    const { run } = this;
    const state = await lookAt(run, change, true);
    // Only the reply may have been lost.
    if (state.state !== 'open' || state.queued) return { kind: 'accepted' };
    if (await hasTaskChanged(run)) return 'sent-back';
    const { pause, decision, aborted } = run.state;
    const isHeldUp = pause !== null || decision === 'reject' || aborted || state.holds?.length || state.requests.length;
    return isHeldUp ? { kind: 'not-yet', reason: 'a person has stepped in' } : null;
  }

  private async merge(change: Change, base: string | null): Promise<Delivered | 'again'> {
    const { run, target } = this;
    const input = { commit: run.work.head.commit, base, target, naming: namingOf(run.work) };
    let tries = 0;
    const tryToMerge = async () =>
      (tries++ > 0 && (await this.whatCameBetween(change))) ||
      impatientActivities('merge').mergeChange(run.key, change, input);
    const reply = await run.withForge(() => outlastOutage(tryToMerge));
    if (reply === 'sent-back') return reply;
    this.wasBehind ||= reply.kind === 'behind';
    if (reply.kind === 'accepted') return awaitLanding(run, change, () => this.renewHistory());
    if (reply.kind === 'refused' || ++this.mergeTries >= MOST_MERGE_TRIES) {
      const state = await lookAt(run, change);
      if (state.state !== 'open') return conclude(run, state);
      return needsHuman(`the merge was refused: ${reply.reason}. Go on with -c when that is settled`);
    }
    await sleep(nextLookMs(this.mergeTries * MERGE_BACKOFF_MS, run.request.settings.timeouts));
    return 'again';
  }
}
