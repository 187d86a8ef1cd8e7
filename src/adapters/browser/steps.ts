// What each step does. One that cannot be taken throws its cause.
import { stripVTControlCharacters } from 'node:util';
import { errors, type Locator } from 'playwright-core';
import { messageOf } from '../../domain/text/problems.js';
import { duration } from '../../domain/text/text.js';
import type { AimedStep, FlowStep } from '../../domain/ui/flow.js';
import { viewportOf } from '../../domain/ui/settings.js';
import { waitUntil } from '../../system/wait.js';
import { choose, labelOf, valuesOf } from './in-page.js';
import * as targets from './targets.js';
import { fileToUpload } from './uploads.js';
import { describeError, go, settle, switchTo, type Visit } from './visit.js';

export interface Play {
  visit: Visit;
  /** For each of a step's waits. */
  timeout: number;
  /** All that the flow types. */
  typed: string[];
  /** Is shown each target just before it is acted on. */
  onTarget(target: Locator): Promise<void>;
}

const TRIAL_MS = 500;
const FIELDS = 'input, textarea, select';
const WRAPPER = '[aria-disabled=true]:is([aria-roledescription], :has(:enabled, a[href], [tabindex="0"]))';
const DISABLED = `:is(:disabled, [aria-disabled=true]:not(${WRAPPER}))`;

const matches = async (target: Locator, selector: string) =>
  (await target.and(target.page().locator(selector)).count()) > 0;

/** Why Playwright waited in vain, from the last entry of its call log that says. */
export function causeOf(error: unknown): string {
  if (!(error instanceof errors.TimeoutError)) return describeError(error);
  const causes = stripVTControlCharacters(messageOf(error))
    .split('\n')
    .flatMap((line) => {
      // The log clips long texts, which could leave half a secret, so only the tag and whole names are taken.
      const [, tag, attributes = ''] = /<([\w-]+)([^>]*)>.* intercepts pointer events/.exec(line) ?? [];
      const marks = attributes.match(/ (?:id|class|role)="[^"…]*"/g) ?? [];
      if (tag) return `it is covered by <${tag}${marks.join('')}>.`;
      if (line.includes('not enabled')) return 'it is disabled.';
      if (line.includes('not editable')) return 'it is read-only.';
      if (line.includes('did not find some options')) return 'it has no such option.';
      const [, state] = /element (is not \w+|is outside of the viewport|was detached)/.exec(line) ?? [];
      return state ? `it ${state}.` : [];
    });
  return causes.at(-1) ?? describeError(error);
}

/**
 * Playwright takes all that is inside `aria-disabled` for disabled. Drag-and-drop lists put that on rows whose controls work,
 * so there its checks are made here instead.
 */
async function optionsFor({ timeout }: Play, target: Locator): Promise<{ timeout: number; force?: true }> {
  if (!(await matches(target, `${WRAPPER}, ${WRAPPER} *`))) return { timeout };
  const isEnabled = async () => !(await matches(target, `${DISABLED}, ${DISABLED} *`));
  if (!(await waitUntil(isEnabled, timeout))) throw new Error('it is disabled.');
  await target.hover({ timeout });
  return { timeout, force: true };
}

const click = async (play: Play, target: Locator) => target.click(await optionsFor(play, target));

async function fill(play: Play, field: Locator, text: string): Promise<void> {
  const options = await optionsFor(play, field);
  if (options.force && (await matches(field, '[readonly]'))) throw new Error('it is read-only.');
  await field.fill(text, options);
}

function scopeOf({ visit, timeout }: Play, step: AimedStep): Promise<Locator> | Locator {
  const whole = visit.page.locator(':root');
  if (!step.in) return whole;
  return targets.find(targets.container(whole, step.in), `a row, list item, dialog or form with "${step.in}"`, timeout);
}

/** With no `in`, `click` and `type` take the first of several. Any other step must mean one. */
async function aim(play: Play, step: AimedStep, ways: targets.Ways, name: string): Promise<Locator> {
  const found = await targets.find(ways(await scopeOf(play, step), name), `"${name}"`, play.timeout);
  const amount = !step.in && ('click' in step || 'type' in step) ? 1 : await found.count();
  if (amount > 1)
    throw new Error(`"${name}" is ambiguous: ${amount} elements match. Narrow it with \`in\`, or use a selector.`);
  await play.onTarget(found.first());
  return found.first();
}

async function select(play: Play, list: Locator, choice: string): Promise<void> {
  const { visit, timeout } = play;
  if (await matches(list, 'select')) {
    const { force } = await optionsFor(play, list);
    if (!force) return void (await list.selectOption(choice, { timeout }));
    // Even when forced, Playwright refuses the options inside a wrapper.
    if (await waitUntil(() => list.evaluate(choose, choice), timeout)) return;
    throw new Error('it has no such option.');
  }
  if (!(await matches(list, '[role=listbox], [aria-expanded=true]'))) await click(play, list);
  // A long list may show an option only once it is searched for.
  if (await matches(list, 'input:read-write')) await fill(play, list, choice);
  const options = targets.option(visit.page.locator(':root'), choice);
  await click(play, (await targets.find(options, `the option "${choice}"`, timeout)).first());
}

async function setChecked(play: Play, box: Locator, isWanted: boolean): Promise<void> {
  const { visit, timeout } = play;
  if ((await box.isChecked({ timeout })) === isWanted) return;
  const handle = await box.elementHandle({ timeout });
  const isClickable = await box.hover({ trial: true, timeout: TRIAL_MS }).then(
    () => true,
    () => false,
  );
  const label = isClickable ? null : (await handle.evaluateHandle(labelOf)).asElement();
  const isWrapped = await matches(box, `${WRAPPER} :enabled`);
  await (label ? label.click({ timeout, force: isWrapped }) : click(play, box));
  // Playwright's own `check` looks at once, and a page may ask its server first. A box may also leave with its row.
  const hasChanged = async () => (await handle.isChecked().catch(() => isWanted)) === isWanted;
  if (await hasChanged()) return;
  await settle(visit, timeout);
  if (!(await hasChanged())) throw new Error(`a click did not ${isWanted ? 'check' : 'uncheck'} it.`);
}

async function upload(play: Play, target: Locator, path: string): Promise<void> {
  const { visit, timeout } = play;
  const file = fileToUpload(visit.tour.files, path);
  if (await matches(target, 'input[type=file]')) return target.setInputFiles(file, { timeout });
  const opening = visit.page.waitForEvent('filechooser', { timeout }).catch(() => null);
  await click(play, target);
  const chooser = await opening;
  if (!chooser) throw new Error('a click on it opened no file chooser.');
  await chooser.setFiles(file, { timeout });
}

/** A field's value counts only where `in` names the field. Or else what a flow has typed would pass for a result. */
async function expectSight(play: Play, step: AimedStep, text: string, isWanted: boolean): Promise<void> {
  const { visit, timeout } = play;
  if (!isWanted) {
    const anything = visit.page.getByText(/\S/).or(visit.page.locator('input, button, textarea, img, svg, canvas'));
    await targets.find([anything.filter({ visible: true })], 'anything at all on the page', timeout);
    await settle(visit, timeout);
  }
  const scope = await scopeOf(play, step);
  if (await matches(scope, FIELDS)) {
    const holds = async () => (await scope.evaluateAll(valuesOf)).some((value) => targets.hasText(value, text));
    if (await waitUntil(async () => (await holds()) === isWanted, timeout)) return;
    throw new Error(`the field's value is "${(await scope.evaluateAll(valuesOf)).join('", "')}".`);
  }
  // React keeps a text area's value as its text.
  const isTyped = play.typed.some((typed) => targets.hasText(typed, text));
  const among = visit.page.locator(isTyped ? ':not(textarea)' : '*');
  const state = isWanted ? 'attached' : 'detached';
  // Watched from the start, as a toast is gone by the time that the step fails.
  let hint = '';
  if (isWanted)
    targets
      .inAnyCase(scope, text)
      .and(among)
      .first()
      .waitFor({ timeout })
      .then(
        () => {
          hint = ' The page showed it in another case.';
        },
        () => {},
      );
  await targets
    .sighted(scope, text)
    .and(among)
    .first()
    .waitFor({ state, timeout })
    .catch((error) => {
      if (!(error instanceof errors.TimeoutError)) throw error;
      throw new Error(
        `"${text}" ${isWanted ? 'was not found within' : 'is still visible after'} ${duration(timeout)}.${hint}`,
      );
    });
}

export async function takeStep(play: Play, step: FlowStep): Promise<void> {
  const { visit, timeout } = play;
  if ('signedOut' in step) return;
  if ('go' in step) return go(visit, step.go);
  if ('viewport' in step)
    return switchTo(visit, { ...visit.screen, viewport: viewportOf(step.viewport) ?? visit.screen.viewport });
  if ('press' in step) {
    if (!/Tab$|^Escape$/.test(step.press)) await play.onTarget(visit.page.locator(':focus').last());
    return visit.page.keyboard.press(step.press);
  }
  if ('expect' in step) return expectSight(play, step, step.expect, true);
  if ('expectNot' in step) return expectSight(play, step, step.expectNot, false);
  const at = (ways: targets.Ways, name: string) => aim(play, step, ways, name);
  if ('click' in step) return click(play, await at(targets.pressable, step.click));
  if ('hover' in step) return (await at(targets.clickable, step.hover)).hover({ timeout });
  if ('type' in step) return fill(play, await at(targets.field, step.into), step.type);
  if ('select' in step) return select(play, await at(targets.chooser, step.from), step.select);
  if ('check' in step) return setChecked(play, await at(targets.toggle, step.check), true);
  if ('uncheck' in step) return setChecked(play, await at(targets.toggle, step.uncheck), false);
  return upload(play, await at(targets.fileTaker, step.into), step.upload);
}
