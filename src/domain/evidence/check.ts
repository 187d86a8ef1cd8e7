// What `autoresearch check` says of a tree.
import { count, oneLine } from '../text/text.js';
import { type Look, titleOf } from '../ui/look.js';
import type { UiReport } from '../ui/report.js';
import type { GateRun } from './gate.js';
import { failuresOf, isWholeGate, nameOf, type Outcome } from './outcome.js';

/** Set-up, a gate or the UI gate. */
export type CheckedStep = GateRun;

export type CheckProgress =
  | { kind: 'waiting'; pid: number }
  | { kind: 'doing'; what: string }
  | { kind: 'step'; step: CheckedStep }
  | { kind: 'ui'; ui: UiReport; step: CheckedStep | null };

export interface CheckResult {
  ok: boolean;
  /** `not checked`: the gates are green, but the UI gate could not run. `none`: there was nothing to run. */
  state: 'green' | 'red' | 'known failures' | 'not checked' | 'none';
  /** The commit that the tree is compared with. */
  base: string;
  /** Null where there is none, or an earlier check's still holds. */
  setup: CheckedStep | null;
  /** The one named `ui` is the UI gate. */
  gates: CheckedStep[];
  /** Null where the UI gate is off. */
  ui: UiReport | null;
  /** A folder. Null where no picture was taken. */
  pictures: string | null;
  notes: string[];
}

const MOST_NAMED = 10;
const MOST_SCROLLING = 3;

export function stepOf(outcome: Outcome): CheckedStep {
  const { name, command, exitCode, durationMs, logFile, output } = outcome;
  const failed = failuresOf(outcome);
  const named = failed.filter((test) => !isWholeGate(test));
  const passed = failed.length === 0;
  return {
    ...{ name, command, exitCode, durationMs, logFile, passed },
    failingTests: outcome.tests && named.length === failed.length ? named.length : null,
    failures: named
      .slice(0, MOST_NAMED)
      .map((test) => [nameOf(test, outcome), oneLine(test.output ?? '', 300)].filter(Boolean).join(': ')),
    output: passed ? '' : output,
  };
}

export function stateOf({ setup, gates, ui }: Pick<CheckResult, 'setup' | 'gates' | 'ui'>): CheckResult['state'] {
  const failed = [...(setup ? [setup] : []), ...gates].filter(({ passed }) => !passed);
  if (failed.some(({ isKnownFailure }) => !isKnownFailure)) return 'red';
  if (ui?.state === 'not checked') return 'not checked';
  if (failed.length > 0) return 'known failures';
  return gates.length > 0 ? 'green' : 'none';
}

/** Sideways scrolling that the UI gate's `output` does not hold against the tree. */
export function excusedScrolling(look: Look, output: string): string[] {
  const found = (look.kind === 'seen' ? look.checks : []).flatMap((check) =>
    check.views.flatMap(({ viewport, overflow }) => (overflow ? { title: titleOf(check), viewport, ...overflow } : [])),
  );
  return found
    .filter(({ px, viewport }) => !output.includes(`by ${px} px in the ${viewport} viewport`))
    .filter(({ element }, index, all) => all.findIndex((other) => other.element === element) === index)
    .slice(0, MOST_SCROLLING)
    .map(
      ({ title, px, viewport, element }) =>
        `The ${title} scrolls sideways by ${px} px in the ${viewport} viewport, because of ${element}. That is red only where a change brings it unasked.`,
    );
}

export function summaryOf({ state, setup, gates }: CheckResult): string {
  const failed = gates.filter(({ passed }) => !passed);
  const names = failed
    .map(({ name, isKnownFailure }) => `${name} failed${isKnownFailure ? ' (known)' : ''}`)
    .join(', ');
  if (setup && !setup.passed) return 'Red: set-up failed, so no gate was run.';
  return {
    green: `Green: ${count(gates.length, 'gate')} passed.`,
    red: `Red: ${names}.`,
    'known failures': `Not green: ${names}.`,
    'not checked': `Not green: ${names && `${names}, and `}the UI gate could not run.`,
    none: 'Nothing was checked: no gate is configured, and none was detected. Set `gates` in .autoresearch/config.yaml.',
  }[state];
}
