import type { Flows } from './flow.js';

export interface UiSettings {
  /** `planned`: only for an issue whose plan marks a subtask as UI. */
  when: 'always' | 'planned' | 'never';
  /** With neither `start` nor `static`, the app is detected. */
  start: string | null;
  static: string | null;
  pages: string[] | null;
  flows: Flows;
  designs: string[];
  criteria: string[];
  browser: string | null;
  /** Null for any free one. */
  port: number | null;
  /** For the app to answer, a page to load, or its tests to finish. */
  waitMs: number;
}

export const TEST_PAGE = 'test.html';

export function isUiOn({ when }: UiSettings, planned: boolean): boolean {
  return when === 'always' || (when === 'planned' && planned);
}

/** Where a project may keep its in-browser tests. */
export function testPagePaths(ui: UiSettings): string[] {
  const folders = ui.static && ui.static !== '.' ? [`${ui.static}/`] : [];
  return ['', 'public/', ...folders].map((folder) => folder + TEST_PAGE);
}
