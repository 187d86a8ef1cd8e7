import type { Locator } from 'playwright-core';
import { describeStep, type FlowStep } from '../../domain/ui/flow.js';
import type { Rendering, UiCheck } from '../../domain/ui/look.js';
import { withVariables } from '../../domain/ui/settings.js';
import type { Environment } from '../../system/environment.js';
import { secretsInStored } from './secrets.js';
import { controlAt, outlineOf, overflowOf } from './sight.js';
import { causeOf, takeStep } from './steps.js';
import { MissingTarget } from './targets.js';
import { MissingFile } from './uploads.js';
import { forReport, go, nameOf, settle, untilCodeHasLoaded, type Visit } from './visit.js';

export interface Played {
  stop: UiCheck['stop'];
  controls: Set<string>;
  /** The widest at any step, by the screen's name. */
  overflows: Map<string, Rendering['overflow']>;
}

export const LONGEST_STEP_MS = 10_000;

export const wider = (one: Rendering['overflow'] = null, other: Rendering['overflow'] = null) =>
  (other?.px ?? 0) > (one?.px ?? 0) ? other : one;

/** An app may renew the login's cookies at any time. */
export async function learnCookies({ page, tour, secrets }: Visit): Promise<void> {
  const cookies = tour.login ? await page.context().cookies() : [];
  secrets.add(cookies.flatMap(({ name, value }) => secretsInStored(name, value)));
}

/** `step` is 0 where the page did not open. */
export async function stopAt(visit: Visit, step: number, what: string, error: unknown): Promise<UiCheck['stop']> {
  await learnCookies(visit);
  const hosts = forReport(visit, [...visit.refused].join(', '), 200);
  const lines = [
    what + forReport(visit, causeOf(error), 500),
    hosts && `The browser was kept from ${hosts}. If the app needs that, list it under ui.reach.`,
    step > 0 && `The page ${forReport(visit, visit.page.url(), 100)} shows: ${await outlineOf(visit)}`,
  ];
  const stop = { step, why: lines.filter(Boolean).join('\n') };
  if (error instanceof MissingFile) return { ...stop, lacksFile: true };
  return error instanceof MissingTarget ? { ...stop, lacksTarget: true } : stop;
}

/** Plays up to the first step that fails. Only the login has `values`, for the variables that it types. */
export async function playFlow(
  visit: Visit,
  steps: FlowStep[],
  timeout: number,
  values: Environment = {},
): Promise<Played> {
  const played: Played = { stop: null, controls: new Set(), overflows: new Map() };
  const measure = async () => {
    const name = nameOf(visit.screen);
    played.overflows.set(name, wider(played.overflows.get(name), await overflowOf(visit)));
  };
  let control: string | null = null;
  // A target may come long after the step before it, and go with the click on it.
  const onTarget = async (target: Locator) => {
    [control] = await Promise.all([controlAt(visit, target), measure()]);
  };
  const play = { visit, timeout, onTarget, typed: steps.flatMap((step) => ('type' in step ? step.type : [])) };
  let number = 0;
  const takeEach = async (some: FlowStep[], before: number) => {
    for (const [index, step] of some.entries()) {
      [number, control] = [before + index + 1, null];
      if (visit.hangs) throw new Error('the page hangs.');
      await untilCodeHasLoaded(visit);
      await takeStep(play, 'type' in step ? { ...step, type: withVariables(step.type, values) } : step);
      if (control && !('hover' in step)) played.controls.add(control);
      await measure();
    }
  };
  // A page may choose its layout as it loads, so a size that comes first is set first.
  const opening = steps.find((step) => !('signedOut' in step || 'viewport' in step));
  const start = opening ? steps.indexOf(opening) : steps.length;
  try {
    await takeEach(steps.slice(0, start), 0);
    number = 0;
    if (!opening || !('go' in opening)) await go(visit, visit.tour.front);
    await measure();
    await takeEach(steps.slice(start), start);
  } catch (error) {
    const step = steps[number - 1];
    played.stop = await stopAt(
      visit,
      number,
      step ? `Step ${number} (${forReport(visit, describeStep(step), 200)}): ` : '',
      error,
    );
    return played;
  }
  // A handler may yet throw.
  await settle(visit);
  return played;
}
