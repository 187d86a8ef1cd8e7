import { UserError } from '../text/problems.js';
import { count } from '../text/text.js';

/** A time matches if each of its parts is listed. Months start at 1, and weekdays at 0 for Sunday. */
export type Calendar = Record<'minutes' | 'hours' | 'days' | 'months' | 'weekdays', number[]>;

interface Field {
  name: string;
  least: number;
  most: number;
  /** From `least` on. */
  words?: string[];
}

const MINUTE: Field = { name: 'minute', least: 0, most: 59 };
const HOUR: Field = { name: 'hour', least: 0, most: 23 };
const DAY: Field = { name: 'day of the month', least: 1, most: 31 };
const MONTH: Field = {
  ...{ name: 'month', least: 1, most: 12 },
  words: 'january february march april may june july august september october november december'.split(' '),
};
const WEEKDAY: Field = {
  ...{ name: 'weekday', least: 0, most: 7 },
  words: 'sunday monday tuesday wednesday thursday friday saturday'.split(' '),
};
const LONGEST_MONTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const SHORTHANDS = new Map([
  ['@hourly', '0 * * * *'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
  ['@monthly', '0 0 1 * *'],
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
]);
const ITEM = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/;

export function refusedSchedule(line: string, why: string): UserError {
  const fix = 'Give five cron fields (minute, hour, day of the month, month, weekday), such as "0 22 * * 1-5".';
  return new UserError({ cause: `The schedule "${line}" was refused: ${why}.`, fix });
}

function numberOf(line: string, written: string, { name, least, most, words = [] }: Field): number {
  const named = words.findIndex((word) => written.length >= 3 && word.startsWith(written));
  const number = named >= 0 ? least + named : /^\d+$/.test(written) ? Number(written) : Number.NaN;
  if (number >= least && number <= most) return number;
  throw refusedSchedule(line, `the ${name} must be from ${least} to ${most}, and not ${written}`);
}

function valuesOf(line: string, written: string, field: Field): number[] {
  const values = written.split(',').flatMap((item) => {
    const [isItem, from, to, every] = ITEM.exec(item) ?? [];
    const step = Number(every ?? 1);
    if (!isItem || step < 1) throw refusedSchedule(line, `"${item}" is no ${field.name}, range or step`);
    const first = from ? numberOf(line, from, field) : field.least;
    const end = to ? numberOf(line, to, field) : from && !every ? first : field.most;
    // As in fri-sun.
    const last = field === WEEKDAY && end === 0 && first > 0 ? 7 : end;
    if (last < first) throw refusedSchedule(line, `the range ${item} runs backwards`);
    return Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, index) => first + index * step);
  });
  return [...new Set(field === WEEKDAY ? values.map((day) => day % 7) : values)].sort((a, b) => a - b);
}

/**
 * The calendars, of which any may match. Cron takes a day that fits either the day of the month or the weekday,
 * unless one of the two fields starts with a star: then it must fit both.
 */
export function calendarsOf(line: string): Calendar[] {
  const text = line.trim().toLowerCase();
  const fields = (SHORTHANDS.get(text) ?? text).split(/\s+/).filter(Boolean);
  if (text.startsWith('@') && !SHORTHANDS.has(text))
    throw refusedSchedule(line, `it is none of ${[...SHORTHANDS.keys()].join(', ')}`);
  if (fields.length !== 5) throw refusedSchedule(line, `it has ${count(fields.length, 'field')}`);
  const [minute = '', hour = '', day = '', month = '', weekday = ''] = fields;
  const both = {
    minutes: valuesOf(line, minute, MINUTE),
    hours: valuesOf(line, hour, HOUR),
    days: valuesOf(line, day, DAY),
    months: valuesOf(line, month, MONTH),
    weekdays: valuesOf(line, weekday, WEEKDAY),
  };
  const either = [
    { ...both, days: valuesOf(line, '*', DAY) },
    { ...both, weekdays: valuesOf(line, '*', WEEKDAY) },
  ];
  const calendars = (day.startsWith('*') || weekday.startsWith('*') ? [both] : either).filter(
    ({ days: [first = 1], months }) => months.some((each) => first <= (LONGEST_MONTHS[each - 1] ?? 0)),
  );
  if (calendars.length === 0) throw refusedSchedule(line, 'no such day exists');
  return calendars;
}
