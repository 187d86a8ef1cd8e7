import type { Locator, Page } from 'playwright-core';
import { duration, oneLine } from '../../domain/text/text.js';
import type { FlowStep } from '../../domain/ui/flow.js';
import { describeError, go } from './visit.js';

const SELECTOR = /^(?:[#.[]|css=)/;
const LONGEST_STEP_MS = 10_000;

const shown = (locator: Locator) => locator.filter({ visible: true });

/** A button called "Log in" wins over a heading that says the same. */
async function clickable(page: Page, name: string, timeout: number): Promise<Locator> {
  if (SELECTOR.test(name)) return shown(page.locator(name));
  const exactly = { name, exact: true };
  const control = page.getByRole('button', exactly).or(page.getByRole('link', exactly));
  const anything = shown(control.or(page.getByText(name, exactly)));
  await anything.first().waitFor({ timeout });
  return (await control.count()) > 0 ? control : anything;
}

function field(page: Page, name: string): Locator {
  if (SELECTOR.test(name)) return shown(page.locator(name));
  return shown(page.getByLabel(name, { exact: true }).or(page.getByPlaceholder(name, { exact: true })));
}

async function take(page: Page, step: FlowStep, timeout: number): Promise<void> {
  if ('go' in step) return go(page, step.go);
  if ('click' in step) return (await clickable(page, step.click, timeout)).first().click({ timeout });
  if ('type' in step) return field(page, step.into).first().fill(step.type, { timeout });
  if ('press' in step) return page.keyboard.press(step.press);
  // A pattern, because a string would match in any case.
  const text = new RegExp(step.expect.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+'));
  return shown(page.getByText(text)).first().waitFor({ timeout });
}

/** Throws at the first step that fails, saying what the page showed instead. */
export async function followFlow(page: Page, steps: FlowStep[], front: string, waitMs: number): Promise<void> {
  const timeout = Math.min(waitMs, LONGEST_STEP_MS);
  if (!steps[0] || !('go' in steps[0])) await go(page, front);
  for (const [index, step] of steps.entries()) {
    await take(page, step, timeout).catch(async (error) => {
      const why = 'expect' in step ? `no such text within ${duration(timeout)}` : describeError(error);
      const text = await page.innerText('body', { timeout }).catch(() => '');
      throw new Error(`Step ${index + 1}, ${JSON.stringify(step)}: ${why}\nThe page says: ${oneLine(text, 300)}`);
    });
  }
}
