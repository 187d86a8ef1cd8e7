// Whether what an evaluator printed is a score that can be compared with the baseline's.
import { clip, figure } from '../text/text.js';
import { crash, type EvaluatorOutput } from './crash.js';
import { limitedNumber } from './limits.js';
import { type Habits, newSigns } from './output-signs.js';
import type { Reading, Research, Sign, Units } from './research.js';
import { asPrinted, converted, isKnownUnit, isTimeOrSize, isWithin, targetIn, unitOf } from './units.js';

export type Terms = Pick<Research, 'metric' | 'minDelta' | 'limits'>;

/** What is known of the baseline. Nothing is, for its first reading. */
export interface Baseline {
  units?: Units;
  value?: number;
  /** Its evaluator said `pass: true`. */
  passes?: boolean;
  /** Absent where the baseline itself is measured. */
  habits?: Habits;
}

/** Times and sizes that can be nothing: differences, and what is wasted. */
const MAY_VANISH = /delta|diff|overhead|leak|wast|unused|alloc|blocking|tbt|pause|stall|wait|idle|excess|error/i;
/** Such a metric counts the errors that are printed, so that they differ from one version to the next. */
const TALLY = /fail|error|warn|lint|violation|issue|problem|bug|test|pass|correct|solved|accuracy/i;

const inUnit = (unit?: string) => (unit ? `in ${unit}` : 'with no unit');

/** The reading in the baseline's units, or why it cannot be had. */
function inUnits({ metric, limits }: Terms, reading: Reading, wanted: Units): Reading | string {
  const judged = [metric.name, ...limits.map((limit) => limitedNumber(limit, reading)?.name)];
  const [values, units] = [new Map<string, number>(), new Map<string, string>()];
  for (const [name, printed] of Object.entries({ ...reading.others, [metric.name]: reading.value })) {
    const from = unitOf(reading.units, name) ?? '';
    const to = unitOf(wanted, name) ?? from;
    const value = converted(printed, name, from, to);
    if (value === null && (judged.includes(name) || isKnownUnit(from) || isKnownUnit(to))) {
      return `printed ${name} ${inUnit(from)}, but ${inUnit(to)} for the baseline. Print it in one unit.`;
    }
    // `cache: 3 hits` and `cache: 2 misses` are two numbers, and are not compared.
    const key = value === null ? `${name} (${from || 'no unit'})` : name;
    values.set(key, value ?? printed);
    units.set(key, value === null ? from : to);
  }
  const value = values.get(metric.name) ?? reading.value;
  values.delete(metric.name);
  return { ...reading, value, others: Object.fromEntries(values), units: Object.fromEntries(units) };
}

/** A target, Min delta or limit that cannot be held against this reading. */
function misfit({ metric, minDelta, limits }: Terms, reading: Reading): string | undefined {
  const missing = limits.find((limit) => !limitedNumber(limit, reading));
  if (missing) {
    const printed = clip([metric.name, ...Object.keys(reading.others)].join(', '), 500);
    return `printed no ${missing.name}, which has a limit. Print "${missing.name}: <number>", or limit a number that it printed: ${printed}.`;
  }
  const least = { value: minDelta.amount, unit: minDelta.unit };
  const amounts = [
    { what: 'the target', name: metric.name, amount: metric.target },
    { what: 'Min delta', name: metric.name, amount: minDelta.percent || minDelta.amount === 0 ? null : least },
    ...limits.map((amount) => ({ what: 'its limit', name: limitedNumber(amount, reading)?.name ?? '', amount })),
  ];
  const unfit = amounts.find(({ name, amount }) => amount && asPrinted(amount, name, reading.units) === null);
  if (!unfit) return undefined;
  const unit = unitOf(reading.units, unfit.name);
  return `printed ${unfit.name} ${inUnit(unit)}, and ${unfit.what} cannot be converted to that. Use one unit for both.`;
}

/** `pass: false` is normal while the target is not met. Beside a number that is too good, it reports a failure. */
function failure({ metric }: Terms, { value, pass, units }: Reading, baseline: Baseline): string | undefined {
  if (pass !== false) return undefined;
  const said = `said "pass": false with ${metric.name} ${figure(value)}`;
  const target = targetIn(metric, units);
  if (target && isWithin(value, target)) return `${said}, which meets the target, so something else has failed.`;
  const before = baseline.value ?? value;
  const isBetter = metric.direction === 'minimize' ? value < before : value > before;
  if (isBetter && baseline.passes) return `${said}, though it passes the baseline, which scores worse.`;
  // Evaluators that catch an exception commonly print 0 or -1.
  const isPlaceholder = value === 0 || (value === -1 && before > 0);
  return isBetter && isPlaceholder ? `${said}, which stands for a failure and is no score.` : undefined;
}

const quoted = (signs: Sign[]) => [...new Set(signs.map(({ line }) => `\`${line}\``))].slice(0, 3).join(', ');

/** A count may reach 0 and a loss may fall below it, but work takes some time and room. */
function impossible({ metric }: Terms, { value, units, signs = [] }: Reading, baseline: Baseline): string | undefined {
  const { name, direction, target } = metric;
  const isMeant = MAY_VANISH.test(name) || (target !== null && target.value <= 0 && (value === 0 || target.value < 0));
  if (value > 0 || direction !== 'minimize' || isMeant || !isTimeOrSize(name, unitOf(units, name) ?? ''))
    return undefined;
  const errors = signs.filter(({ kind }) => kind === 'error');
  const said = `printed ${name} ${figure(value)}`;
  if (baseline.value === undefined)
    return errors.length > 0 ? `${said} and reported an error: ${quoted(errors)}. Mend what it reports.` : undefined;
  const fix = 'If it was only rounded to 0, print more digits.';
  return baseline.value > 0 ? `${said}, which is no time or size and stands for a failure. ${fix}` : undefined;
}

/** What the baseline printed too is the evaluator's habit. What is new is the change's doing. */
function novelty({ metric }: Terms, reading: Reading, { habits }: Baseline): string | undefined {
  if (!habits) return undefined;
  const { name } = metric;
  const isTally = TALLY.test(name) && !isTimeOrSize(name, unitOf(reading.units, name) ?? '');
  const errors = isTally && habits.error.length > 0 && reading.value > 0 ? [] : newSigns(reading, habits, 'error');
  if (errors.length > 0) return `reported an error that the baseline did not: ${quoted(errors)}.`;
  const lookalikes = newSigns(reading, habits, 'lookalike');
  if (lookalikes.length === 0) return undefined;
  const fix = 'A change must not print such a line, or leave a line unfinished.';
  return `printed what may be a conflicting result, and the baseline did not: ${quoted(lookalikes)}. ${fix}`;
}

export function usableReading(terms: Terms, printed: Reading, baseline: Baseline): EvaluatorOutput {
  const reading = inUnits(terms, printed, baseline.units ?? {});
  if (typeof reading === 'string') return crash(reading);
  const why =
    failure(terms, reading, baseline) ??
    novelty(terms, reading, baseline) ??
    impossible(terms, reading, baseline) ??
    misfit(terms, reading);
  return why ? crash(why) : { kind: 'reading', reading };
}
