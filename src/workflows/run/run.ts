import {
  CancellationScope,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  setHandler,
} from '@temporalio/workflow';
import type { Activities } from '../../activities/types.js';
import { newsOf, type View } from '../../domain/journal/view.js';
import type { Usage } from '../../domain/run/agent-reply.js';
import { SIGNALS } from '../../domain/run/protocol.js';
import type { Membership, RunRequest } from '../../domain/run/request.js';
import type { Ending, News } from '../../domain/run/result.js';
import type { Roster } from '../../domain/run/rotation.js';
import { addSpend, exhausted } from '../../domain/run/spend.js';
import type { BaseView } from '../../domain/run/view.js';
import { clip } from '../../domain/text/text.js';
import { causeOf, endingOf, RunEnded } from './ending.js';
import { Journal } from './journal.js';
import { activities } from './policies.js';

/** All that a run takes with it when it continues as new. */
export interface RunState<V extends BaseView> {
  view: V;
  steps: number;
  roster: Roster;
  /** What else counts against its budget: the rest of its batch, or a batch's running issues. */
  others: Usage | null;
  guidance: string[];
  paused: boolean;
  aborted: boolean;
  decision: 'approve' | 'reject' | null;
  /** When the time budget began, moved forward by each pause. */
  clockStart: number;
}

export function firstState<V extends BaseView>(view: V): RunState<V> {
  const roster = { dropped: {}, limitedUntil: {} };
  return {
    view,
    steps: 0,
    roster,
    others: null,
    guidance: [],
    paused: false,
    aborted: false,
    decision: null,
    clockStart: Date.now(),
  };
}

/** What every kind of run shares: its owner's signals, its budget and its waits. */
export class Run<R extends RunRequest = RunRequest, V extends View = View> extends Journal<V> {
  private scope: CancellationScope | null = null;

  constructor(
    override readonly request: R,
    override readonly state: RunState<V>,
  ) {
    super(request, state);
    setHandler(defineSignal(SIGNALS.pause), () => this.setPaused(true));
    setHandler(defineSignal(SIGNALS.resume), () => this.setPaused(false));
    setHandler(defineSignal(SIGNALS.abort), () => {
      state.aborted = true;
      this.scope?.cancel();
    });
    const hear = (batch: Membership | undefined) => {
      if (!batch || batch.key !== request.batch?.key) return;
      state.others = batch.others;
      this.holdBack(batch.limitedUntil);
    };
    if (state.others === null) hear(request.batch);
    setHandler(defineSignal<[Membership]>(SIGNALS.share), hear);
    for (const decision of [SIGNALS.approve, SIGNALS.reject]) {
      setHandler(defineSignal(decision), () => {
        if (this.view.awaitsDecision) state.decision = decision;
      });
    }
    setHandler(defineSignal<[unknown]>(SIGNALS.steer), (text) => {
      if (typeof text === 'string' && text.trim()) state.guidance.push(clip(text.trim(), 4000));
    });
  }

  get key(): string {
    return this.request.key;
  }

  get elapsedMs(): number {
    return Date.now() - this.state.clockStart;
  }

  /** Runs the part of a workflow that an abort or a cancel cuts short. */
  async abortable<T>(work: () => Promise<T>): Promise<T | Ending> {
    this.scope = new CancellationScope();
    if (this.state.aborted) this.scope.cancel();
    return this.scope.run(work).catch(endingOf);
  }

  /** Tells the webhook, if there is one, that the run waits for a person. */
  callForPerson(reason: string): Promise<void> {
    return this.announce({ run: this.request.id, status: 'waiting', reason }, `wait-${this.state.steps}`);
  }

  /** Runs steps that an abort must not cut in two. */
  uninterrupted<T>(work: () => Promise<T>): Promise<T> {
    return CancellationScope.nonCancellable(work);
  }

  /** A handler for a step whose failure the result must mention, but that must not stop the run. */
  couldNot(what: string): (error: unknown) => void {
    return (error) => this.remark(`Could not ${what}: ${causeOf(error)}`);
  }

  /** How every run ends: the webhook is told, and then `close` deletes the run's secrets. Nothing cancels this. */
  end(ending: Ending, what: string, close: (steps: Activities) => Promise<void>): Promise<void> {
    return this.uninterrupted(async () => {
      await this.announce(newsOf({ ...this.view, ...ending }), 'end');
      await close(activities(what)).catch(this.couldNot(what));
      this.update({ ...ending, phase: null, awaitsDecision: false });
      this.record(null);
    });
  }

  /** Called between steps: this is where a pause takes hold. */
  async checkpoint(why = 'paused by a person'): Promise<void> {
    if (!this.state.paused) return;
    const since = Date.now();
    const { status, reason } = this.view;
    this.update({ status: 'paused', reason: why });
    this.say(`Paused. Go on with: autoresearch resume ${this.request.id}`);
    await condition(() => !this.state.paused);
    this.state.clockStart += Date.now() - since;
    this.update({ status, reason });
    this.say('Resumed.');
  }

  /** Why no further agent call may be made, or null while the budget lasts. */
  get exhaustion(): string | null {
    return exhausted(this.request.settings.budget, this.spentInAll, this.elapsedMs);
  }

  get spentInAll(): Usage {
    return addSpend(this.view, this.state.others ?? {});
  }

  holdBack(limitedUntil: Roster['limitedUntil']): void {
    const known = this.state.roster.limitedUntil;
    for (const [agent, until] of Object.entries(limitedUntil)) known[agent] = Math.max(known[agent] ?? 0, until);
  }

  /** Tells its batch what it has spent and which agents are rate-limited. A batch that has ended need not know. */
  async tellBatch(): Promise<void> {
    const { batch, id } = this.request;
    if (!batch) return;
    const { tokens, costUsd } = this.view;
    const news: Membership = { ...batch, others: { tokens, costUsd }, limitedUntil: this.state.roster.limitedUntil };
    await getExternalWorkflowHandle(batch.id)
      .signal(SIGNALS.spent, id, news)
      .catch(() => {});
  }

  requireBudget(): void {
    const reason = this.exhaustion;
    if (reason) throw new RunEnded({ status: 'blocked', reason });
  }

  /** `ms`, or less where the time budget ends sooner. */
  withinTime(ms: number): number {
    const { timeMs } = this.request.settings.budget;
    return timeMs === null ? ms : Math.max(1, Math.min(ms, timeMs - this.elapsedMs));
  }

  /** Shows the run as waiting for as long as `work` takes. */
  async waitingFor<T>(reason: string, work: () => Promise<T>): Promise<T> {
    this.update({ status: 'waiting', reason });
    this.say(`Waiting: ${reason}`);
    try {
      return await work();
    } finally {
      this.update({ status: 'running', reason: null });
    }
  }

  /** Waits on a durable timer. A pause cuts the wait short, so that the next checkpoint can take it. */
  async wait(reason: string, ms: number): Promise<void> {
    await this.waitingFor(reason, () => condition(() => this.state.paused, this.withinTime(ms)));
  }

  /** Waits up to `ms` for `approve` or `reject`. A person's time does not count against the budget. */
  async awaitDecision(ms?: number): Promise<RunState<V>['decision']> {
    const since = Date.now();
    const isDecided = () => this.state.decision !== null;
    await (ms === undefined ? condition(isDecided) : condition(isDecided, ms));
    this.state.clockStart += Date.now() - since;
    return this.state.decision;
  }

  private async announce(news: News, occasion: string): Promise<void> {
    if (!this.request.notifies) return;
    const failure = await activities('tell the webhook').notify(this.key, occasion, news).catch(causeOf);
    if (failure) this.remark(failure);
  }

  private setPaused(paused: boolean): void {
    this.state.paused = paused;
  }
}
