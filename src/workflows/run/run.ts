import {
  CancellationScope,
  CancelledFailure,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  isCancellation,
  makeContinueAsNewFunc,
  setHandler,
  sleep,
} from '@temporalio/workflow';
import type { View } from '../../domain/journal/view.js';
import { SIGNALS } from '../../domain/run/protocol.js';
import type { Aside, Grant, RunRequest, Signed, SpendReport } from '../../domain/run/request.js';
import type { Ending } from '../../domain/run/result.js';
import {
  type Decision,
  exhaustionOf,
  PAUSED_BY_PERSON,
  type RunState,
  withBatchsPart,
} from '../../domain/state/run.js';
import type { Rules } from '../../domain/state/run-events.js';
import { slug } from '../../domain/text/text.js';
import { causeOf, endingOf, RunEnded } from './ending.js';
import { Owner } from './owner.js';
import { activities, PATIENCE_WITH_FORGE } from './policies.js';

/** What every kind of run shares: its signals, its steps' names, its budget and its waits. */
export class Run<R extends RunRequest = RunRequest, V extends View = View, W = unknown, E = never> extends Owner<
  R,
  V,
  W,
  E
> {
  private readonly scope = new CancellationScope();
  private hasGivenUpOnForge = false;
  /** The pause that has taken hold, which steps that run side by side sit out together. */
  private pausing: Promise<void> | null = null;

  constructor(
    readonly input: Signed<R>,
    rules: Rules<R, V, W, E>,
    state: RunState<V, W>,
  ) {
    super(input.request, rules, state);
    setHandler(defineSignal(SIGNALS.pause), () => this.apply({ type: 'pause-asked', why: PAUSED_BY_PERSON }));
    setHandler(defineSignal(SIGNALS.resume), () => this.apply({ type: 'resume-asked' }));
    for (const name of [SIGNALS.abort, SIGNALS.stop]) {
      setHandler(defineSignal<[Ending | undefined]>(name), (ending) => {
        this.apply({ type: 'abort-asked', ending });
        this.scope.cancel();
      });
    }
    setHandler(defineSignal<[Grant | undefined]>(SIGNALS.share), (batch) => {
      if (batch && batch.key === this.request.batch?.key) this.apply({ ...batch, type: 'batch-heard' });
    });
    for (const decision of [SIGNALS.approve, SIGNALS.reject]) {
      setHandler(defineSignal(decision), () => this.apply({ type: 'decided', decision }));
    }
    setHandler(defineSignal<[unknown]>(SIGNALS.steer), (text) => {
      if (typeof text === 'string' && text.trim()) this.apply({ type: 'steered', text });
    });
  }

  get key(): string {
    return this.request.key;
  }

  get elapsedMs(): number {
    return Date.now() - this.state.clockStart;
  }

  /** Names a step. One that began on `commit` before the run was carried over keeps its name, and so its job. */
  nextStep(label: string, commit: string | null = null): string {
    const [begun] = this.state.begun;
    if (begun?.kind === 'commands' && begun.commit === commit && begun.step.endsWith(`-${slug(label)}`)) {
      this.apply({ type: 'job-taken-up' });
      return begun.step;
    }
    this.apply({ type: 'step-named' });
    return `${String(this.state.steps).padStart(4, '0')}-${slug(label)}`;
  }

  /** Names a step, and announces its job. `adapter` is the kind of agent that does it. */
  beginJob(label: string, { commit, adapter = null }: { commit?: string; adapter?: string | null } = {}): string {
    const named = this.state.steps;
    const step = this.nextStep(label, commit);
    this.apply({ type: 'phase-begun', phase: label });
    if (this.state.steps > named) this.record({ type: 'job', step, label, adapter });
    return step;
  }

  /** Runs the part of a workflow that an abort or a cancel cuts short. */
  async abortable(work: () => Promise<Ending>): Promise<Ending> {
    if (this.state.aborted) this.scope.cancel();
    const ending = await this.scope.run(work).catch(endingOf);
    return withBatchsPart(ending, this.state, this.request, this.exhaustion !== null);
  }

  /** Runs steps that an abort must not cut in two. */
  uninterrupted<T>(work: () => Promise<T>): Promise<T> {
    return CancellationScope.nonCancellable(work);
  }

  /** Runs a step that needs the forge, uninterrupted. The forge may be down, so after an abort it is given only a moment. */
  withForge<T>(work: () => Promise<T>): Promise<T> {
    return this.uninterrupted(async () => {
      const [step, countdown] = [new CancellationScope(), new CancellationScope()];
      const losePatience = async () => {
        await this.scope.cancelRequested.catch(() =>
          sleep(PATIENCE_WITH_FORGE[this.hasGivenUpOnForge ? 'again' : 'first']),
        );
        this.hasGivenUpOnForge = true;
        step.cancel();
      };
      countdown.run(losePatience).catch(() => {});
      try {
        return await step.run(work);
      } catch (error) {
        throw step.consideredCancelled ? new CancelledFailure('the forge does not answer.') : error;
      } finally {
        countdown.cancel();
      }
    });
  }

  /** Starts a fresh history from the present state. */
  continueAsNew(): Promise<never> {
    return makeContinueAsNewFunc({ memo: { view: this.view, ...this.checkpoint } })(this.input, this.state);
  }

  /** Tells the webhook, if there is one, that the run waits for a person. */
  async callForPerson(reason: string): Promise<void> {
    if (!this.request.notifies) return;
    const news = { run: this.request.id, status: 'waiting', reason } as const;
    const failure = await activities('tell the webhook')
      .notify(this.key, `wait-${this.state.steps}`, news)
      .catch(causeOf);
    if (failure) this.note(failure);
  }

  /** What has been begun is paid for already, so neither a pause nor the budget keeps the run from collecting it. */
  private get isCatchingUp(): boolean {
    return this.state.begun.length > 0;
  }

  /** Called between steps: this is where a pause takes hold. */
  async heedPause(): Promise<void> {
    if (this.state.pause === null || this.isCatchingUp) return;
    this.pausing ??= this.sitOutPause().finally(() => {
      this.pausing = null;
    });
    await this.pausing;
  }

  private async sitOutPause(): Promise<void> {
    const since = Date.now();
    const { status, reason } = this.view;
    this.apply({ type: 'status-changed', status: 'paused', reason: this.state.pause });
    this.log(`Paused. Go on with: autoresearch resume ${this.request.id}`);
    await this.standAside(this.state.aside ?? 'pause');
    await condition(() => this.state.pause === null);
    this.apply({ type: 'clock-stood-still', ms: Date.now() - since });
    this.apply({ type: 'status-changed', status: status === 'waiting' ? status : 'running', reason });
    this.log('Resumed.');
  }

  /** Why no further agent call may be made, or null while the budget lasts. */
  get exhaustion(): string | null {
    return this.isCatchingUp ? null : exhaustionOf(this.state, this.request.settings.budget, this.elapsedMs);
  }

  get isOutOfTime(): boolean {
    return (
      this.elapsedMs + this.state.heldBack.timeMs >= (this.request.settings.budget.timeMs ?? Number.POSITIVE_INFINITY)
    );
  }

  requireBudget(): void {
    const reason = this.exhaustion;
    if (reason) throw new RunEnded({ status: 'blocked', reason });
  }

  /** `ms`, or less where the time budget ends sooner. */
  withinTime(ms: number): number {
    const { timeMs } = this.request.settings.budget;
    return timeMs === null ? ms : Math.max(1, Math.min(ms, timeMs - this.state.heldBack.timeMs - this.elapsedMs));
  }

  /** Tells its batch what it has spent, what it claims and which agents are rate-limited. */
  async tellBatch(): Promise<void> {
    const { batch, id } = this.request;
    if (!batch || this.state.isOrphan) return;
    const { tokens, costUsd } = this.view;
    const { uncountedCalls, peaks, claim, aside } = this.state;
    const { limitedUntil } = this.state.roster;
    const ownSpend = { tokens, costUsd };
    const report: SpendReport = { key: batch.key, ownSpend, uncountedCalls, peaks, claim, aside, limitedUntil };
    await getExternalWorkflowHandle(batch.id)
      .signal(SIGNALS.spent, id, report)
      .catch((error) => isCancellation(error) || this.apply({ type: 'batch-gone' }));
  }

  /** Leaves its slot in the batch to another issue, until its next agent call. */
  async standAside(aside: Aside): Promise<void> {
    this.apply({ type: 'stood-aside', aside });
    await this.tellBatch();
  }

  showWaiting(reason: string): void {
    if (this.view.reason === reason) return;
    this.apply({ type: 'status-changed', status: 'waiting', reason });
    this.log(`Waiting: ${reason}`);
  }

  showRunning(): void {
    this.apply({ type: 'status-changed', status: 'running', reason: null });
  }

  /** Shows the run as waiting for as long as `work` takes. */
  waitingFor<T>(reason: string, work: () => Promise<T>): Promise<T> {
    this.showWaiting(reason);
    return work().finally(() => this.showRunning());
  }

  /** Waits on a durable timer. A pause cuts the wait short, so that it can take hold. */
  async wait(reason: string, ms: number): Promise<void> {
    await this.waitingFor(reason, () => condition(() => this.state.pause !== null, this.withinTime(ms)));
  }

  /** Waits for `approve` or `reject`; given `ms`, only for so long or until guidance comes. A person's time does not count against the budget. */
  async awaitDecision(ms?: number): Promise<Decision | null> {
    const since = Date.now();
    const isDecided = () => this.state.decision !== null;
    const { guidance } = this.state;
    const isAnswered = () => isDecided() || this.state.guidance !== guidance;
    await (ms === undefined ? condition(isDecided) : condition(isAnswered, ms));
    this.apply({ type: 'clock-stood-still', ms: Date.now() - since });
    return this.state.decision;
  }
}
