import type { Browser } from 'playwright-core';
import { oneLine, slug } from '../../domain/text/text.js';
import { TEST_PAGE } from '../../domain/ui/settings.js';
import { followFlow } from './flow.js';
import type { UiOutcome, UiTask } from './protocol.js';
import { runTestPage } from './test-page.js';
import { describeError, go, openTab, screenshot, type Visit } from './visit.js';

interface Check {
  name: string;
  act(visit: Visit): Promise<void>;
}

const MOST_ERRORS = 20;
const MOST_LOGGED = 5;

/** Opens each page, the test page and each flow in a tab of its own, and prints all that is wrong, last. */
export async function checkApp(browser: Browser, origin: string, task: UiTask): Promise<UiOutcome> {
  const { pages, flows, waitMs } = task;
  const outcome: UiOutcome = { state: 'passed', why: null, screenshots: [], failingTests: null, logged: [] };
  const runTests = async (visit: Visit) => {
    outcome.failingTests = await runTestPage(visit, waitMs);
  };
  const checks: Check[] = [
    ...pages.map((path): Check => ({ name: `page ${path}`, act: ({ page }) => go(page, path) })),
    ...(task.hasTestPage ? [{ name: TEST_PAGE, act: runTests }] : []),
    ...Object.entries(flows).map(
      ([name, steps]): Check => ({
        name: `flow ${name}`,
        act: ({ page }) => followFlow(page, steps, pages[0] ?? '/', waitMs),
      }),
    ),
  ];
  const problems: string[] = [];
  // The port differs from run to run, and a path tells an agent which file is meant.
  const told = (name: string, texts: Set<string>) =>
    [...texts].map((text) => `${name}: ${text.replaceAll(origin, '')}`);
  for (const [index, { name, act }] of checks.entries()) {
    const visit = await openTab(browser, origin, waitMs);
    const { page, errors, logged } = visit;
    await act(visit).catch((error) => errors.add(describeError(error)));
    const path = `${task.screenshotPrefix}-${index + 1}-${slug(name)}.png`;
    await screenshot(page, path).then(
      () => outcome.screenshots.push({ name, path }),
      (error) => errors.add(`No screenshot could be taken: ${describeError(error)}`),
    );
    problems.push(...told(name, errors).slice(0, MOST_ERRORS));
    outcome.logged.push(...told(name, logged).map((line) => oneLine(line, 300)));
    console.log(`${name}: ${errors.size > 0 ? 'failed' : 'ok'}`);
    await page.close();
  }
  outcome.logged = outcome.logged.slice(0, MOST_LOGGED);
  for (const line of outcome.logged) console.log(`Logged by ${line}`);
  for (const problem of problems) console.log(`\n${problem}`);
  return problems[0] ? { ...outcome, state: 'failed', why: oneLine(problems[0], 200) } : outcome;
}
