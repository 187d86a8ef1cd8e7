import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import {
  type Browser,
  type BrowserContextOptions,
  errors,
  type Page,
  type Request,
  type Response,
} from 'playwright-core';
import { messageOf } from '../../domain/text/problems.js';
import { clip, duration } from '../../domain/text/text.js';
import { isAppPath } from '../../domain/ui/flow.js';
import type { Viewport } from '../../domain/ui/settings.js';
import { statusAt } from './app.js';
import type { Fence } from './fence.js';
import { untilQuiet, watchWork } from './in-page.js';
import type { Tour } from './protocol.js';
import type { Secrets } from './secrets.js';

/** What all the tabs of one look share. */
export interface Session {
  browser: Browser;
  origin: string;
  tour: Tour;
  fence: Fence;
  secrets: Secrets;
}

/** A viewport, in light or dark mode. */
export interface Screen {
  viewport: Viewport;
  isDark: boolean;
}

/** One fresh tab, and what has gone wrong in it. */
export interface Visit extends Session {
  page: Page;
  screen: Screen;
  /** A set, as an animation may throw the same error in every frame. */
  errors: Set<string>;
  logged: Set<string>;
  refused: Set<string>;
  /** Each request that has no whole answer yet, and a promise of its end. */
  pending: Map<Request, Promise<unknown>>;
  /** It has not answered, so it is asked nothing more. */
  hangs: boolean;
}

const SETTLE_MS = 3000;
const QUIET_MS = 100;
/** A longer timer is more likely to end a toast or a session than to finish a reaction. */
const SHORT_TIMER_MS = 2000;
const HANGS_AFTER_MS = 15_000;
const MOST_KEPT = 100;

export const nameOf = ({ viewport, isDark }: Screen) => (isDark ? `${viewport.name} dark` : viewport.name);
const schemeOf = ({ isDark }: Screen) => (isDark ? 'dark' : 'light');

/** Playwright's message, without the name of its method or its call log. */
export function describeError(error: unknown): string {
  const [message = ''] = stripVTControlCharacters(messageOf(error)).split('\nCall log:');
  return message.replace(/^\w+\.\w+: (?:Error: )?/, '').trim();
}

/** A text from the page, clipped, without secrets, and without the app's origin, whose port differs from run to run. */
export function forReport({ secrets, origin }: Session, text: string, limit: number): string {
  const own = new RegExp(`(?:\\w+://)?(?:localhost|127\\.0\\.0\\.1|\\[::1\\]):${new URL(origin).port}\\b`, 'g');
  return clip(stripVTControlCharacters(secrets.hide(text)).replace(own, ''), limit);
}

const isOwnCode = ({ origin }: Session, request: Request) =>
  request.url().startsWith(`${origin}/`) && ['script', 'stylesheet'].includes(request.resourceType());

function listen(visit: Visit): void {
  const { page, fence, errors, logged, refused, pending } = visit;
  const keep = (texts: Set<string>, text: string | null) => text && texts.size < MOST_KEPT && texts.add(text);
  const didNotLoad = (request: Request, why: string) => {
    if (isOwnCode(visit, request)) keep(errors, `${request.url()} did not load: ${why}`);
  };
  page.on('pageerror', ({ stack, name, message }) => {
    const text = stack?.includes(message) ? stack : [name, message].filter(Boolean).join(': ');
    // An error from one of the browser's own APIs has no stack.
    keep(errors, `Uncaught ${text}${/\n +at /.test(text) ? '' : `\n    on the page ${page.url()}`}`);
  });
  page.on('crash', () => errors.add('The page crashed.'));
  page.on('response', (answer) => answer.status() >= 400 && didNotLoad(answer.request(), `HTTP ${answer.status()}`));
  page.on('console', (line) => {
    const { url } = line.location();
    const isNoise = url.endsWith('/favicon.ico') || fence.refusedHost(url);
    if (line.type() === 'error' && !isNoise) keep(logged, `${line.text()} (${url})`);
  });

  const ends = new Map<Request, (request: Request) => void>();
  const end = (request: Request) => {
    pending.delete(request);
    ends.get(request)?.(request);
    ends.delete(request);
  };
  page.on('request', (request) => {
    if (['eventsource', 'media'].includes(request.resourceType())) return;
    pending.set(request, new Promise((resolve) => ends.set(request, resolve)));
  });
  page.on('requestfinished', end);
  page.on('requestfailed', (request) => {
    end(request);
    const why = request.failure()?.errorText ?? '';
    // Leaving a page aborts what it was still loading.
    if (why !== 'net::ERR_ABORTED') didNotLoad(request, why);
  });

  // These cover popups and service workers too, but not what Chromium asks for by itself.
  const watchSockets = (tab: Page) => tab.on('websocket', (socket) => keep(refused, fence.refusedHost(socket.url())));
  watchSockets(page);
  page.context().on('page', watchSockets);
  page.context().on('request', (request) => keep(refused, fence.refusedHost(request.url())));
  page.context().on('dialog', (dialog) => dialog.accept().catch(() => {}));
}

/** There is no mobile emulation, which would zoom out of a page that is too wide and so hide that it is. */
export async function openTab(
  session: Session,
  screen: Screen,
  storageState?: BrowserContextOptions['storageState'],
): Promise<Visit> {
  const { width, height } = screen.viewport;
  const options = { baseURL: session.origin, viewport: { width, height }, storageState, acceptDownloads: false };
  const context = await session.browser.newContext({ ...options, colorScheme: schemeOf(screen) });
  context.setDefaultTimeout(session.tour.waitMs);
  await context.addInitScript(watchWork, SHORT_TIMER_MS);
  const found = { errors: new Set<string>(), logged: new Set<string>(), refused: new Set<string>() };
  const visit = { ...session, ...found, page: await context.newPage(), screen, pending: new Map(), hangs: false };
  listen(visit);
  return visit;
}

/** Null where the page cannot say, as when it is being left. Playwright would wait for ever for one that hangs. */
export async function ask<T>(visit: Visit, question: (page: Page) => Promise<T>): Promise<T | null> {
  if (visit.hangs) return null;
  const late = sleep(HANGS_AFTER_MS, 'late' as const, { ref: false });
  const answer = await Promise.race([
    question(visit.page).then(
      (value) => ({ value }),
      () => null,
    ),
    late,
  ]);
  if (answer !== 'late') return answer ? answer.value : null;
  visit.hangs = true;
  visit.errors.add('The page hangs.');
  return null;
}

/** Waits until the page has done what it had begun. One that polls or animates never has, which is no fault. */
export async function settle(visit: Visit, requestsMs = SETTLE_MS): Promise<void> {
  const began = Date.now();
  const left = (ms: number) => Math.max(0, began + ms - Date.now());
  for (let isDone = false; !isDone; ) {
    await Promise.race([Promise.all(visit.pending.values()), sleep(left(requestsMs), null, { ref: false })]);
    const limits = { quietMs: QUIET_MS, mostMs: Math.max(QUIET_MS, left(Math.min(requestsMs, SETTLE_MS))) };
    const hasStayed = (await ask(visit, (page) => page.evaluate(untilQuiet, limits))) !== null;
    const isGone = visit.hangs || visit.page.isClosed();
    isDone = (hasStayed && visit.pending.size === 0) || isGone || left(requestsMs) === 0;
  }
}

function tooSlow(visit: Visit): string {
  const [first] = visit.pending.keys();
  const waiting = first ? ` It was waiting for ${first.url()}.` : '';
  return `did not load within ${duration(visit.tour.waitMs)}.${waiting} If the app is only slow, raise ui.wait.`;
}

/** A dev server compiles a route when it is first asked for, which may take as long as a whole page. */
export async function untilCodeHasLoaded(visit: Visit): Promise<void> {
  const deadline = Date.now() + visit.tour.waitMs;
  for (const [request, end] of visit.pending) {
    if (!isOwnCode(visit, request)) continue;
    // The end of a shared worker's request is never reported, so the server is also asked whether it has the file.
    const isServed = async () => {
      await sleep(1000);
      if (visit.pending.has(request)) await statusAt(request.url(), deadline - Date.now());
    };
    await Promise.race([end, isServed()]);
    if (Date.now() >= deadline) throw new Error(`the page's code ${tooSlow(visit)}`);
    visit.pending.delete(request);
    await settle(visit, 1000);
  }
}

export async function go(visit: Visit, path: string): Promise<void> {
  const { page } = visit;
  if (!isAppPath(path)) throw new Error(`${path} is not a path in the app.`);
  // Chromium fails the navigation on an error that has no body, and then `goto` gives no status.
  let status = 0;
  const onResponse = (response: Response) => {
    if (response.request().isNavigationRequest() && response.frame() === page.mainFrame()) status = response.status();
  };
  page.on('response', onResponse);
  visit.pending.clear();
  const failure = await page.goto(path).then(
    () => null,
    (error) => (error instanceof errors.TimeoutError ? tooSlow(visit) : `did not open: ${describeError(error)}`),
  );
  page.off('response', onResponse);
  if (status >= 400) throw new Error(`${path} answered with HTTP ${status}.`);
  if (failure) throw new Error(`${path} ${failure}`);
  await settle(visit);
  await untilCodeHasLoaded(visit);
}

export async function switchTo(visit: Visit, screen: Screen): Promise<void> {
  const { width, height } = screen.viewport;
  visit.screen = screen;
  await ask(visit, async (page) => {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme: schemeOf(screen) });
  });
  await settle(visit, 1000);
}
