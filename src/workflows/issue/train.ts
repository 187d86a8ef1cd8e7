import type { Change } from '../../domain/delivery/change.js';
import { nextPollMs } from '../../domain/delivery/poll.js';
import type { TrainPlace } from '../../domain/delivery/train.js';
import { causeOf } from '../run/ending.js';
import { activities, MOST_DERAILMENTS } from '../run/policies.js';
import { mustGetOff, type Ridden, ride, waitInLine } from './ride.js';
import type { IssueRun } from './run.js';
import { TrainSeat } from './seat.js';

/** `wasStacked`: the change's branch may no longer be at the run's head. */
export type Arrival = { wasStacked: boolean } & (
  | { kind: 'front'; hasWaited: boolean }
  | { kind: 'derailed' | 'got-off' }
  /** `commit` may be merged while the target is at `base`. */
  | { kind: 'green'; commit: string; base: string }
);

/** One run's part in the merge train of a target. */
export class Train {
  private readonly seat: TrainSeat;
  private mayStack = false;
  private derailments = 0;

  constructor(
    private readonly run: IssueRun,
    private readonly target: string,
  ) {
    this.seat = new TrainSeat(run, target);
  }

  get hasSeat(): boolean {
    return this.seat.place !== null;
  }

  /** Takes a change that is ready to the front. Without `mayPush` it is not stacked, and nothing is stacked on it. */
  async travel(change: Change, mayPush: boolean): Promise<Arrival> {
    const { run, seat } = this;
    const { stack, delivery } = run.work;
    this.mayStack = mayPush && !stack && !delivery.pinned;
    let hasWaited = false;
    for (;;) {
      const atOnce = await seat.tryToTake(0);
      const place = atOnce ?? (await this.awaitSeat());
      hasWaited ||= !atOnce || atOnce.ahead !== null;
      this.mayStack &&= place?.canStack === true;
      const ridden = await this.rideFrom(place, change);
      run.showRunning();
      if (ridden.kind !== 'front' && ridden.kind !== 'green') await seat.leave();
      if (ridden.kind === 'restack') continue;
      const wasStacked = run.work.delivery.cars !== delivery.cars;
      if (ridden.kind === 'derailed') this.derailments++;
      // A change that holds the target's tip will be merged as it is, so the next can be stacked on it now.
      if (ridden.kind === 'front' && seat.place?.tip === run.work.base) await this.lead();
      if (ridden.kind !== 'green') return { kind: ridden.kind, wasStacked, hasWaited };
      const [commit, base] = [ridden.car.commit, seat.place?.tip];
      if (base && (await activities('try the merge').landsWhole(run.key, commit, base)))
        return { kind: 'green', wasStacked, commit, base };
      return { kind: 'front', wasStacked, hasWaited };
    }
  }

  /** After a push from the front seat: lets others be stacked on it, unless the target has moved on from that seat. */
  async lead(): Promise<void> {
    const { base, head } = this.run.work;
    if (this.seat.place?.tip !== base) await this.seat.leave();
    else if (this.mayStack || this.seat.hasOffered) await this.seat.offer(head);
  }

  /** Whether the target is where it was when the change reached the front. */
  async isStillFirst(): Promise<boolean> {
    const { place } = this.seat;
    if (!place || mustGetOff(this.run)) return false;
    return (await this.seat.awaitAhead(place, 0)) === 'front' && this.seat.place?.tip === place.tip;
  }

  leaveSeat(): Promise<void> {
    return this.seat.leave();
  }

  /** Leaves the seat, and has the change's branch hold the change alone. After an abort, a closing step does that. */
  async getOff(): Promise<void> {
    const { run } = this;
    await this.seat.leave();
    const { cars } = run.work.delivery;
    if (!cars || run.view.merged || run.state.aborted) return;
    await run
      .withForge(() => activities('unstack the change').unstack(run.key, cars))
      .catch((error) => run.note(`The change's branch may still hold other changes' commits: ${causeOf(error)}`));
  }

  private async awaitSeat(): Promise<TrainPlace | null> {
    const since = Date.now();
    this.run.showWaiting(`a seat in the merge train for ${this.target}`);
    while (!this.hasSeat && !mustGetOff(this.run))
      await this.seat.tryToTake(nextPollMs(Date.now() - since, this.run.request.settings.timeouts));
    return this.seat.place;
  }

  private async rideFrom(place: TrainPlace | null, change: Change): Promise<Ridden> {
    const { run, seat } = this;
    if (!place) return { kind: 'got-off' };
    if (!place.ahead) return { kind: 'front' };
    // A change that is sound alone, yet keeps failing when stacked, would otherwise never get to the front.
    if (this.mayStack && this.derailments < MOST_DERAILMENTS) return ride(run, seat, place, change);
    run.showWaiting('the changes ahead in the merge train');
    return waitInLine(run, seat, place);
  }
}
