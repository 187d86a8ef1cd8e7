// What a record of an evaluator's output says of the metric, of other numbers and of errors.
import { oneLine } from '../text/text.js';
import { type Amount, amountIn, objectIn, pairsIn, plain } from './output-lines.js';
import { alarmInField, alarmInText, isError, shapeOf } from './output-signs.js';
import { isKnownUnit } from './units.js';

const CASE_KEY = /^(?:case|test|name|id|input|index)$/;
const LOG_KEY = /^(?:severity|levelname|lvl|msg|event)$/;

/** An `error` is a result's own, and is certain. An `alarm` only looks like one. */
export type Statement =
  | ({ kind: 'metric' } & Amount)
  | ({ kind: 'number'; name: string } & Amount)
  | { kind: 'pass'; value: unknown }
  | { kind: 'alarm'; shape: string }
  | { kind: 'error' | 'broken' | 'loose score' };

const alarm = (shape: string | null): Statement[] => (shape === null ? [] : [{ kind: 'alarm', shape }]);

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

/** A loose score has other fields beside it and no `pass`, as in `{"epoch": 1, "score": 0.5}`. */
export function saidInJson(record: string, metric: string, takesLooseScores: boolean): Statement[] {
  const keys = ['metric_value', plain(metric), 'score'];
  const entries = objectIn(record);
  if (!entries) {
    const names = record.split(/[{,]/).map((part) => plain(/^\s*['"]?([^'":]+)/.exec(part)?.[1] ?? ''));
    const said = alarm(alarmInText(record.replace(/['"]/g, '')));
    return names.some((name) => keys.includes(name)) ? [...said, { kind: 'broken' }] : said;
  }
  const object = new Map(entries.map(([name, value]) => [plain(name), value]));
  const key = keys.find((name) => object.has(name));
  const has = (names: RegExp) => [...object.keys()].some((name) => names.test(name));
  const rest = entries.filter(([name]) => !keys.includes(plain(name)));
  const isResult = object.has('pass') || object.has('metric_value') || object.has(plain(metric));
  const message = object.get('msg') ?? object.get('message');
  const alarms = rest.flatMap(([name, value]) => {
    const shape = alarmInField(name, value);
    const about = isResult ? 'result' : typeof message === 'string' ? shapeOf(message) : '';
    return alarm(shape && `${about} ${shape}`);
  });
  // A logger's line is a result only if it says so, and not for merely having a `score`.
  if (!isResult && (typeof object.get('level') === 'string' || has(LOG_KEY))) return alarms;
  const said = [...alarms, ...numbersIn(rest)];
  if ((key || isResult) && rest.some(([name, value]) => isError(name, value))) said.push({ kind: 'error' });
  if (key && !isResult && !takesLooseScores && rest.some(([name]) => plain(name) !== 'unit'))
    return [...said, { kind: 'loose score' }];
  const [value, unit, pass = null] = [key, 'unit', 'pass'].map((name) => object.get(name ?? ''));
  if (key) {
    const number = typeof value === 'number' && Number.isFinite(value) ? value : Number.NaN;
    said.push({ kind: 'metric', value: number, unit: typeof unit === 'string' ? oneLine(unit, 40) : '' });
  }
  // `{"pass": false}` is a result with no number, unless it names the one case that it is about.
  if (!key && pass === false && !has(CASE_KEY)) said.push({ kind: 'metric', value: Number.NaN, unit: '' });
  return key && pass !== null ? [...said, { kind: 'pass', value: pass }] : said;
}

export function saidInText(record: string, metric: string): Statement[] {
  const pairs = pairsIn(record, metric);
  const isResult = pairs.some(([name]) => plain(name) === plain(metric));
  const said = pairs.flatMap(([name, text]): Statement[] => {
    const amount = amountIn(text);
    if (plain(name) === plain(metric)) return [{ kind: 'metric', ...amount }];
    if (plain(name) === 'pass' && /^(?:true|false)$/i.test(text)) return [{ kind: 'pass', value: /^t/i.test(text) }];
    // `error: 0.03` is a measurement, and `error: 3 tests failed` is not.
    const isNumber = !Number.isNaN(amount.value) && (!/^\d+\s+\p{L}/u.test(text) || isKnownUnit(amount.unit));
    if (!isNumber && isResult && isError(name, text)) return [{ kind: 'error' }];
    return [...alarm(isNumber ? null : alarmInField(name, text)), { kind: 'number', name, ...amount }];
  });
  // What a field named `error` holds has been judged above.
  const isJudged = isResult || said.some(({ kind }) => kind === 'alarm') || /^error\s*[:：=]/i.test(record);
  return isJudged ? said : [...said, ...alarm(alarmInText(record))];
}
