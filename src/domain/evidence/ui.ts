import type { Criterion, Issue } from '../issue/issue.js';
import type { UiSettings } from '../ui/settings.js';
import type { GateReport } from './gate.js';

const NOT_CHECKED = 'The UI was not checked: ';
const LIKE_THE_DESIGN = 'The pages look like the design images.';

/** Numbered on from the issue's own. */
export function visualCriteria({ criteria, designs }: UiSettings, issue: Issue): Criterion[] {
  const texts = criteria.length === 0 && designs.length > 0 ? [LIKE_THE_DESIGN] : criteria;
  return texts.map((text, index) => ({ id: issue.criteria.length + index + 1, text }));
}

export function hasScreenshots(gate: GateReport): boolean {
  return Boolean(gate.ui?.screenshots.length);
}

/** A run's notes, true to this gate: a tree that was checked takes back what was said of an earlier one. */
export function withUiNote(notes: string[], gate: GateReport | null): string[] {
  if (!gate?.ui) return notes;
  const others = notes.filter((note) => !note.startsWith(NOT_CHECKED));
  return gate.ui.state === 'not checked' ? [...others, NOT_CHECKED + gate.ui.why] : others;
}
