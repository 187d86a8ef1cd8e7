// Output that looks like an error, or like a result in disguise. Whether it is one depends on the baseline's output.
import { asPattern, oneLine } from '../text/text.js';
import { plain } from './output-lines.js';
import type { Reading, Sign } from './research.js';

/** Of each kind, since every reading enters the run's history. */
export const MOST_SIGNS = 25;

const ERROR_KEY = /^(?:err|error|error_?(?:message|msg)|exception|traceback|错误)$/;
const NO_ERROR = /^(?:none|null|nil|undefined|false|no|ok|n\/a|-|无|""|''|\[\]|\{\})?$/i;
const FAILED_STATUS = /^(?:error|crash(?:ed)?|exception|time(?:d_)?out)$/;
const STATUS_KEY = /^(?:status|state|result|outcome|level|levelname|lvl|severity)$/;
const BAD_STATUS = /^(?:error|crash(?:ed)?|exception|time(?:d_)?out|fail(?:ed|ure)?|fatal|critical)$/;
const GOOD_FLAG = /^(?:is_?)?(?:ok|success(?:ful)?|succeeded|passed|valid|correct)$/;
const BAD_FLAG = /^(?:is_?|has_?)?(?:error|failed|failure|crashed|timed_?out)$/;
const EXCEPTION =
  /\b(?:[A-Z]\w{0,60})?(?:Error|Exception)(?:(?: \[\w{1,60}\])?: \S|(?<=^[\w.]{1,99})(?::?$|\())|\b(?:ERROR|FATAL|CRITICAL|FAIL(?:ED)?)\b|^Traceback \(|^Exception in |\bpanicked at |\bSegmentation fault/;
const COMPLAINT =
  /\b(?:error|exception|fatal|panic|failed|crashed)(?:\]|[:：](?!:)\s*(?![\s\d.+-]))|^(?:错误|异常)[:：]/i;
const FRAME = /^at \S.{0,300}:\d+\)?$/;

const textOf = (value: unknown) => (typeof value === 'string' ? value.trim() : JSON.stringify(value));

/** A number named `error` is a measurement. */
export function isError(name: string, value: unknown): boolean {
  if (plain(name) === 'status') return typeof value === 'string' && FAILED_STATUS.test(plain(value));
  return ERROR_KEY.test(plain(name)) && typeof value !== 'number' && !NO_ERROR.test(textOf(value));
}

/** Without what differs from one run to the next: times, counts, ids and paths. */
export function shapeOf(text: string): string {
  const words = text.slice(0, 300).match(/[^\s:,"'=]+/g) ?? [];
  const shaped = words.map((word) => (/[\d/\\]/.test(word) ? '0' : word)).join(' ');
  return shaped.replace(/0(?: 0)+/g, '0').slice(0, 80);
}

/** An empty `error` is what an exception with no message leaves, unless the evaluator always prints it so. */
export function alarmInField(name: string, value: unknown): string | null {
  const [key, text] = [plain(name), textOf(value)];
  const isAlarm =
    isError(name, value) ||
    (ERROR_KEY.test(key) && text === '') ||
    (key === 'errors' && Array.isArray(value) && value.length > 0) ||
    (STATUS_KEY.test(key) && BAD_STATUS.test(plain(text))) ||
    (GOOD_FLAG.test(key) && /^false$/i.test(text)) ||
    (BAD_FLAG.test(key) && /^true$/i.test(text));
  return isAlarm ? shapeOf(`${key} ${text}`) : null;
}

export function alarmInText(line: string): string | null {
  if (FRAME.test(line)) return 'a stack frame';
  const found = EXCEPTION.exec(line) ?? COMPLAINT.exec(line);
  return found && shapeOf(line.slice(found.index));
}

/** Finds any of `names` with a number, whatever stands before it. */
export function mentionsOf(names: string[]): RegExp {
  const patterns = names.map((name) => asPattern(plain(name)).replaceAll('_', '[ _-]{1,3}'));
  const name = [...patterns, `(?<=["'])(?:score|metric_value)(?=["'])`].join('|');
  return new RegExp(`(${name})["']?[ \\t]{0,40}[:：=]\\s{0,80}([+-]?(?:\\d+\\.?\\d*|\\.\\d+)(?:e[+-]?\\d+)?)`, 'giu');
}

/** The shapes of the mentions in a record, but for those that were read: one for each of the `taken` values. */
export function lookalikesIn(record: string, mentions: RegExp, taken: number[]): string[] {
  const unclaimed = new Set(taken);
  return [...record.matchAll(mentions)].flatMap(({ 1: name = '', 2: digits, index }) => {
    const before = record.slice(Math.max(0, index - 40), index);
    const [glued = ''] = /(?<![\p{L}\p{N}_])[\p{L}\p{N}_]+$/u.exec(before) ?? [];
    if (!glued && unclaimed.delete(Number(digits))) return [];
    const lead = record.startsWith('{') ? `{${glued}` : before.split(/\s+/).slice(-2).join(' ');
    return [`${shapeOf(lead)} ${plain(name)}`];
  });
}

/** The first line of each shape. */
export class Signs {
  private readonly found = { error: new Map<string, Sign>(), lookalike: new Map<string, Sign>() };

  add(kind: Sign['kind'], shape: string, line: string): void {
    const known = this.found[kind];
    if (known.size < MOST_SIGNS && !known.has(shape))
      known.set(shape, { kind, shape, line: oneLine(line.slice(0, 1000), 150) });
  }

  get all(): Sign[] {
    return [...this.found.error.values(), ...this.found.lookalike.values()];
  }
}

/** What an evaluator prints when it catches an exception: the error, and 0 or -1. */
export const isPlaceholder = ({ value, signs = [] }: Reading) =>
  (value === 0 || value === -1) && signs.some(({ kind }) => kind === 'error');

/** The shapes of the signs that the baseline printed. */
export type Habits = Record<Sign['kind'], string[]>;

export function habitsOf(readings: Reading[]): Habits {
  const signs = readings.flatMap((reading) => reading.signs ?? []);
  const shapes = (wanted: Sign['kind']) =>
    [...new Set(signs.filter(({ kind }) => kind === wanted).map(({ shape }) => shape))].slice(0, MOST_SIGNS);
  return { error: shapes('error'), lookalike: shapes('lookalike') };
}

/** Where the baseline had more habits than are remembered, nothing is known to be new. */
export function newSigns({ signs = [] }: Reading, habits: Habits, kind: Sign['kind']): Sign[] {
  const known = habits[kind];
  return known.length < MOST_SIGNS ? signs.filter((sign) => sign.kind === kind && !known.includes(sign.shape)) : [];
}
