import stripAnsi from 'strip-ansi';
import { oneLine } from '../text/text.js';
import type { Reading } from './research.js';

export type EvaluatorOutput = { kind: 'reading'; reading: Reading } | { kind: 'crash'; why: string };

const MOST_OTHERS = 12;
/** A unit or an aside may follow after a space. A second number, as in `1 234` or `3 / 4`, may not. */
const NUMBER = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)(?:%|\s+[\p{L}%(±].*)?$/iu;
const NAME = /^[\p{L}_][\p{L}\p{N}_ .@/%-]{0,59}$/u;
/** A line, or an indented JSON object. */
const RECORD = /^\{\n(?:[ \t].*\n)+\}|^.+/gm;

const plain = (name: string) =>
  name
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');

function numberIn(text: string): number {
  return Number(NUMBER.exec(text.trim())?.[1]);
}

/** Python prints `NaN` and `Infinity`, which JSON does not have. */
function objectIn(record: string): Map<string, unknown> | null {
  try {
    return new Map(Object.entries(JSON.parse(record.replace(/(?<=[:,[]\s?)-?(?:NaN|Infinity)\b/g, 'null'))));
  } catch {
    return null;
  }
}

/** `name: 1`, `name=1` and `METRIC name=1 other=2`. */
function pairsIn(record: string): [string, string][] {
  const marked = /^METRIC\s+(?=[^\s:=])/.test(record);
  const parts = marked ? record.slice('METRIC'.length).split(/(?<==\S+)\s+(?=[^\s=]+=)/) : [record];
  return parts.flatMap((part): [string, string][] => {
    const at = part.search(/[:：=]/);
    return at > 0 ? [[part.slice(0, at).trim(), part.slice(at + 1)]] : [];
  });
}

/** Of several lines that give the metric, the last counts, also when it is no number: an earlier one is never used instead. */
export function readEvaluatorOutput(stdout: string, metricName: string): EvaluatorOutput {
  const metricKeys = ['metric_value', plain(metricName), 'score'];
  let last: { record: string; value: unknown; pass: unknown; own: [string, unknown][] } | null = null;
  let isNamed = false;
  const printed = new Map<string, number>();

  for (const [written] of stripAnsi(stdout).replace(/\r\n?/g, '\n').matchAll(RECORD)) {
    const record = written.trim();
    if (record.startsWith('{')) {
      const object = objectIn(record);
      const entries = [...(object ?? [])];
      const [metric] = metricKeys.flatMap((key) => entries.filter(([name]) => plain(name) === key));
      const isBroken =
        !object &&
        record.split(/[{,]/).some((part) => metricKeys.includes(plain(/^\s*['"]?([^'":]+)/.exec(part)?.[1] ?? '')));
      if (!metric && !isBroken && !object?.has('pass')) continue;
      // A log line that happens to have a `score` must not replace a metric given by name.
      if (isNamed && metric?.[0] === 'score' && plain(metricName) !== 'score' && !object?.has('pass')) continue;
      const own = entries.filter(([name]) => !metricKeys.includes(plain(name)));
      last = { record, value: metric?.[1], pass: object?.get('pass'), own };
      continue;
    }
    for (const [name, text] of pairsIn(record)) {
      const value = numberIn(text);
      isNamed ||= plain(name) === plain(metricName);
      if (plain(name) === plain(metricName)) last = { record, value, pass: null, own: [] };
      else if (NAME.test(name)) {
        // The latest are kept, since a summary comes after the progress lines.
        printed.delete(name);
        if (Number.isFinite(value)) printed.set(name, value);
      }
    }
  }

  if (!last) {
    const forms = `"${metricName}: <number>", "METRIC ${metricName}=<number>" or {"pass": <bool>, "score": <number>}`;
    return { kind: 'crash', why: `The evaluator printed no ${metricName}. It must print a line ${forms}.` };
  }
  const { record, value, pass = null, own } = last;
  if (typeof value !== 'number' || !Number.isFinite(value)) {
    return { kind: 'crash', why: `The evaluator gave no finite number for ${metricName}: ${oneLine(record, 200)}` };
  }
  if (pass !== null && typeof pass !== 'boolean') {
    return { kind: 'crash', why: `The evaluator's "pass" is neither true nor false: ${oneLine(record, 200)}` };
  }
  const numbers = own.flatMap(([name, number]): [string, number][] =>
    NAME.test(name) && typeof number === 'number' && Number.isFinite(number) ? [[name, number]] : [],
  );
  const others = Object.fromEntries([...printed, ...numbers.slice(0, MOST_OTHERS)].slice(-MOST_OTHERS));
  return { kind: 'reading', reading: { value, pass, others } };
}
