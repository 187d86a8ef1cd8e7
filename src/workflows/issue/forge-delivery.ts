import { sleep } from '@temporalio/workflow';
import type { Change } from '../../domain/delivery/change.js';
import { missedCheck, nextLookMs } from '../../domain/delivery/delivery.js';
import { headline } from '../../domain/evidence/gate.js';
import type { Ending } from '../../domain/run/result.js';
import { count, duration } from '../../domain/text/text.js';
import { RunEnded } from '../run/ending.js';
import {
  activities,
  historyIsLong,
  MERGE_BACKOFF_MS,
  MOST_MERGE_TRIES,
  MOST_REBASES,
  PERSON_SLOWDOWN,
} from '../run/policies.js';
import { awaitLanding, conclude, needsHuman } from './land.js';
import { MergeTurn } from './merge-turn.js';
import { propose, sendBack, takeIn } from './propose.js';
import { awaitChecks, lookAt, type Seen } from './watch-change.js';
import type { IssueRun, Work } from './work.js';

export type Delivered = Ending | 'sent-back' | 'history-is-long';

/** Takes an accepted head through CI and the merge. Each step gives an end, or null to go on. */
export class ForgeDelivery {
  private readonly turn: MergeTurn;
  private pushed: { change: Change; commit: string; at: number } | null = null;
  private mergeTries = 0;
  private rebases = 0;

  constructor(
    private readonly run: IssueRun,
    private readonly work: Work,
    private readonly target: string,
    /** Why only a person may merge this, if that is so. */
    private readonly reservation: string | null,
  ) {
    this.turn = new MergeTurn(
      `merge-turn/${run.request.source.kind}/${run.request.source.options.repository}/${target}`,
    );
  }

  async deliver(): Promise<Delivered> {
    try {
      let outcome: Delivered | 'again' = (await this.endedMeanwhile()) ?? 'again';
      while (outcome === 'again')
        outcome = historyIsLong() && !this.turn.isHeld ? 'history-is-long' : await this.attempt();
      return outcome;
    } finally {
      await this.turn.giveUp();
    }
  }

  private async attempt(): Promise<Delivered | 'again'> {
    const { run, work, target } = this;
    await this.checkpoint();
    if (this.pushed?.commit !== work.head.commit) {
      const proposed = await propose(run, work, target, null);
      if (proposed.kind === 'foreign') return takeIn(run, work, target, proposed.commit).then(() => 'sent-back');
      this.pushed = { change: proposed.change, commit: work.head.commit, at: Date.now() };
      if (run.request.settings.merge === 'approve' && !this.reservation) run.update({ awaitsDecision: true });
    }
    const { change, at } = this.pushed;
    const seen = await awaitChecks(run, work, { change, pushedAt: at, checkpoint: () => this.checkpoint() });
    return (
      (await this.heed(seen)) ??
      (await this.getConsent(change)) ??
      (await this.takeTurn()) ??
      (await this.catchUp()) ??
      this.merge(change)
    );
  }

  /** An earlier version of the change may have been merged or closed while the work went on, or before `-c`. */
  private async endedMeanwhile(): Promise<Ending | null> {
    const { run, work } = this;
    const { change } = work.delivery;
    const state = change && (await lookAt(run, work, change));
    if (!state || state.state === 'open' || (state.state === 'closed' && !run.view.changeUrl)) return null;
    run.update({ changeUrl: change.url });
    return conclude(run, work, state);
  }

  /** A paused run must not keep others from merging. */
  private async checkpoint(): Promise<void> {
    if (this.run.state.paused) await this.turn.giveUp();
    await this.run.checkpoint();
    this.heedRejection();
  }

  private heedRejection(): void {
    if (this.run.state.decision === 'reject')
      throw new RunEnded({ status: 'aborted', reason: 'a person rejected the change', declined: true });
  }

  private async heed(seen: Seen): Promise<Delivered | 'again' | null> {
    const { run, work } = this;
    const { settings } = run.request;
    if (seen.kind !== 'ended') this.heedRejection();
    switch (seen.kind) {
      case 'ended':
        return conclude(run, work, seen.change);
      case 'timed-out':
        return needsHuman(
          `CI did not finish within ${duration(settings.timeouts.ciMs)} (timeouts.ci); go on with -c when it has`,
        );
      case 'moved':
        this.pushed = null;
        await sleep(nextLookMs(0, settings.timeouts));
        return 'again';
      case 'objected': {
        for (const id of seen.requestIds) work.delivery.requests[id] = work.head.tree;
        const what = seen.objections.map(headline).join('; ');
        run.say(what);
        sendBack(run, work, seen.objections);
        if (!seen.byCi || ++work.delivery.redCi <= settings.maxConsecutiveFailures) return 'sent-back';
        return {
          status: 'blocked',
          reason: `CI is still red after ${count(work.delivery.redCi - 1, 'attempt')}: ${what}`,
        };
      }
      case 'clear': {
        if (!seen.hasChecks) run.remark('No CI check ran on the change.');
        if (this.reservation) return needsHuman(this.reservation);
        if (settings.merge === 'never') {
          run.remark('The change is open and not merged (--merge never).');
          return { status: 'completed', reason: null };
        }
        const missed = settings.merge === 'auto' && missedCheck(settings, work.head.gate);
        if (missed) return needsHuman(missed);
        return seen.awaitsMaintainer
          ? needsHuman('the requested changes are made, and await a new review; then go on with -c')
          : null;
      }
    }
  }

  private async getConsent(change: Change): Promise<Delivered | 'again' | null> {
    const { run } = this;
    const { merge, timeouts } = run.request.settings;
    if (merge !== 'approve' || run.state.decision === 'approve') return null;
    const reason = `approval of ${change.url}: autoresearch approve ${run.request.issue}`;
    if (run.view.reason !== reason) await run.callForPerson(reason);
    this.showWaiting(reason);
    await run.awaitDecision(timeouts.ciPollMs * PERSON_SLOWDOWN);
    return 'again';
  }

  private async takeTurn(): Promise<'again' | null> {
    if (await this.turn.tryToTake()) {
      this.run.update({ status: 'running', reason: null });
      return null;
    }
    const since = Date.now();
    this.showWaiting(`its turn to merge into ${this.target}`);
    do await sleep(nextLookMs(Date.now() - since, this.run.request.settings.timeouts));
    while (!this.run.state.paused && !historyIsLong() && !(await this.turn.tryToTake()));
    // Much may have happened to the change meanwhile.
    return 'again';
  }

  private async catchUp(): Promise<Delivered | 'again' | null> {
    const result = await takeIn(this.run, this.work, this.target, null);
    if (result === 'current') return null;
    if (result === 'sent-back') return result;
    return ++this.rebases < MOST_REBASES
      ? 'again'
      : needsHuman(`${this.target} keeps moving faster than CI runs; go on with -c`);
  }

  private async merge(change: Change): Promise<Delivered | 'again'> {
    const { run, work, target } = this;
    const input = { commit: work.head.commit, base: work.base, target, series: work.delivery.series };
    const reply = await run.uninterrupted(() => activities('merge').mergeChange(run.key, change, input));
    if (reply.kind === 'accepted') return awaitLanding(run, work, change);
    if (reply.kind === 'refused' || ++this.mergeTries >= MOST_MERGE_TRIES) {
      const state = await lookAt(run, work, change);
      if (state.state !== 'open') return conclude(run, work, state);
      return needsHuman(`the merge was refused: ${reply.reason}. Go on with -c when that is settled`);
    }
    await sleep(nextLookMs(this.mergeTries * MERGE_BACKOFF_MS, run.request.settings.timeouts));
    return 'again';
  }

  private showWaiting(reason: string): void {
    if (this.run.view.reason === reason) return;
    this.run.update({ status: 'waiting', reason });
    this.run.say(`Waiting: ${reason}`);
  }
}
