import * as z from 'zod';
import type { Metric } from '../domain/experiment/research.js';
import { target } from './bounds.js';
import type { Given } from './document.js';
import { unwrapped, whole } from './lines.js';
import { quoted, type Sheet } from './sheet.js';

const MINIMIZE = 'minimi[sz]e|(?:lower|smaller|less)(?:[ _]is[ _]better)?|min|↓|最小化|越[小低少]越好|降低';
const MAXIMIZE = 'maximi[sz]e|(?:higher|larger|more)(?:[ _]is[ _]better)?|max|↑|最大化|越[大高多]越好|提高';
const DIRECTION = whole(`${MINIMIZE}|${MAXIMIZE}`);

const direction = z
  .string()
  .regex(DIRECTION, { error: 'minimize or maximize' })
  .transform((text): Metric['direction'] => (whole(MINIMIZE).test(text) ? 'minimize' : 'maximize'));

const PARTS =
  /\s+[—–-]+\s+|\s*——\s*|,(?!\d)|[，;；()（）\n]|\s(?=target\b|minimi[sz]e|maximi[sz]e)|(?<!target:?)\s(?=`?[<>≤≥])/i;
const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.@/%-]*(?: (?!and |or )[\p{L}\p{N}_.@/%-]+){0,2}$/u;

/** One line may say it all: `size` — minimize — target `< 90`. Null when it names no single metric. */
function nameIn(sheet: Sheet, given: Given): string | null {
  const text = given.text.replace(/^(minimi[sz]e|maximi[sz]e)\s+([^\s,]+)/i, '$2, $1').replace(/[.。]$/, '');
  const [first = '', ...parts] = text.split(PARTS).map(unwrapped).filter(Boolean);
  if (!NAME.test(first) || (given.underHeading && first.includes(' ') && /[.。:]$/.test(given.text))) return null;
  const inner = parts.map((part): Given => {
    const value = unwrapped(part.replace(/^(?:direction|target|方向|目标值?)[\s:：]*/i, ''));
    const isTarget = /^(?:target|目标|`?[<>≤≥])/i.test(part);
    return {
      ...given,
      underHeading: false,
      text: value,
      key: DIRECTION.test(value) ? 'direction' : isTarget ? 'target' : 'metric',
    };
  });
  const asides = inner.filter(({ key }) => key === 'metric');
  const listed = text
    .replace(/[(（][^()（）]*[)）]/g, '')
    .split(/[,，;；\n]/)
    .slice(1)
    .map(unwrapped);
  if (asides.some((aside) => listed.includes(aside.text) && /^\S+$/.test(aside.text))) return null;
  if (asides.length > 0) sheet.advice.push(`Metric: ${given.text}`);
  for (const part of inner) if (part.key !== 'metric') sheet.add(part);
  return first;
}

function readName(sheet: Sheet): string | null {
  const read = sheet.all('metric').flatMap((given) => {
    const said = unwrapped(given.text.replace(/[.。]$/, ''));
    if (!given.underHeading || !DIRECTION.test(said)) return [{ given, value: nameIn(sheet, given) }];
    sheet.add({ ...given, key: 'direction' });
    return [];
  });
  const found = read.flatMap(({ given, value }) => (value === null ? [] : [{ given, value }]));
  for (const { given, value } of read) {
    if (value !== null) continue;
    if (given.underHeading && found.length > 0) sheet.advice.push(given.text);
    else sheet.refuse(given, 'Name one metric, as the evaluator prints it, such as `median_ms`.');
  }
  return sheet.agreed(found);
}

function readTarget(sheet: Sheet, stated: Metric['direction'] | null) {
  const read = sheet.one('target', target);
  const [given] = sheet.all('target');
  if (!read || !given) return { direction: stated, target: null };
  const comparison = read.comparison ?? (stated && (stated === 'minimize' ? '<=' : '>='));
  if (!comparison) return { direction: null, target: null };
  const implied: Metric['direction'] = comparison.startsWith('<') ? 'minimize' : 'maximize';
  if (stated && stated !== implied) {
    const source = sheet.all('direction')[0]?.where ?? 'a rubric';
    const cause = `${given.where}: the target ${quoted(given.text)} contradicts the direction, ${stated} (${source}).`;
    sheet.problems.push({ cause, fix: 'Use < or <= to minimize, and > or >= to maximize.' });
  }
  if (read.unit) {
    const notice = `where the evaluator shows no unit, its number is taken to be in ${read.unit}, like the target.`;
    sheet.notices.push(`${given.where}: ${notice}`);
  }
  return { direction: implied, target: { ...read, comparison } };
}

/** Null when a part is missing or wrong, which the sheet then reports. */
export function readMetric(sheet: Sheet): Metric | null {
  const name = readName(sheet);
  const aim = readTarget(sheet, sheet.one('direction', direction));
  if (sheet.all('metric').length === 0) {
    sheet.problems.push({
      cause: 'No metric is named.',
      fix: 'Add "Metric: <name>" to research.md, or pass --metric.',
    });
  }
  if (!aim.direction && sheet.all('direction').length === 0) {
    const fix = 'Add "Direction: minimize" (or maximize) to research.md, or pass --direction.';
    sheet.problems.push({ cause: 'The metric has no direction.', fix });
  }
  return name && aim.direction ? { name, direction: aim.direction, target: aim.target } : null;
}

export function readRubricMetric(sheet: Sheet): Metric {
  const name = readName(sheet);
  if (name && name.toLowerCase() !== 'score') sheet.notices.push(`A rubric's metric is "score", not "${name}".`);
  if (sheet.one('direction', direction) === 'minimize') {
    for (const given of sheet.all('direction')) sheet.refuse(given, "A rubric's score is maximized.");
  }
  const aim = readTarget(sheet, 'maximize').target;
  if (aim && (aim.value > 1 || aim.value < 0)) {
    for (const given of sheet.all('target')) sheet.refuse(given, 'A rubric scores from 0 to 1: use, say, >= 0.8.');
  }
  return { name: 'score', direction: 'maximize', target: aim ?? { comparison: '>=', value: 0.8 } };
}
