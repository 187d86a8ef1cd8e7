// The UI gate's program: `main.js <task.json>`. It runs as a job, so that nothing else loads Playwright.
import { type Browser, chromium } from 'playwright-core';
import { oneLine } from '../../domain/text/text.js';
import { hasPassed, titleOf } from '../../domain/ui/look.js';
import type { Environment } from '../../system/environment.js';
import { readRecord, writeAtomically } from '../../system/files.js';
import { serve } from './app.js';
import { browserFix } from './browser.js';
import { FENCE_FLAGS, type Fence, raiseFence } from './fence.js';
import { Inspection } from './inspection.js';
import { LoginFailed, signIn } from './login.js';
import { claimPort, isInUse } from './port.js';
import { LOGIN_VALUES, type Tour, type UiOutcome, type UiTask } from './protocol.js';
import { movedTo, readSavedState, secretsInState } from './saved-state.js';
import { Secrets } from './secrets.js';
import { Transcript } from './transcript.js';
import { describeError, type Screen } from './visit.js';

const values: Environment = JSON.parse(process.env[LOGIN_VALUES] ?? '{}');
delete process.env[LOGIN_VALUES];
const secrets = new Secrets();
secrets.add(Object.values(values));
const output = new Transcript(secrets);

async function withBrowser(
  path: string,
  { proxy }: Fence,
  work: (browser: Browser) => Promise<UiOutcome>,
): Promise<UiOutcome> {
  const browser = await chromium
    .launch({ executablePath: path, args: FENCE_FLAGS, proxy, handleSIGTERM: false })
    .catch((error) => {
      console.log(error);
      return oneLine(describeError(error).split('\n')[0] ?? '', 120);
    });
  if (typeof browser !== 'string') return work(browser).finally(() => browser.close());
  return { kind: 'no-machine', why: `The browser ${path} did not start (${browser}). ${browserFix()}` };
}

function screensOf({ viewports, dark }: Tour): [Screen, ...Screen[]] {
  const modes = dark ? [false, true] : [false];
  const [first, ...others] = modes.flatMap((isDark) => viewports.map((viewport) => ({ viewport, isDark })));
  if (!first) throw new Error('The task has no viewport.');
  return [first, ...others];
}

async function look(browserPath: string, tour: Tour): Promise<UiOutcome> {
  const { login } = tour;
  const saved = typeof login === 'string' ? readSavedState(login) : undefined;
  if (typeof saved === 'string') return { kind: 'no-machine', why: saved };
  if (saved) secrets.add(secretsInState(saved));
  // Whatever answers there is not this tree.
  if (tour.port && (await isInUse(tour.port)))
    return { kind: 'no-machine', why: `Port ${tour.port} is in use. Free it, or unset ui.port and UI_DEV_PORT.` };
  const port = tour.port ?? (await claimPort());
  const fence = await raiseFence([`localhost:${port}`, ...tour.reach]);
  return withBrowser(browserPath, fence, async (browser) => {
    const served = await serve(tour.app, port, tour.waitMs, output);
    if (served.kind === 'down') return { kind: 'app-down', why: `The app did not start: ${served.why}` };
    const [session, screens] = [{ browser, origin: served.origin, tour, fence, secrets }, screensOf(tour)];
    const stateOf = async () =>
      Array.isArray(login)
        ? output.heldDuring(() => signIn(session, screens[0], login, values))
        : saved && movedTo(served.origin, saved, (origin) => !fence.refusedHost(origin));
    return new Inspection(session, screens, stateOf).run().catch((error) => {
      if (error instanceof LoginFailed) return { kind: 'no-login', why: error.message };
      return { kind: 'cut-short', why: `The browser failed: ${oneLine(secrets.hide(describeError(error)), 300)}` };
    });
  });
}

function report(outcome: UiOutcome): void {
  if (outcome.kind !== 'seen') return;
  for (const check of outcome.checks) console.log(`${titleOf(check)}: ${hasPassed(check) ? 'ok' : 'failed'}`);
  for (const line of outcome.logged) console.log(`Logged by ${line}`);
  for (const { stop, errors, ...check } of outcome.checks)
    for (const problem of [...errors, ...(stop ? [stop.why] : [])]) console.log(`\n${titleOf(check)}: ${problem}`);
}

// Playwright would only close the browser, and the checks that then fail would be taken for findings.
process.on('SIGTERM', () => {
  output.flush();
  process.exit(1);
});
const task = readRecord<UiTask>(process.argv[2] ?? '');
if (!task) throw new Error(`There is no task file ${process.argv[2]}.`);
const outcome = task.tour
  ? await look(task.browser, task.tour)
  : await withBrowser(task.browser, await raiseFence([]), async (browser) => {
      await browser.newPage();
      return { kind: 'seen', checks: [], failingTests: null, logged: [], refused: [] };
    });
output.flush();
report(outcome);
writeAtomically(task.outcomeFile, JSON.stringify(outcome));
// The app would keep this process alive. The job ends it, with all its children.
process.stdout.write('', () => process.exit(0));
