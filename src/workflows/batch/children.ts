import { getExternalWorkflowHandle, startChild } from '@temporalio/workflow';
import type { Opened } from '../../activities/types.js';
import type { Active, BatchRequest, Board, Item } from '../../domain/batch/board.js';
import { type BatchView, resultWithoutRun } from '../../domain/batch/view.js';
import { issueName } from '../../domain/issue.js';
import { SIGNALS, taskQueueOf } from '../../domain/protocol.js';
import { type Membership, runId, type Signed } from '../../domain/request.js';
import { type EndStatus, isOpen, type RunResult } from '../../domain/result.js';
import { addSpend } from '../../domain/spend.js';
import { firstIssueView, resultOf } from '../../domain/view.js';
import { endingOf } from '../ending.js';
import type { IssueWorkflow } from '../issue/workflow.js';
import { activities } from '../policies.js';
import type { Run } from '../run.js';

export type BatchRun = Run<BatchRequest, BatchView>;

/** Starts, follows and speaks to the runs of a batch. Children outlive it, so that it can continue as new. */
export class Children {
  /** Issues for which a host is being found. Nothing is lost if that is begun again. */
  readonly opening = new Set<string>();
  /** Children being started: until that is known to have happened, the batch must neither end nor continue as new. */
  starting = 0;
  /** Goes up with every change that the batch should look at. */
  changes = 0;

  constructor(
    private readonly input: Signed<BatchRequest>,
    private readonly run: BatchRun,
    private readonly board: Board,
  ) {}

  get busy(): number {
    return this.opening.size + this.board.active.length;
  }

  runOf(item: Item): string {
    return runId(this.run.request.project, issueName(item.id));
  }

  async take(item: Item, builtOn: string[]): Promise<void> {
    this.opening.add(item.id);
    try {
      const opened = await this.open(item, builtOn, this.run.request.pool);
      if (opened.kind === 'closed')
        return this.record(
          item,
          opened.title,
          resultWithoutRun(this.runOf(item), item.id, 'completed', 'it is closed'),
          this.run.request.source.hasForge,
        );
      if (opened.kind === 'completed')
        return this.record(item, opened.view.title, resultOf(opened.view), opened.view.merged);
      await this.follow(await this.start(item, opened));
    } catch (error) {
      this.giveUpOn(item, error);
    } finally {
      this.opening.delete(item.id);
      this.changes++;
    }
  }

  /** Follows a run that was active when the batch continued as new. */
  watch(active: Active): void {
    this.follow(active).catch((error) => this.giveUpOn(active.item, error));
  }

  private giveUpOn(item: Item, error: unknown): void {
    const { status, reason } = endingOf(error);
    if (status !== 'aborted') this.decline(item, status, reason ?? status);
  }

  async follow(active: Active): Promise<void> {
    const { item, run, isChild } = active;
    const view = await activities(`issue ${item.id}`).awaitRun(run);
    if (!view) return this.decline(item, 'failed', 'its run cannot be found');
    if (isChild && !this.board.ended[item.id]) this.board.spend = addSpend(this.board.spend, view);
    this.record(item, view.title, resultOf(view), view.merged);
  }

  decline(item: Item, status: EndStatus, reason: string): void {
    this.record(item, '', resultWithoutRun(this.runOf(item), item.id, status, reason), false);
  }

  /** A child that has just ended cannot be told, and need not be. */
  async tell(signal: string, ...args: unknown[]): Promise<void> {
    await Promise.all(this.board.active.map((active) => this.tellOne(active, signal, ...args)));
  }

  /** Tells each child what the others have spent, and which agents are rate-limited. */
  share(): void {
    this.show();
    for (const active of this.board.active) void this.tellOne(active, SIGNALS.share, this.membershipOf(active.item));
  }

  private async tellOne({ run, isChild }: Active, signal: string, ...args: unknown[]): Promise<void> {
    if (isChild)
      await getExternalWorkflowHandle(run)
        .signal(signal, ...args)
        .catch(() => {});
  }

  private spendBesides(id: string | null) {
    const others = this.board.active.filter(({ item }) => item.id !== id);
    return others.reduce((sum, { spend }) => addSpend(sum, spend ?? {}), this.board.spend);
  }

  private membershipOf({ id }: Item): Membership {
    const { request, state } = this.run;
    return { id: request.id, key: request.key, others: this.spendBesides(id), limitedUntil: state.roster.limitedUntil };
  }

  private async open(
    item: Item,
    builtOn: string[],
    queue: string | null,
  ): Promise<Exclude<Opened, { kind: 'elsewhere' }>> {
    const { budget } = this.run.request.settings;
    const timeMs = budget.timeMs && this.run.withinTime(budget.timeMs);
    const order = { issue: item.id, builtOn, budget: { ...budget, timeMs }, batch: this.membershipOf(item) };
    const opened = await activities(`open issue ${item.id}`, queue).openChild(this.input, order);
    if (opened.kind !== 'elsewhere') return opened;
    this.run.say(`Issue ${item.id}: waiting for ${opened.host}, which has its earlier work.`);
    return this.open(item, builtOn, taskQueueOf(opened.host));
  }

  private async start(item: Item, opened: Extract<Opened, { kind: 'start' | 'join' }>): Promise<Active> {
    this.starting++;
    try {
      const isChild = opened.kind === 'start' && (await this.run.uninterrupted(() => startIssue(opened.input)));
      const active = { item, run: this.runOf(item), isChild, spend: null };
      this.board.pending = this.board.pending.filter(({ id }) => id !== item.id);
      this.opening.delete(item.id);
      this.board.active.push(active);
      this.show();
      const place =
        opened.kind === 'start' && opened.input.request.host !== this.run.request.host
          ? ` on ${opened.input.request.host}`
          : '';
      this.run.say(`Issue ${item.id}: ${isChild ? `started${place}` : 'joined its open run'}.`);
      if (this.run.state.paused) await this.tellOne(active, SIGNALS.pause);
      return active;
    } finally {
      this.starting--;
    }
  }

  private record(item: Item, title: string, result: RunResult, merged: boolean): void {
    const { board } = this;
    if (board.ended[item.id]) return;
    board.pending = board.pending.filter(({ id }) => id !== item.id);
    board.active = board.active.filter((active) => active.item.id !== item.id);
    board.ended[item.id] = { status: isOpen(result.status) ? 'failed' : result.status, merged };
    const { ended, completed } = this.run.view;
    this.run.update({ ended: ended + 1, completed: completed + Number(result.status === 'completed') });
    this.show();
    this.run.record({ type: 'outcome', position: item.position, title, result });
    this.changes++;
  }

  private show(): void {
    const active = this.board.active.map(({ run, item, isChild }) => ({ run, position: item.position, isChild }));
    const { ended, total } = this.run.view;
    this.run.update({
      ...this.spendBesides(null),
      active,
      phase: `${ended} of ${total} ended, ${active.length} running`,
    });
  }
}

/** False where someone else has just started the same issue. */
async function startIssue(input: Parameters<typeof IssueWorkflow>[0]): Promise<boolean> {
  const { request } = input;
  try {
    await startChild<typeof IssueWorkflow>('IssueWorkflow', {
      workflowId: request.id,
      taskQueue: taskQueueOf(request.host),
      args: [input],
      memo: { view: firstIssueView(request), carry: request.resume?.carry ?? null },
      staticSummary: request.title,
      parentClosePolicy: 'ABANDON',
      cancellationType: 'ABANDON',
    });
    return true;
  } catch (error) {
    if (error instanceof Error && error.name === 'WorkflowExecutionAlreadyStartedError') return false;
    throw error;
  }
}
