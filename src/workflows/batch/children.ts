import { allHandlersFinished, condition, defineSignal, setHandler, startChild } from '@temporalio/workflow';
import type { Opened } from '../../activities/types.js';
import { ABANDONED, type Active, closedMeansMerged, freeSlots, type Item, isWatch } from '../../domain/batch/board.js';
import { resultWithoutRun } from '../../domain/batch/view.js';
import { restAfter } from '../../domain/batch/watch.js';
import { issueName } from '../../domain/issue/issue.js';
import { firstIssueView, type IssueView, landingOf, resultOf } from '../../domain/loop/view.js';
import { isAlreadyStarted, SIGNALS, taskQueueOf, WORKFLOW_TASK_TIMEOUT } from '../../domain/run/protocol.js';
import { runId, type SpendReport } from '../../domain/run/request.js';
import type { Ending, EndStatus, RunResult } from '../../domain/run/result.js';
import { addSpend, NO_SPEND, type Spend } from '../../domain/run/spend.js';
import type { IssueWorkflow } from '../issue/workflow.js';
import { endingOf } from '../run/ending.js';
import { activities } from '../run/policies.js';
import { Hosts } from './hosts.js';
import type { BatchRun } from './run.js';
import { answerClaim, membershipOf, shareOut } from './shares.js';
import { tellChild } from './tell-child.js';

/** Starts, follows and speaks to the runs of a batch. Children outlive it, so that it can continue as new. */
export class Children {
  /** Issues for which a host is being found. Nothing is lost if that is begun again. */
  readonly opening = new Set<string>();
  /** Goes up with every change that the batch should look at. */
  changes = 0;
  private starting = 0;
  /** The issue whose comment is being written. */
  private heldBack: string | null = null;
  private isClosed = false;
  private readonly hosts: Hosts;

  constructor(private readonly run: BatchRun) {
    this.hosts = new Hosts(run);
    setHandler(defineSignal<[string, SpendReport | undefined]>(SIGNALS.spent), async (id, report) => {
      if (report?.key !== run.key) return;
      // A child on another host can be heard before its start is.
      const isKnown = run.work.active.some((active) => active.run === id);
      if (!isKnown) await run.uninterrupted(() => condition(() => this.starting === 0));
      run.apply({ type: 'issue-spent', run: id, report });
      if (!report.claim?.allotment) answerClaim(run, id);
      this.reconsider();
    });
  }

  /** Something has changed that may let a claim be answered, or an issue start. */
  reconsider(): void {
    shareOut(this.run, this.opening.size);
    this.changes++;
  }

  /**
   * One host opens its issues in turn. Runs that begin together stay in step, and then want the processor at the
   * same moments. In a pool, an opening may wait long for a host, so none waits for another.
   */
  get hasRoom(): boolean {
    const { pool, settings } = this.run.request;
    if (!pool && this.opening.size > 0) return false;
    return this.opening.size < freeSlots(this.run.work, settings.concurrency);
  }

  /** Keeps an issue from being taken for as long as `work` lasts. */
  holdingBack<T>(issue: string, work: () => Promise<T>): Promise<T> {
    this.heldBack = issue;
    return work().finally(() => {
      this.heldBack = null;
      this.changes++;
    });
  }

  isHeldBack({ id }: Item): boolean {
    return id === this.heldBack;
  }

  runOf(item: Item): string {
    return runId(this.run.request.project, issueName(item.id));
  }

  async take(item: Item, builtOn: string[]): Promise<void> {
    this.opening.add(item.id);
    try {
      const batch = membershipOf(this.run, item);
      const opened = await this.hosts.open({
        issue: item.id,
        builtOn,
        batch,
        guidance: this.run.work.watching?.guidance,
      });
      if (opened.kind === 'reported') this.recordRun(item, opened.view);
      else if (opened.kind === 'closed' && opened.abandoned) this.decline(item, 'blocked', `it ${ABANDONED}`);
      else if (opened.kind === 'closed') this.decline(item, 'completed', 'it is closed');
      else if (!this.isClosed) await this.follow(await this.start(item, opened));
    } catch (error) {
      this.giveUpOn(item, error);
    } finally {
      this.opening.delete(item.id);
      this.hosts.settle(item.id);
      this.reconsider();
    }
  }

  /** After this no child is being started and no report is in hand, so continuing as new loses neither. */
  close(): Promise<void> {
    this.isClosed = true;
    return condition(() => this.starting === 0 && allHandlersFinished());
  }

  setPaused(paused: boolean): Promise<void> {
    this.run.apply({ type: 'pause-passed-on', paused });
    return this.tell(paused ? SIGNALS.pause : SIGNALS.resume);
  }

  /** Follows a run that was active when the batch continued as new. */
  followAgain(active: Active): void {
    // An answer that was on its way then may have been dropped.
    answerClaim(this.run, active.run);
    this.follow(active).catch((error) => this.giveUpOn(active.item, error));
  }

  private giveUpOn(item: Item, error: unknown): void {
    const { status, reason, publicReason } = endingOf(error);
    if (status !== 'aborted') this.decline(item, status, reason ?? status, publicReason);
  }

  private async follow(active: Active): Promise<void> {
    const { item, run, isChild } = active;
    const view = await activities(`issue ${item.id}`).awaitRun(this.run.key, run);
    if (!view) return this.decline(item, 'failed', 'its run cannot be found');
    this.recordRun(item, view, isChild ? addSpend(NO_SPEND, view) : null);
  }

  /** Ends an issue that has no run to speak for it. On a forge, one that is closed as done is in the target. */
  decline(item: Item, status: EndStatus, reason: string, publicReason = reason): void {
    const merged = status === 'completed' && closedMeansMerged(this.run.request);
    this.record(item, resultWithoutRun(this.runOf(item), item.id, status, reason), { merged, publicReason });
  }

  async tell(signal: string, ...args: unknown[]): Promise<void> {
    await Promise.all(this.run.work.active.map((active) => tellChild(active, signal, ...args)));
  }

  async stop(issue: string, ending: Ending): Promise<void> {
    const active = this.run.work.active.find(({ item }) => item.id === issue);
    if (active) await tellChild(active, SIGNALS.stop, ending);
  }

  private async start(item: Item, opened: Extract<Opened, { kind: 'start' | 'join' }>): Promise<Active> {
    this.starting++;
    try {
      const isChild = opened.kind === 'start' && (await this.run.uninterrupted(() => startIssue(opened.input)));
      const host = opened.kind === 'start' ? opened.input.request.host : opened.host;
      const active = { item, run: this.runOf(item), host, isChild, spend: null };
      this.opening.delete(item.id);
      this.hosts.settle(item.id);
      this.run.apply({ type: 'issue-started', active });
      this.changes++;
      const place = host === this.run.request.host ? '' : ` on ${host}`;
      this.run.log(`Issue ${item.id}: ${isChild ? `started${place}` : 'joined its open run'}.`);
      if (this.run.work.childrenArePaused) void tellChild(active, SIGNALS.pause);
      return active;
    } finally {
      this.starting--;
    }
  }

  private recordRun(item: Item, view: IssueView, spend: Spend | null = null): void {
    const { status, commit, merged } = view;
    const awaitsMerge = status === 'completed' && commit !== null && !merged && !this.run.request.source.hasForge;
    // With no stamp, an issue whose label was taken off and put back is looked at again, however soon that was.
    this.record(view.isInterrupted ? { ...item, stamp: undefined } : item, resultOf(view), {
      merged,
      spend,
      toLand: awaitsMerge ? landingOf(view) : [],
    });
  }

  /** `publicReason` is given where the issue has no run. */
  private record(
    item: Item,
    result: RunResult,
    {
      merged,
      spend = null,
      toLand = [],
      publicReason,
    }: { merged: boolean; spend?: Spend | null; toLand?: string[]; publicReason?: string },
  ): void {
    const { run } = this;
    const before = run.work.ended[item.id];
    if (before && !before.rest?.isDue) return;
    const rest = isWatch(run.request) ? restAfter(run.work, item, result, { merged, publicReason }) : undefined;
    run.apply({ type: 'issue-ended', item, status: result.status, merged, toLand, spend, rest });
    if (!rest || rest.gist !== before?.rest?.gist)
      run.record({ type: 'outcome', position: item.position, title: item.title, result });
    this.reconsider();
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
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT,
      staticSummary: request.title,
      parentClosePolicy: 'ABANDON',
      cancellationType: 'ABANDON',
    });
    return true;
  } catch (error) {
    if (isAlreadyStarted(error)) return false;
    throw error;
  }
}
