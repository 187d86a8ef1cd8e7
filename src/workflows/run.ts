import {
  CancellationScope,
  condition,
  defineSignal,
  setCurrentDetails,
  setHandler,
  upsertMemo,
  upsertSearchAttributes,
} from '@temporalio/workflow';
import type { BaseView } from '../domain/base-view.js';
import type { Entry } from '../domain/journal.js';
import { ATTRIBUTES, SIGNALS } from '../domain/protocol.js';
import type { RunRequest } from '../domain/request.js';
import type { Roster } from '../domain/rotation.js';
import { addSpend, describeSpend, exhausted, type Spend } from '../domain/spend.js';
import { clip, slug } from '../domain/text.js';
import { type Ending, endingOf, RunEnded } from './ending.js';

/** All that a run takes with it when it continues as new. */
export interface RunState<V extends BaseView> {
  view: V;
  steps: number;
  roster: Roster;
  guidance: string[];
  paused: boolean;
  aborted: boolean;
  decision: 'approve' | 'reject' | null;
  /** When the time budget began, moved forward by each pause. */
  clockStart: number;
}

const MOST_NOTES = 20;

export function firstState<V extends BaseView>(view: V): RunState<V> {
  const roster = { dropped: {}, limitedUntil: {} };
  return {
    view,
    steps: 0,
    roster,
    guidance: [],
    paused: false,
    aborted: false,
    decision: null,
    clockStart: Date.now(),
  };
}

/** What every kind of run shares: its owner's signals, its budget, and what it shows of itself. */
export class Run<R extends RunRequest = RunRequest, V extends BaseView = BaseView> {
  private scope: CancellationScope | null = null;
  private indexed = '';

  constructor(
    readonly request: R,
    readonly state: RunState<V>,
  ) {
    setHandler(defineSignal(SIGNALS.pause), () => this.setPaused(true));
    setHandler(defineSignal(SIGNALS.resume), () => this.setPaused(false));
    setHandler(defineSignal(SIGNALS.abort), () => {
      state.aborted = true;
      this.scope?.cancel();
    });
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

  get view(): V {
    return this.state.view;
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

  /** Runs steps that an abort must not cut in two. */
  uninterrupted<T>(work: () => Promise<T>): Promise<T> {
    return CancellationScope.nonCancellable(work);
  }

  end(ending: Ending): void {
    this.update({ ...ending, phase: null, awaitsDecision: false });
    this.record(null);
  }

  /** Changes the view. Followers see it with the next entry. */
  update(changes: Partial<V> | Partial<BaseView>): void {
    Object.assign(this.state.view, changes);
  }

  spend(spent: Partial<Spend>): void {
    this.update(addSpend(this.view, spent));
  }

  record(entry: Entry | null): void {
    const { view } = this;
    upsertMemo(entry ? { view, entry } : { view });
    setCurrentDetails([view.status, view.reason ?? view.phase, describeSpend(view)].filter(Boolean).join(' · '));
    this.index();
  }

  say(text: string): void {
    this.record({ type: 'note', text });
  }

  /** Says something that the result must repeat. */
  remark(text: string): void {
    if (this.view.notes.includes(text)) return;
    this.update({ notes: [...this.view.notes, text].slice(-MOST_NOTES) });
    this.say(text);
  }

  /** Announces a job, and names its step. */
  beginJob(label: string, adapter: string | null = null): string {
    const step = this.nextStep(label);
    this.update({ phase: label });
    this.record({ type: 'job', step, label, adapter });
    return step;
  }

  nextStep(label: string): string {
    return `${String(++this.state.steps).padStart(4, '0')}-${slug(label)}`;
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
    return exhausted(this.request.settings.budget, this.view, this.elapsedMs);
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

  private setPaused(paused: boolean): void {
    this.state.paused = paused;
  }

  private index(): void {
    const { view } = this;
    const score = 'score' in view && typeof view.score === 'number' ? view.score : null;
    if (!this.request.searchable || this.indexed === `${view.status} ${score}`) return;
    this.indexed = `${view.status} ${score}`;
    upsertSearchAttributes([
      { key: ATTRIBUTES.project, value: this.request.project.id },
      { key: ATTRIBUTES.issue, value: 'issue' in view ? String(view.issue) : null },
      { key: ATTRIBUTES.status, value: view.status },
      { key: ATTRIBUTES.score, value: score },
    ]);
  }
}
