import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as z from 'zod';
import type { Problem } from '../domain/text/problems.js';
import type { UiSettings } from '../domain/ui/settings.js';
import type { ConfigFile } from './config-file.js';
import * as value from './values.js';

const words = (expected: string) =>
  z
    .preprocess((given) => (typeof given === 'number' ? String(given) : given), value.text(expected))
    .meta({ type: ['string', 'number'] });

/** Only the app under test is opened, whose port is not known here. */
const page = value.text('a path in the app, such as /about').regex(/^(?![a-z][a-z\d+.-]*:|[/\\]{2})/i);

const STEP = 'one of { go: /path }, { click: … }, { type: …, into: … }, { press: Enter }, { expect: … }';
const only = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape, { error: STEP });
const step = z.union(
  [
    only({ go: page }),
    only({ click: words(STEP) }),
    only({ type: words(STEP), into: words(STEP) }),
    only({ press: words(STEP) }),
    only({ expect: words(STEP) }),
  ],
  { error: `${STEP}, with quotes around a selector that starts with #` },
);

const folder = z.union([z.literal(['.', './']), value.projectPath], { error: 'a folder inside the project' });
const image = value.projectPath.refine((path) => /\.(?:png|jpe?g|gif|webp)$/i.test(path), {
  error: 'a PNG, JPEG, GIF or WebP file',
});

export const uiKeys = {
  when: value.oneOf('always', 'planned', 'never').describe('Which issues get the UI gate. Default: always.'),
  start: value.text('a shell command').describe('Starts the app, which must listen on $PORT. Default: detected.'),
  static: folder.describe('A folder to serve, instead of a start command.'),
  pages: value
    .listOf(page, 'a list of paths')
    .refine((pages) => pages.length > 0, { error: 'one or more paths' })
    .describe('The pages to open. Default: /.'),
  flows: z
    .record(z.string(), z.array(step, { error: 'a list of steps' }).min(1), { error: 'lists of steps by name' })
    .describe('What a user does, by name: go, click, type, press, expect.'),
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
  const configured = ui ? (ui.when ?? 'always') : 'planned';
  const allowed = given.enabled && configured === 'never' ? 'planned' : configured;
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
  };
}
