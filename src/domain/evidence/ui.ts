import type { Criterion, Issue } from '../issue/issue.js';
import type { GateReport } from './gate.js';

export type FlowStep =
  { go: string } | { click: string } | { type: string; into: string } | { press: string } | { expect: string };

export interface UiSettings {
  /** `planned`: only for an issue whose plan marks a subtask as UI. */
  when: 'always' | 'planned' | 'never';
  /** With neither `start` nor `static`, the app is detected. */
  start: string | null;
  static: string | null;
  pages: string[] | null;
  flows: Record<string, FlowStep[]>;
  designs: string[];
  criteria: string[];
  browser: string | null;
  /** Null for any free one. */
  port: number | null;
  /** For the app to answer, a page to load, or its tests to finish. */
  waitMs: number;
}

export const TEST_PAGE = 'test.html';
const NOT_CHECKED = 'The UI was not checked: ';
const LIKE_THE_DESIGN = 'The pages look like the design images.';

export function isUiOn({ when }: UiSettings, planned: boolean): boolean {
  return when === 'always' || (when === 'planned' && planned);
}

/** Where a project may keep its in-browser tests. */
export function testPagePaths(ui: UiSettings): string[] {
  const folders = ui.static && ui.static !== '.' ? [`${ui.static}/`] : [];
  return ['', 'public/', ...folders].map((folder) => folder + TEST_PAGE);
}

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
