import { setCurrentDetails, upsertMemo, upsertSearchAttributes } from '@temporalio/workflow';
import { kindOfFailure } from '../../domain/delivery/public-text.js';
import type { Entry } from '../../domain/journal/entry.js';
import { ATTRIBUTES } from '../../domain/run/protocol.js';
import type { RunRequest } from '../../domain/run/request.js';
import { describeSpend } from '../../domain/run/spend.js';
import type { BaseView } from '../../domain/run/view.js';
import { type RunState, workOf } from '../../domain/state/run.js';
import type { Rules, RunEvent } from '../../domain/state/run-events.js';

function deepFreeze<T>(value: T): T {
  if (typeof value === 'object' && !Object.isFrozen(value))
    Object.values(Object.freeze(value) ?? {}).forEach(deepFreeze);
  return value;
}

/** Holds a run's state and shows it in history. The state is frozen, so `apply` is the only way to change it. */
export class Owner<R extends RunRequest, V extends BaseView, W, E> {
  #state: RunState<V, W>;
  #indexed = '';

  constructor(
    readonly request: R,
    private readonly rules: Rules<R, V, W, E>,
    state: RunState<V, W>,
  ) {
    this.#state = deepFreeze(state);
  }

  get state(): RunState<V, W> {
    return this.#state;
  }

  get view(): Readonly<V> {
    return this.#state.view;
  }

  get work(): Readonly<W> {
    return workOf(this.#state);
  }

  get checkpoint(): Record<string, unknown> | null {
    return (this.#state.work && this.rules.checkpoint?.(this.#state, this.request)) ?? null;
  }

  /** The checkpoint is published at once. Followers see the new view with the next entry of the journal. */
  apply(event: RunEvent | E): void {
    const before = this.#state;
    const state = deepFreeze(this.rules.apply(before, event, this.request));
    this.#state = state;
    const checkpoint = (state.work !== before.work || state.ending !== before.ending) && this.checkpoint;
    if (checkpoint) upsertMemo(checkpoint);
    for (const note of state.view.notes) if (!before.view.notes.includes(note)) this.log(note);
  }

  /** Publishes the view, with an entry of the journal if there is one. */
  record(entry: Entry | null): void {
    const { view } = this;
    upsertMemo(entry ? { view, entry } : { view });
    // These are not sealed, and a reason may quote a command's output.
    const step = view.publicReason ?? (view.reason ? kindOfFailure(view.reason) : view.phase);
    const score = this.score !== null && `score ${this.score}`;
    setCurrentDetails([view.status, step, score, describeSpend(view)].filter(Boolean).join(' · '));
    this.index();
  }

  /** A line for whoever follows the run. */
  log(text: string): void {
    this.record({ type: 'note', text });
  }

  /** A line that the result repeats. */
  note(text: string): void {
    this.apply({ type: 'noted', text });
  }

  private get score(): number | null {
    const { view } = this;
    return 'score' in view && typeof view.score === 'number' ? view.score : null;
  }

  private index(): void {
    const { view, score } = this;
    if (!this.request.searchable || this.#indexed === `${view.status} ${score}`) return;
    this.#indexed = `${view.status} ${score}`;
    upsertSearchAttributes([
      { key: ATTRIBUTES.project, value: this.request.project.id },
      { key: ATTRIBUTES.issue, value: 'issue' in view ? String(view.issue) : null },
      { key: ATTRIBUTES.status, value: view.status },
      { key: ATTRIBUTES.score, value: score },
    ]);
  }
}
