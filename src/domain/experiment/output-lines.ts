// What one line of an evaluator's output says, whichever form it has.
import { isKnownUnit } from './units.js';

export interface Amount {
  /** NaN where the text is no plain, finite number. */
  value: number;
  unit: string;
}

/** A line, or an indented JSON object. */
export const RECORD = /^\{\n(?:[ \t].*\n){1,10000}\}|^.+/gm;
export const NAME = /^[\p{L}_][\p{L}\p{N}_ .@/%-]{0,59}$/u;

const DIGITS = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?/i;
const SPREAD = /^\s*(?:±|\+\/-)\s*[\d.]+%?/;
const UNIT = /^(\s*)(%|\/?\p{L}{1,20}(?:(?: ?\/ ?| per )\p{L}{1,20})?)(?=$|[\s,;.)])/u;
/** After a number, these start a remark. */
const NO_UNIT = /^(?:on|in|at|for|after|over|from|with|vs|ok|pass(?:ed)?|fail(?:ed)?)$/i;
const NEXT_PAIR = /\s(?=[\p{L}_][\p{L}\p{N}_.@/%-]{0,59}[:：=])/u;
const NO_AMOUNT: Amount = { value: Number.NaN, unit: '' };

/** Case, and the choice among spaces, hyphens and underscores, count for nothing. */
export const plain = (name: string) =>
  name
    .trim()
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');

/** A unit or an aside may follow. A second number, as in `1 234`, `3 / 4` or `1 min 30 s`, may not. */
export function amountIn(written: string): Amount {
  const text = written.trim().replace(/[,;]$/, '');
  const [digits = ''] = DIGITS.exec(text) ?? [];
  const value = Number(digits);
  if (!digits || !Number.isFinite(value)) return NO_AMOUNT;
  const rest = text.slice(digits.length).replace(SPREAD, '');
  const [found = '', gap, word = ''] = UNIT.exec(rest) ?? [];
  if (!found) return /^(?:$|\s+[\p{L}(])/u.test(rest) ? { value, unit: '' } : NO_AMOUNT;
  const unit = NO_UNIT.test(word) ? '' : word.replace(/ per | ?\/ ?/, '/');
  const isKnown = isKnownUnit(unit);
  const goesOn = /^\s+\d/.test(rest.slice(found.length)) && (isKnown || unit === 'm');
  return (gap || isKnown) && !goesOn ? { value, unit } : NO_AMOUNT;
}

/** Python prints `NaN` and `Infinity`, which JSON does not have. */
export function objectIn(record: string): [string, unknown][] | null {
  if (!record.endsWith('}')) return null;
  try {
    return Object.entries(JSON.parse(record.replace(/(?<=[:,[]\s?)-?(?:NaN|Infinity)\b/g, 'null')));
  } catch {
    return null;
  }
}

/**
 * `name: 1`, `name=1` and `METRIC name=1 other=2`. Without `METRIC`, later pairs count only on a line that starts
 * with the metric, so that `epoch=1 loss=0.9` is progress and no result.
 */
export function pairsIn(record: string, metric: string): [string, string][] {
  const pairOf = (part: string): [string, string][] => {
    const at = part.search(/[:：=]/);
    return at > 0 ? [[part.slice(0, at).trim(), part.slice(at + 1).trim()]] : [];
  };
  const line = record.replace(/^METRIC\s+(?=[^\s:=])/, '');
  const [first] = pairOf(line);
  if (!first || (line === record && plain(first[0]) !== plain(metric))) return first ? [first] : [];
  const [own = '', ...more] = first[1].split(NEXT_PAIR);
  return [[first[0], own], ...more.flatMap(pairOf)];
}
