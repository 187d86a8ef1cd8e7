import type { FlowStep, Flows } from './flow.js';

export interface Viewport {
  /** `phone`, or a size such as `1440x900`. */
  name: string;
  width: number;
  height: number;
}

export interface UiSettings {
  /** `planned`: only for a change that has flows, or whose plan marks a subtask as UI. `detected`: also for one that alters the pages of a front end. */
  when: 'always' | 'detected' | 'planned' | 'never';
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
  /** Never empty. A flow passes or fails in the first. */
  viewports: Viewport[];
  /** Each viewport is also seen in dark mode. */
  dark: boolean;
  /** Steps that sign in, or the path of a Playwright storage state from the config's folder. */
  login: FlowStep[] | string | null;
  /** The hosts beside the app that the browser may connect to. */
  reach: string[];
}

const DESKTOP = { name: 'desktop', width: 1280, height: 800 };
const PHONE = { name: 'phone', width: 390, height: 844 };
const TABLET = { name: 'tablet', width: 820, height: 1180 };
const [SMALLEST, LARGEST] = [200, 4000];

export const VIEWPORT_FORMS = `desktop, phone, tablet or a size such as 1440x900, with sides from ${SMALLEST} to ${LARGEST}`;

export const UI_DEFAULTS: Pick<UiSettings, 'viewports' | 'dark' | 'login' | 'reach'> = {
  viewports: [DESKTOP, PHONE],
  dark: false,
  login: null,
  reach: [],
};

/** Null for what is not one of `VIEWPORT_FORMS`. */
export function viewportOf(written: string): Viewport | null {
  const name = written.toLowerCase();
  const [width = 0, height = 0] = /^(\d+) ?[x×] ?(\d+)$/.exec(name)?.slice(1).map(Number) ?? [];
  const fits = [width, height].every((side) => side >= SMALLEST && side <= LARGEST);
  if (fits) return { name: `${width}x${height}`, width, height };
  return [DESKTOP, PHONE, TABLET].find((usual) => usual.name === name) ?? null;
}

const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

/** The names of the variables that the login's steps type. */
export function loginVariables(login: UiSettings['login']): string[] {
  const typed = Array.isArray(login) ? login.flatMap((step) => ('type' in step ? step.type : [])) : [];
  return [...new Set(typed.flatMap((text) => [...text.matchAll(VARIABLE)].flatMap(([, name]) => name ?? [])))];
}

export function withVariables(text: string, values: Record<string, string>): string {
  return text.replace(VARIABLE, (written, name: string) => values[name] ?? written);
}

export const TEST_PAGE = 'test.html';

export function isUiOn({ when }: UiSettings, isWanted: boolean): boolean {
  return when === 'always' || (when !== 'never' && isWanted);
}

/** Where a project may keep its in-browser tests. */
export function testPagePaths(ui: UiSettings): string[] {
  const folders = ui.static && ui.static !== '.' ? [`${ui.static}/`] : [];
  return ['', 'public/', ...folders].map((folder) => folder + TEST_PAGE);
}
