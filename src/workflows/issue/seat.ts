import {
  CancellationScope,
  type ChildWorkflowHandle,
  condition,
  defineSignal,
  setHandler,
  startChild,
  upsertMemo,
} from '@temporalio/workflow';
import { type Ahead, type Offer, seatId, type TrainPlace } from '../../domain/delivery/train.js';
import { isAlreadyStarted, WORKFLOW_TASK_TIMEOUT } from '../../domain/run/protocol.js';
import { activities } from '../run/policies.js';
import type { IssueRun } from './run.js';

const offered = defineSignal<[Offer]>('offer');
const released = defineSignal('release');

/** A seat in the merge train. It is its holder's child, so it never expires while the holder works and never outlives it. */
export async function TrainSeatWorkflow(): Promise<void> {
  let isReleased = false;
  setHandler(offered, (offer) => upsertMemo({ offer }));
  setHandler(released, () => {
    isReleased = true;
  });
  await condition(() => isReleased);
}

/** A run's seat in the merge train of one target, if it has one. */
export class TrainSeat {
  private held: {
    child: ChildWorkflowHandle<typeof TrainSeatWorkflow>;
    place: TrainPlace;
    offeredTree?: string;
  } | null = null;

  constructor(
    private readonly run: IssueRun,
    private readonly target: string,
  ) {}

  get place(): TrainPlace | null {
    return this.held?.place ?? null;
  }

  get hasOffered(): boolean {
    return this.held?.offeredTree !== undefined;
  }

  /** Null where there was none to be had within `ms`. */
  async tryToTake(ms: number): Promise<TrainPlace | null> {
    if (this.held) return this.held.place;
    const place = await activities('find a seat in the merge train').findPlace(this.run.key, this.target, ms);
    if (!place) return null;
    const options = {
      workflowId: seatId(this.run.request.source, this.target, place.tree),
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT,
      parentClosePolicy: 'TERMINATE',
      cancellationType: 'ABANDON',
    } as const;
    try {
      this.held = {
        child: await CancellationScope.nonCancellable(() => startChild(TrainSeatWorkflow, options)),
        place,
      };
    } catch (error) {
      if (!isAlreadyStarted(error)) throw error;
    }
    return this.place;
  }

  /** Lets the next change be stacked on this commit. Others rely on its tree, so one with another tree costs the seat. */
  async offer({ commit, tree }: Pick<Offer, 'commit' | 'tree'>): Promise<void> {
    const { held } = this;
    if (!held || held.offeredTree === tree) return;
    if (held.offeredTree) return this.leave();
    held.offeredTree = tree;
    const offer = { id: held.child.workflowId, commit, tree, branch: this.run.view.branch ?? '' };
    // It fails only where a person has ended the seat's workflow.
    await held.child.signal(offered, offer).catch(() => this.leave());
  }

  /** Waits up to `ms` for the changes ahead of `place`, which need not be held any more. */
  async awaitAhead(place: TrainPlace, ms: number): Promise<Ahead['kind']> {
    const ahead = await activities('wait for the changes ahead').awaitAhead(this.run.key, this.target, place, ms);
    if (this.held && ahead.kind === 'front') this.held.place = { ...place, tip: ahead.tip, ahead: null };
    return ahead.kind;
  }

  async leave(): Promise<void> {
    const child = this.held?.child;
    this.held = null;
    // It fails only where a person has ended the seat's workflow.
    await CancellationScope.nonCancellable(async () => child?.signal(released).then(() => child.result())).catch(
      () => {},
    );
  }
}
