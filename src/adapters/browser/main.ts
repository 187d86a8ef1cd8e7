// The UI gate's program: `main.js <task.json>`. It runs as a job, so that nothing else loads Playwright.
import { chromium } from 'playwright-core';
import { oneLine } from '../../domain/text/text.js';
import { environmentOf } from '../../system/environment.js';
import { readRecord, writeAtomically } from '../../system/files.js';
import { freePort, isListening } from '../../system/ports.js';
import { serve } from './app.js';
import { BROWSER_FIX } from './browser.js';
import { checkApp } from './check.js';
import { notChecked, type UiOutcome, type UiTask } from './protocol.js';
import { describeError } from './visit.js';

async function check(task: UiTask): Promise<UiOutcome> {
  // Whatever answers there is not this tree.
  if (task.port && (await isListening(task.port, 'localhost')))
    return notChecked(`port ${task.port} is in use. Free it, or unset ui.port and UI_DEV_PORT.`);
  const served = await serve(task.app, task.port ?? (await freePort()), task.waitMs, environmentOf(process.env));
  if (served.kind === 'down') {
    const why = `The app did not start: ${served.why}`;
    console.log(why);
    return { ...notChecked(why), state: 'failed' };
  }
  const browser = await chromium.launch({ executablePath: task.browser, args: ['--disable-quic'] }).catch((error) => {
    console.log(error);
    return oneLine(describeError(error).split('\n')[0] ?? '', 120);
  });
  // No agent can mend that, so it is not red.
  if (typeof browser === 'string') return notChecked(`the browser did not start (${browser}). ${BROWSER_FIX}`);
  return checkApp(browser, served.origin, task).finally(() => browser.close());
}

const task = readRecord<UiTask>(process.argv[2] ?? '');
if (!task) throw new Error(`There is no task file ${process.argv[2]}.`);
const outcome = await check(task);
writeAtomically(task.outcomeFile, JSON.stringify(outcome));
// The app would keep this process alive.
process.stdout.write('', () => process.exit(outcome.state === 'failed' ? 1 : 0));
