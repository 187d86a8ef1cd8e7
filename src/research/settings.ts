import * as z from 'zod';
import { dollars, duration, oneOf, wholeNumber } from '../config/values.js';
import type { Research } from '../domain/experiment/research.js';
import type { Sheet } from './sheet.js';

const UNSIGNED = String.raw`(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)(?:e[+-]?\d{1,2})?`;
export const NUMBER = `[+−-]?${UNSIGNED}`;

/** "10k" is not 10 of anything, so a bare k or M is not a unit. */
export const UNIT = String.raw`(?!(?:[km万亿]|thousand|[mb]illion|percent)(?![\p{L}]))(?:%|[\p{L}/]+)`;

export function numberOf(digits: string): number {
  return Number(digits.replaceAll(',', '').replace('−', '-'));
}

function after<T>(tidy: (text: string) => string, schema: z.ZodType<T>) {
  return z.preprocess((text) => tidy(String(text)), schema);
}

const UNITS: Record<string, string> = { 毫秒: 'ms', 秒: 's', 秒钟: 's', 分: 'm', 分钟: 'm', 小时: 'h' };
const time = after(
  (text) => text.replace(/^(?:~|about |约)\s*/i, '').replace(/\p{Script=Han}+/gu, (unit) => UNITS[unit] ?? unit),
  duration,
);
const times = after((text) => text.replace(/\s*(?:iterations?|runs?|times|次|轮)$/i, ''), wholeNumber(1));
const tokens = after((text) => text.replace(/\s*tokens?$/i, '').replace(/^\$/, 'dollars '), wholeNumber(1));
const cost = after((text) => text.replace(/^US(?:D\s*)?|\s*(?:USD|dollars?|美元|\$)$/gi, ''), dollars);
const agents = after(
  (text) => text.replace(/\s*(?:agents?|个)$/i, ''),
  z
    .string()
    .regex(/^(?:[1-9]|1[0-6])$/, { error: 'a whole number from 1 to 16' })
    .transform(Number),
);
const policy = after(
  (text) => text.replaceAll('\\', '').replace(/[ -]/g, '_'),
  oneOf('score_improvement', 'pass_only', 'always_keep', 'human_review'),
);

const GAIN = new RegExp(`^(${UNSIGNED}) ?(${UNIT})?$`, 'iu');
const gain = z
  .string()
  .regex(GAIN, { error: 'a number from 0 up with a decimal point, such as 0.01, 5 ms or 1.5%' })
  .transform((text) => {
    const [, digits = '', unit] = GAIN.exec(text) ?? [];
    return { amount: numberOf(digits), percent: unit === '%', ...(unit && unit !== '%' && { unit }) };
  });

const USUAL_SIMPLICITY = { percent: 0.1, lines: 20 };
const SIMPLICITY =
  /^(?:off|0|关闭|(?:under |< ?)?(\d*\.?\d+) ?%(?: ?(?:for|per|[,/:]) ?([1-9]\d*) ?(?:lines?(?: or more)?|行)?)?)$/i;
const simplicity = z
  .string()
  .regex(SIMPLICITY, { error: 'a gain and a size, such as "0.1% for 20 lines", or off' })
  .transform((text) => {
    const [, percent = 0, lines = USUAL_SIMPLICITY.lines] = SIMPLICITY.exec(text) ?? [];
    return { percent: Number(percent), lines: Number(lines) };
  });

/** One key may hold either budget, or both. Only the unit tells which. */
function splitBudget(sheet: Sheet): void {
  for (const given of sheet.all('budget')) {
    for (const text of given.text.split(/,\s+|[;，；]\s*|\s+(?:or|and|\/)\s+/)) {
      if (/\$|usd|dollar|美元/i.test(text)) sheet.add({ ...given, key: 'costBudget', text });
      else if (/token|\d[km]$/i.test(text)) sheet.add({ ...given, key: 'tokenBudget', text });
      else sheet.refuse(given, 'Give its unit, as in "50000 tokens" or "$0.50".');
    }
  }
}

type Settings = Pick<
  Research,
  | 'parallel'
  | 'keepPolicy'
  | 'noiseRuns'
  | 'minDelta'
  | 'simplicity'
  | 'maxIterations'
  | 'evaluationMs'
  | 'iterationBudget'
>;

export function readSettings(sheet: Sheet): Settings {
  splitBudget(sheet);
  return {
    parallel: sheet.one('parallel', agents) ?? 1,
    keepPolicy: sheet.one('keepPolicy', policy) ?? 'score_improvement',
    noiseRuns: sheet.one('noiseRuns', times),
    minDelta: sheet.one('minDelta', gain) ?? { amount: 0, percent: false },
    simplicity: sheet.one('simplicity', simplicity) ?? USUAL_SIMPLICITY,
    maxIterations: sheet.one('maxIterations', times),
    evaluationMs: sheet.one('timeBudget', time) ?? 5 * 60_000,
    iterationBudget: { tokens: sheet.one('tokenBudget', tokens), costUsd: sheet.one('costBudget', cost) },
  };
}
