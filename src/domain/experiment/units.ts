import type { Bound, Metric, Research, Units } from './research.js';

/** Each unit's names, and its size in nanoseconds or bytes. A bare `m` may be minutes, metres or millions. */
const UNITS_BY_KIND: Record<string, [string, number][]> = {
  time: [
    ['ns nsec nanosecond 纳秒', 1],
    ['us μs usec μsec microsecond 微秒', 1e3],
    ['ms msec millisecond 毫秒', 1e6],
    ['s sec second 秒', 1e9],
    ['min minute 分钟', 60e9],
    ['h hr hour 小时', 3600e9],
  ],
  size: [
    ['b byte 字节', 1],
    ['kb kilobyte', 1e3],
    ['mb megabyte', 1e6],
    ['gb gigabyte', 1e9],
    ['tb terabyte', 1e12],
    ['kib', 2 ** 10],
    ['mib', 2 ** 20],
    ['gib', 2 ** 30],
    ['tib', 2 ** 40],
  ],
  share: [['% percent pct', 1]],
};

interface UnitPart {
  kind: string;
  size: number;
}

const KNOWN = new Map<string, UnitPart>(
  Object.entries(UNITS_BY_KIND).flatMap(([kind, units]) =>
    units.flatMap(([names, size]) =>
      names
        .split(' ')
        .flatMap((name) =>
          (name.length > 2 ? [name, `${name}s`] : [name]).map((form) => [form, { kind, size }] as const),
        ),
    ),
  ),
);
/** `Mb` is megabits to some and megabytes to others. */
const MAYBE_BITS = /^[KMGT]i?b$/;

function partsOf(unit: string): UnitPart[] {
  return unit
    .normalize('NFKC')
    .split('/')
    .map((part) => {
      const name = part.toLowerCase();
      return MAYBE_BITS.test(part)
        ? { kind: part, size: 1 }
        : (KNOWN.get(name) ?? { kind: name.replace(/(?<=..)s$/, ''), size: 1 });
    });
}

/** Of time, size or percent, or a rate with one of them. Any other word after a number may be no unit at all. */
export function isKnownUnit(unit: string): boolean {
  return partsOf(unit).some(({ kind }) => Object.hasOwn(UNITS_BY_KIND, kind));
}

/** The unit that a name ends in, as `total_ms` does. */
function unitInName(name: string): string {
  const [, unit = ''] = /[_ .-]([^_ .-]+)$/.exec(name) ?? [];
  // `rows_per_s` is no time, and `latency_min` and `variant_b` have no unit.
  const isMisleading = /(?:^|[_ .-])per[_ .-]|[_ .-](?:min|b|h)$|\//i.test(name);
  return !isMisleading && isKnownUnit(unit.toLowerCase()) ? unit.toLowerCase() : '';
}

const SIZE_OR_TIME = /(?:^|_)(?:(?:run|wall|cpu)?time|latency|duration|elapsed|size|memory|rss)$|耗时|时间|延迟|大小/;
const STATISTIC = /(?:_(?:p\d+|mean|median|avg|min|max|total))+$/;

/** By its unit, or else by its name. `ms/op` is a time, and `MB/s` is none. */
export function isTimeOrSize(name: string, unit: string): boolean {
  const bare = name
    .replace(/(?<=[a-z])(?=[A-Z])|[ .-]/g, '_')
    .toLowerCase()
    .replace(STATISTIC, '');
  const [amount, per] = partsOf(unit || unitInName(bare) || bare.replace('_per_', '/'));
  if (amount?.kind === 'time' || amount?.kind === 'size') return per?.kind !== 'time';
  return !unit && SIZE_OR_TIME.test(bare);
}

/** The number called `name`, in another unit. No unit stands for the one in its name. Null where that is not certain. */
export function converted(value: number, name: string, from: string, to: string): number | null {
  const [source = [], goal = []] = [from, to].map((unit) => partsOf(unit || unitInName(name)));
  const kinds = (parts: UnitPart[]) => parts.map(({ kind }) => kind).join('/');
  if (kinds(source) !== kinds(goal)) return null;
  const size = (parts: UnitPart[]) => parts.map((part) => part.size).reduce((whole, per) => whole / per);
  const factor = size(source) / size(goal);
  // Without rounding, 1.1 s would be more than 1100 ms.
  return factor === 1 ? value : Number((value * factor).toPrecision(15));
}

/** An amount from the research file, in the unit that the evaluator prints. With no unit to go by, it stays as it is. */
export function asPrinted({ value, unit }: Pick<Bound, 'value' | 'unit'>, name: string, units?: Units): number | null {
  const [from = '', to = ''] = [unit, unitOf(units, name)].map((written) => written || unitInName(name));
  if (!from || !to) return value;
  return converted(value, name, from, to) ?? (isKnownUnit(from) || isKnownUnit(to) ? null : value);
}

export function unitOf(units: Units | undefined, name: string): string | undefined {
  return units && Object.hasOwn(units, name) ? units[name] : undefined;
}

/** The target, in the unit of readings that have these `units`. */
export function targetIn({ name, target }: Metric, units: Units | undefined): Bound | null {
  return target && { comparison: target.comparison, value: asPrinted(target, name, units) ?? target.value };
}

/** Min delta, in the unit of readings that have these `units`. */
export function leastGain(
  { metric, minDelta }: Pick<Research, 'metric' | 'minDelta'>,
  best: number,
  units: Units | undefined,
): number {
  const { amount, percent, unit } = minDelta;
  return percent ? (Math.abs(best) * amount) / 100 : (asPrinted({ value: amount, unit }, metric.name, units) ?? amount);
}

export function isWithin(number: number, { comparison, value }: Bound): boolean {
  return number === value ? comparison.endsWith('=') : number > value === comparison.startsWith('>');
}

/** As the owner wrote it: `< 500 MB`. */
export function boundText({ comparison, value, unit }: Bound): string {
  return `${comparison} ${value}${unit ? ` ${unit}` : ''}`;
}
