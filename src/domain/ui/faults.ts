// What is wrong in one page or flow, and whether the base has it too.
import { type Rendering, titleOf, type UiCheck } from './look.js';

export interface Compared {
  head: UiCheck;
  /** Absent where the base has no such check, or could not be looked at. */
  base: UiCheck | undefined;
  /** Errors that the change has brought. */
  errors: string[];
  knownErrors: string[];
  /** Sideways scrolling that the change has brought, in words. */
  scrolling: string[];
}

/** Sizes are rounded, and a page that scrolled already may do so a little more. */
const [LEAST_NEW_PX, LEAST_ADDED_PX] = [2, 16];

/** A stack's lines move with any edit. */
export const firstLine = (text: string) => text.split('\n')[0] ?? '';

const withoutSizes = (element = '') => element.replace(/\d+/g, '');

/**
 * A check is compared with `same`, its own play on the base, if that ran to its end. Otherwise, scrolling is no news where
 * one of the `others` has it from the same element, such as a header that all pages share.
 */
function scrollingIn({ viewport, overflow }: Rendering, same: UiCheck | undefined, others: UiCheck[]): string[] {
  const overflowIn = ({ views }: UiCheck) => views.find((view) => view.viewport === viewport)?.overflow ?? [];
  const alike = others
    .flatMap(overflowIn)
    .filter(({ element }) => withoutSizes(element) === withoutSizes(overflow?.element));
  const before = Math.max(0, ...(same ? [same].flatMap(overflowIn) : alike).map(({ px }) => px));
  if (!overflow || overflow.px - before < (before > 0 ? LEAST_ADDED_PX : LEAST_NEW_PX)) return [];
  const onBase = before > 0 ? `${before} px on the base` : 'not on the base';
  return [
    `It scrolls sideways by ${overflow.px} px in the ${viewport} viewport (${onBase}), because of ${overflow.element}.`,
  ];
}

/** `isRequired`: the check is meant to pass with this change. Where an error was all that failed it on the base, that error is what it is about. */
export function compare(
  head: UiCheck,
  { onBase, onHead }: Record<'onBase' | 'onHead', UiCheck[]>,
  isRequired: boolean,
): Compared {
  const base = onBase.find((check) => titleOf(check) === titleOf(head));
  const excusing = onBase.filter((check) => check.kind === 'page' || (check === base && (!isRequired || check.stop)));
  const known = new Set(excusing.flatMap(({ errors }) => errors.map(firstLine)));
  const same = base?.stop ? undefined : base;
  const others = head.kind === 'flow' ? [...onBase, ...onHead.filter(({ kind }) => kind === 'page')] : onBase;
  return {
    head,
    base,
    errors: head.errors.filter((error) => !known.has(firstLine(error))),
    knownErrors: head.errors.filter((error) => known.has(firstLine(error))),
    scrolling: head.kind === 'tests' ? [] : head.views.flatMap((view) => scrollingIn(view, same, others)),
  };
}

export const stopsAsOnBase = ({ head, base }: Compared) => head.stop !== null && head.stop.step === base?.stop?.step;

/** A file to upload that only the change has says nothing about the base's code. */
export function failsOnBase({ base, knownErrors }: Compared): boolean {
  if (!base || base.stop) return !base?.stop?.lacksFile;
  return base.errors.some((error) => !knownErrors.some((known) => firstLine(known) === firstLine(error)));
}

const isThrown = (error: string) => error.startsWith('Uncaught');
const hasStumbled = ({ stop, errors }: UiCheck) => stop !== null || !errors.every(isThrown);

/** The checks that may have failed by chance. One that throws more than the pages do on opening has a cause. */
export function worthRetrying(checks: UiCheck[]): UiCheck[] {
  const onOpening = new Set(checks.flatMap(({ kind, errors }) => (kind === 'page' ? errors.map(firstLine) : [])));
  const throwsMore = ({ errors }: UiCheck) =>
    errors.some((error) => isThrown(error) && !onOpening.has(firstLine(error)));
  return checks.filter((check) => hasStumbled(check) && !throwsMore(check));
}

/** Two tries on one tree as one: what got through in either has got through, and what was thrown in either counts. */
export function bestOf(first: UiCheck[], second: UiCheck[]): { checks: UiCheck[]; flaky: string[] } {
  const recovered = (check: UiCheck) =>
    hasStumbled(check) ? second.find((other) => titleOf(other) === titleOf(check) && !hasStumbled(other)) : undefined;
  const checks = first.map((check) => {
    const again = recovered(check);
    return again ? { ...again, errors: [...new Set([...check.errors.filter(isThrown), ...again.errors])] } : check;
  });
  return { checks, flaky: first.filter(recovered).map(titleOf) };
}
