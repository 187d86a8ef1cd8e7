import stripAnsi from 'strip-ansi';
import { oneLine } from '../text/text.js';
import { type Amount, amountIn, NAME, objectIn, pairsIn, plain, RECORD } from './output-lines.js';
import type { Reading } from './research.js';
import { converted, isKnownUnit } from './units.js';

export type EvaluatorOutput = { kind: 'reading'; reading: Reading } | { kind: 'crash'; why: string };

/** Every reading enters the run's history. Numbers with a limit are kept besides. */
export const MOST_OTHERS = 200;
const ERROR_KEY = /^(?:error|error_?(?:message|msg)|exception|traceback|错误)$/;
const NO_ERROR = /^(?:none|null|nil|undefined|false|no|ok|n\/a|-|无|""|''|\[\]|\{\})?$/i;
const FAILED_STATUS = /^(?:error|crash(?:ed)?|exception|time(?:d_)?out)$/;
const CASE_KEY = /^(?:case|test|name|id|input|index)$/;
const LOG_KEY = /^(?:severity|levelname|lvl|msg|event)$/;

/** One thing that a line says. */
type Statement =
  | ({ kind: 'metric' } & Amount)
  | ({ kind: 'number'; name: string } & Amount)
  | { kind: 'pass'; value: unknown }
  | { kind: 'error' | 'broken' };

/** A number named `error` is a measurement. */
function isError(name: string, value: unknown): boolean {
  if (plain(name) === 'status') return typeof value === 'string' && FAILED_STATUS.test(plain(value));
  if (!ERROR_KEY.test(plain(name)) || typeof value === 'number') return false;
  return !NO_ERROR.test(typeof value === 'string' ? value.trim() : JSON.stringify(value));
}

function numbersIn(entries: [string, unknown][], depth = 0): Statement[] {
  return entries.flatMap(([name, value]): Statement[] => {
    if (typeof value === 'number') return [{ kind: 'number', name, value, unit: '' }];
    if (!value || typeof value !== 'object' || Array.isArray(value) || depth === 2) return [];
    return numbersIn(
      Object.entries(value).map(([inner, number]) => [`${name}.${inner}`, number]),
      depth + 1,
    );
  });
}

function saidInJson(record: string, metric: string): Statement[] {
  const keys = ['metric_value', plain(metric), 'score'];
  const entries = objectIn(record);
  if (!entries) {
    const names = record.split(/[{,]/).map((part) => plain(/^\s*['"]?([^'":]+)/.exec(part)?.[1] ?? ''));
    return names.some((name) => keys.includes(name)) ? [{ kind: 'broken' }] : [];
  }
  const object = new Map(entries.map(([name, value]) => [plain(name), value]));
  const key = keys.find((name) => object.has(name));
  const has = (names: RegExp) => [...object.keys()].some((name) => names.test(name));
  const isLog = typeof object.get('level') === 'string' || has(LOG_KEY);
  // A logger's line is a result only if it says so, and not for merely having a `score`.
  if (isLog && !object.has('pass') && !object.has('metric_value') && !object.has(plain(metric))) return [];
  const rest = entries.filter(([name]) => !keys.includes(plain(name)));
  const said = numbersIn(rest);
  if (rest.some(([name, value]) => isError(name, value))) said.push({ kind: 'error' });
  const [value, unit, pass = null] = [key, 'unit', 'pass'].map((name) => object.get(name ?? ''));
  if (key) {
    const number = typeof value === 'number' && Number.isFinite(value) ? value : Number.NaN;
    said.push({ kind: 'metric', value: number, unit: typeof unit === 'string' ? oneLine(unit, 40) : '' });
  }
  // `{"pass": false}` is a result with no number, unless it names the one case that it is about.
  if (!key && pass === false && !has(CASE_KEY)) said.push({ kind: 'metric', value: Number.NaN, unit: '' });
  return key && pass !== null ? [...said, { kind: 'pass', value: pass }] : said;
}

function saidInText(record: string, metric: string): Statement[] {
  return pairsIn(record, metric).flatMap(([name, text]): Statement[] => {
    const amount = amountIn(text);
    if (plain(name) === plain(metric)) return [{ kind: 'metric', ...amount }];
    if (plain(name) === 'pass' && /^(?:true|false)$/i.test(text)) return [{ kind: 'pass', value: /^t/i.test(text) }];
    // `error: 0.03` is a measurement, and `error: 3 tests failed` is not.
    const isNumber = !Number.isNaN(amount.value) && (!/^\d+\s+\p{L}/u.test(text) || isKnownUnit(amount.unit));
    return [!isNumber && isError(name, text) ? { kind: 'error' } : { kind: 'number', name, ...amount }];
  });
}

type Printed = Amount & { name: string; record: string };

function agree(first: Printed, next: Printed): boolean {
  const value = converted(next.value, first.name, next.unit, first.unit);
  return value === null ? !(first.unit && next.unit) && first.value === next.value : value === first.value;
}

const quote = (record: string) => `\`${oneLine(record, 150)}\``;
const crash = (why: string): EvaluatorOutput => ({ kind: 'crash', why: `The evaluator ${why}` });

/**
 * The code under test can print too, so no line replaces another: all that give the metric, or a number in `limited`,
 * must agree. Of any other number the last counts.
 */
export function readEvaluatorOutput(output: string, metric: string, limited: string[] = []): EvaluatorOutput {
  const judged = new Map([...limited, metric].map((name) => [plain(name), name]));
  const firsts = new Map<string, Printed>();
  const others = new Map<string, Amount>();
  let pass: boolean | null = null;

  for (const [written] of stripAnsi(output).replace(/\r\n?/g, '\n').matchAll(RECORD)) {
    const record = written.trim();
    const statements = (record.startsWith('{') ? saidInJson : saidInText)(record, metric);
    if (statements.some(({ kind }) => kind === 'error')) return crash(`reported an error: ${quote(record)}`);
    for (const said of statements) {
      if (said.kind === 'broken') return crash(`printed a result that is not valid JSON: ${quote(record)}`);
      if (said.kind === 'pass') {
        if (typeof said.value !== 'boolean')
          return crash(`gave a "pass" that is neither true nor false: ${quote(record)}`);
        pass = said.value && pass !== false;
      }
      if (said.kind !== 'metric' && said.kind !== 'number') continue;
      const name = said.kind === 'metric' ? metric : judged.get(plain(said.name));
      if (name !== undefined) {
        if (!Number.isFinite(said.value)) return crash(`gave no finite number for ${name}: ${quote(record)}`);
        const next = { ...said, name, record };
        const first = firsts.get(name) ?? next;
        if (!agree(first, next)) {
          const fix = `Print it once, and give progress lines another name, as in "step 3 ${name}: …".`;
          return crash(`printed conflicting values of ${name}: ${quote(first.record)} and ${quote(record)}. ${fix}`);
        }
        firsts.set(name, first.unit || !next.unit ? first : next);
      } else if (said.kind === 'number' && NAME.test(said.name)) {
        // The latest are kept, since a summary comes after the progress lines.
        others.delete(said.name);
        if (Number.isFinite(said.value)) others.set(said.name, said);
        if (others.size > MOST_OTHERS) others.delete(others.keys().next().value ?? '');
      }
    }
  }

  const result = firsts.get(metric);
  if (!result) {
    const forms = `"${metric}: <number>", "METRIC ${metric}=<number>" or {"pass": <bool>, "score": <number>}`;
    return crash(`printed no ${metric}. It must print a line ${forms}.`);
  }
  const all: [string, Amount][] = [...firsts, ...others];
  const reading: Reading = {
    value: result.value,
    pass,
    others: Object.fromEntries(all.filter(([name]) => name !== metric).map(([name, { value }]) => [name, value])),
    units: Object.fromEntries(all.map(([name, { unit }]) => [name, unit])),
  };
  return { kind: 'reading', reading };
}
