import { setCurrentDetails, upsertMemo, upsertSearchAttributes } from '@temporalio/workflow';
import type { Entry } from '../../domain/journal/entry.js';
import { ATTRIBUTES } from '../../domain/run/protocol.js';
import type { RunRequest } from '../../domain/run/request.js';
import { addSpend, describeSpend, type Spend } from '../../domain/run/spend.js';
import type { BaseView } from '../../domain/run/view.js';
import { slug } from '../../domain/text/text.js';

const MOST_NOTES = 20;

/** What a run shows of itself: its view and entries in history, and its details and attributes in the Web UI. */
export class Journal<V extends BaseView> {
  private indexed = '';

  constructor(
    readonly request: RunRequest,
    readonly state: { view: V; steps: number },
  ) {}

  get view(): V {
    return this.state.view;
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
