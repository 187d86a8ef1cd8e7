import { figure } from '../text/text.js';
import { plain } from './output-lines.js';
import type { Limit, Reading } from './research.js';
import { asPrinted, boundText, isWithin, unitOf } from './units.js';

/** The number that a limit bounds, by the name that the reading has for it. It may be the metric itself. */
export function limitedNumber({ name }: Limit, reading: Reading): { name: string; value: number } | null {
  const names = Object.keys({ ...reading.others, ...reading.units });
  const found = names.find((printed) => plain(printed) === plain(name));
  if (found === undefined) return null;
  return { name: found, value: new Map(Object.entries(reading.others)).get(found) ?? reading.value };
}

function breach(limit: Limit, reading: Reading): string | null {
  const rule = `the limit ${limit.name} ${boundText(limit)}`;
  const number = limitedNumber(limit, reading);
  const value = number && asPrinted(limit, number.name, reading.units);
  if (!number || value === null) return `${rule} cannot be checked, since the evaluator printed no such number`;
  const amount = `${figure(number.value)} ${unitOf(reading.units, number.name) ?? ''}`.trim();
  return isWithin(number.value, { ...limit, value }) ? null : `${rule} is broken: it is ${amount}`;
}

/** Why a version with these readings may not be kept, or null. A limit holds in every run, not on average. */
export function brokenLimit(limits: Limit[], readings: Reading[]): string | null {
  return limits.flatMap((limit) => readings.flatMap((reading) => breach(limit, reading) ?? []))[0] ?? null;
}
