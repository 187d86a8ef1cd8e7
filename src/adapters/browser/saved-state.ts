// Playwright's storage state: the cookies and storage of a signed-in browser.
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { codeOf } from '../../domain/text/problems.js';
import { parseJson } from '../../system/json.js';
import { LOOPBACK_NAMES } from './fence.js';
import { secretsInStored } from './secrets.js';

const entry = { name: z.string(), value: z.string() };
const Cookie = z.looseObject({
  ...entry,
  domain: z.string().min(1),
  path: z.string().default('/'),
  expires: z.number().default(-1),
  httpOnly: z.boolean().default(false),
  secure: z.boolean().default(false),
  sameSite: z.enum(['Strict', 'Lax', 'None']).default('Lax'),
});
const Origin = z.looseObject({ origin: z.url(), localStorage: z.array(z.object(entry)).default([]) });
const SavedState = z
  .object({ cookies: z.array(Cookie).default([]), origins: z.array(Origin).default([]) })
  .refine(({ cookies, origins }) => cookies.length + origins.length > 0);
export type SavedState = z.infer<typeof SavedState>;

/** The state, or why there is none. That never quotes the file. */
export function readSavedState(path: string): SavedState | string {
  const fix = `Sign in with \`npx playwright open --save-storage=${path} <the app's address>\`.`;
  try {
    const state = parseJson(SavedState, readFileSync(path, 'utf8'));
    return state ?? `ui.login names ${path}, which is no Playwright storage state, or an empty one. ${fix}`;
  } catch (error) {
    return `ui.login names ${path}, which ${codeOf(error) === 'ENOENT' ? 'does not exist' : 'cannot be read'}. ${fix}`;
  }
}

export function secretsInState({ cookies, origins }: SavedState): string[] {
  return [
    ...cookies.flatMap(({ name, value, httpOnly }) => secretsInStored(httpOnly ? 'session' : name, value)),
    ...origins.flatMap(({ localStorage, indexedDB }) => [
      ...localStorage.flatMap(({ name, value }) => secretsInStored(name, value)),
      ...secretsInStored('', indexedDB),
    ]),
  ];
}

/** The state was saved when the app had another port, and perhaps another name for this machine. */
export function movedTo(
  origin: string,
  { cookies, origins }: SavedState,
  isReached: (origin: string) => boolean,
): SavedState {
  const isLocal = (host: string) => LOOPBACK_NAMES.includes(host.replace(/^\./, ''));
  const local = origins.filter((each) => isLocal(new URL(each.origin).hostname));
  // One in `ui.reach` is another server, unless it is the only one.
  const own = local.find((each) => !isReached(each.origin)) ?? local[0];
  const hosts = [...new Set([new URL(origin).hostname, 'localhost'])];
  return {
    cookies: cookies.flatMap((cookie) =>
      isLocal(cookie.domain) ? hosts.map((domain) => ({ ...cookie, domain })) : cookie,
    ),
    origins: origins.map((each) => (each === own ? { ...each, origin } : each)),
  };
}
