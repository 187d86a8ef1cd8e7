import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as z from 'zod';
import type { Problem } from '../domain/text/problems.js';
import { isAppPath } from '../domain/ui/flow.js';
import { APP_PATH, stepsSchema, viewportName } from '../domain/ui/read-flows.js';
import { UI_DEFAULTS, type UiSettings, viewportOf } from '../domain/ui/settings.js';
import type { ConfigFile } from './config-file.js';
import * as value from './values.js';

const MOST_VIEWPORTS = 6;

/** Only the app under test is opened, whose port is not known here. */
const page = value.text(APP_PATH).refine(isAppPath, { error: APP_PATH });

const LOGIN = 'a list of steps, or the path of a Playwright storage state inside the project';
const login = z.union([stepsSchema, value.projectPath], {
  error: ({ errors }) => {
    const { path = [], message } = errors[0]?.[0] ?? {};
    return typeof path[0] === 'number' ? `for step ${path[0] + 1} ${message}` : LOGIN;
  },
});

const HOST = 'a host with no scheme or path, such as localhost:8000, cdn.example.com or "*.example.com"';
const host = value
  .text(HOST)
  .toLowerCase()
  .regex(/^(?:(?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::[1-9]\d{0,4})?$/);

const folder = z.union([z.literal(['.', './']), value.projectPath], { error: 'a folder inside the project' });
const image = value.projectPath.refine((path) => /\.(?:png|jpe?g|gif|webp)$/i.test(path), {
  error: 'a PNG, JPEG, GIF or WebP file',
});

export const uiKeys = {
  when: value
    .oneOf('always', 'detected', 'planned', 'never')
    .describe('Which issues get the UI gate. Default: always.'),
  start: value.text('a shell command').describe('Starts the app, which must listen on $PORT. Default: detected.'),
  static: folder.describe('A folder to serve, instead of a start command.'),
  pages: value
    .listOf(page, 'a list of paths')
    .refine((pages) => pages.length > 0, { error: 'one or more paths' })
    .describe('The pages to open. Default: /.'),
  flows: z
    .record(z.string(), stepsSchema, { error: 'lists of steps by name' })
    .describe('What a user does, by name: go, click, type, select, check, upload, expect and more.'),
  viewports: value
    .listOf(viewportName, 'a list of viewports')
    .refine(({ length }) => length > 0 && length <= MOST_VIEWPORTS, { error: `1 to ${MOST_VIEWPORTS} viewports` })
    .describe('desktop, phone, tablet, or sizes such as 1440x900. Default: desktop and phone.'),
  dark: z.boolean({ error: 'true or false' }).describe('Also look at each viewport in dark mode. Default: false.'),
  login: login.describe('Steps that sign in, or the path of a Playwright storage state.'),
  reach: value.listOf(host, 'a list of hosts').describe('Hosts beside the app that the browser may connect to.'),
  designs: value.listOf(image, 'a list of paths').describe('Images that show how the pages should look.'),
  criteria: value
    .listOf(value.text('a sentence'), 'a list of sentences')
    .describe('What the reviewer answers yes or no from the screenshots.'),
  browser: value.text("a browser's path").describe('Chromium, Chrome or Edge. Default: found on PATH.'),
  port: value.port.describe("The app's port. Default: a free one."),
  wait: value.duration.describe('The longest wait for the app, a page or its tests. Default: 1m.'),
};

export function uiProblems({ config: { ui }, locate }: ConfigFile, projectDir: string): Problem[] {
  const both = { cause: `${locate(['ui', 'static'])}: ui has both start and static.`, fix: 'Keep one of the two.' };
  const missing = (ui?.designs ?? []).filter((path) => !existsSync(join(projectDir, path)));
  return [
    ...(ui?.start && ui.static ? [both] : []),
    ...missing.map((path) => ({
      cause: `${locate(['ui', 'designs'])}: there is no design image ${path}.`,
      fix: "Give its path from the project's root.",
    })),
  ];
}

/** `enabled` allows the gate or forbids it. It never turns it on for work that has no UI. */
export function uiSettings(
  { config: { ui } }: ConfigFile,
  given: { enabled?: boolean; port?: number; waitMs?: number },
): UiSettings {
  const configured = ui ? (ui.when ?? 'always') : 'detected';
  const allowed = given.enabled && configured === 'never' ? 'detected' : configured;
  const viewports = ui?.viewports?.flatMap((name) => viewportOf(name) ?? []) ?? UI_DEFAULTS.viewports;
  return {
    when: given.enabled === false ? 'never' : allowed,
    start: ui?.start ?? null,
    static: ui?.static ? posix.join(ui.static, '.') : null,
    pages: ui?.pages ?? null,
    flows: ui?.flows ?? {},
    designs: ui?.designs ?? [],
    criteria: ui?.criteria ?? [],
    browser: ui?.browser ?? null,
    port: given.port ?? ui?.port ?? null,
    waitMs: given.waitMs ?? ui?.wait ?? 60_000,
    viewports: [...new Map(viewports.map((viewport) => [viewport.name, viewport])).values()],
    dark: ui?.dark ?? UI_DEFAULTS.dark,
    login: ui?.login ?? UI_DEFAULTS.login,
    reach: ui?.reach ?? UI_DEFAULTS.reach,
  };
}
