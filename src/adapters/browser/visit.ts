import { stripVTControlCharacters } from 'node:util';
import type { Browser, Page, Request, Response } from 'playwright-core';
import { messageOf } from '../../domain/text/problems.js';
import { clip } from '../../domain/text/text.js';

/** One fresh tab, and what has gone wrong in it. */
export interface Visit {
  page: Page;
  /** A set, as an animation may throw the same error in every frame. */
  errors: Set<string>;
  logged: Set<string>;
}

const VIEWPORT = { width: 1280, height: 800 };
/** Models refuse, or shrink past reading, an image much taller than this. */
const TALLEST = 2000;
const SETTLE_MS = 3000;

/** Playwright's message, without the name of its method or the long tail of its call log. */
export function describeError(error: unknown): string {
  return clip(stripVTControlCharacters(messageOf(error)).replace(/^\w+\.\w+: /, ''), 600).trim();
}

export async function openTab(browser: Browser, origin: string, waitMs: number): Promise<Visit> {
  const page = await browser.newPage({ baseURL: origin, viewport: VIEWPORT });
  page.setDefaultTimeout(waitMs);
  const [errors, logged] = [new Set<string>(), new Set<string>()];
  const didNotLoad = (request: Request, why: string) => {
    const isOwn = request.url().startsWith(`${origin}/`);
    if (isOwn && ['script', 'stylesheet'].includes(request.resourceType()))
      errors.add(`${request.url()} did not load: ${why}`);
  };
  page.on('pageerror', ({ stack, name, message }) => {
    errors.add(`Uncaught ${clip(stack?.includes(message) ? stack : [name, message].filter(Boolean).join(': '), 800)}`);
  });
  page.on('crash', () => errors.add('The page crashed.'));
  page.on('response', (answer) => answer.status() >= 400 && didNotLoad(answer.request(), `HTTP ${answer.status()}`));
  page.on('requestfailed', (request) => {
    const why = request.failure()?.errorText ?? '';
    // Leaving a page aborts what it was still loading.
    if (why !== 'net::ERR_ABORTED') didNotLoad(request, why);
  });
  page.on('console', (line) => {
    const { url } = line.location();
    if (line.type() === 'error' && !url.endsWith('/favicon.ico')) logged.add(`${line.text()} (${url})`);
  });
  page.on('dialog', (dialog) => dialog.accept().catch(() => {}));
  return { page, errors, logged };
}

export async function go(page: Page, path: string): Promise<void> {
  // Chromium fails the navigation on an error that has no body, and then `goto` gives no status.
  let status = 0;
  const onResponse = (response: Response) => {
    if (response.request().isNavigationRequest() && response.frame() === page.mainFrame()) status = response.status();
  };
  page.on('response', onResponse);
  const failure = await page.goto(path).then(() => null, describeError);
  page.off('response', onResponse);
  if (status >= 400) throw new Error(`${path} answered with HTTP ${status}.`);
  if (failure) throw new Error(failure);
  // Time for first fetches and frames. A page that polls is never idle, which is no fault.
  await page.waitForLoadState('networkidle', { timeout: SETTLE_MS }).catch(() => {});
}

export async function screenshot(page: Page, path: string): Promise<void> {
  await page.screenshot({ path, fullPage: true, clip: { x: 0, y: 0, width: VIEWPORT.width, height: TALLEST } });
}
