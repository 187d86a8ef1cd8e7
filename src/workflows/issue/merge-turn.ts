import {
  CancellationScope,
  type ChildWorkflowHandle,
  condition,
  defineSignal,
  setHandler,
  startChild,
} from '@temporalio/workflow';
import { isAlreadyStarted } from '../../domain/run/protocol.js';

const release = defineSignal('release');

/**
 * The turn to merge into one branch is this workflow's id, which Temporal lets only one execution have.
 * It is its holder's child, so it never expires while the holder works and never outlives it.
 */
export async function MergeTurnWorkflow(): Promise<void> {
  let released = false;
  setHandler(release, () => {
    released = true;
  });
  await condition(() => released);
}

export class MergeTurn {
  private held: ChildWorkflowHandle<typeof MergeTurnWorkflow> | null = null;

  constructor(private readonly id: string) {}

  get isHeld(): boolean {
    return this.held !== null;
  }

  async tryToTake(): Promise<boolean> {
    const options = { workflowId: this.id, parentClosePolicy: 'TERMINATE', cancellationType: 'ABANDON' } as const;
    try {
      this.held ??= await CancellationScope.nonCancellable(() => startChild(MergeTurnWorkflow, options));
    } catch (error) {
      if (!isAlreadyStarted(error)) throw error;
    }
    return this.isHeld;
  }

  async giveUp(): Promise<void> {
    const { held } = this;
    this.held = null;
    // It fails only where a person has ended the turn already.
    await CancellationScope.nonCancellable(async () => held?.signal(release).then(() => held.result())).catch(() => {});
  }
}
