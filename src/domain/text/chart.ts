import { scaleLinear } from 'd3-scale';
import { oneLine } from './text.js';

export interface ChartPoint {
  x: number;
  /** Null is drawn as a cross below the plot. */
  y: number | null;
  /** On the line. Any other point is a hollow dot. */
  kept: boolean;
  /** Shown on hover. */
  title: string;
}

export interface Chart {
  title: string;
  xLabel: string;
  yLabel: string;
  points: ChartPoint[];
  target: number | null;
  /** The y axis, for a value that has bounds. Default: as wide as the values. */
  range?: [number, number];
  /** For points that do not follow from each other. */
  withoutLine?: boolean;
  legend: { kept: string; other: string; missing: string };
}

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [800, 420, 88, 776, 64, 344];
const AXIS = BOTTOM + 24;
const COLOUR = { kept: '#0969da', other: '#6e7781', missing: '#cf222e', target: '#1a7f37', grid: '#e4e8ec' };

const escaped = (words: string) =>
  oneLine(words.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, ' '), 200).replace(
    /[&<>"]/g,
    (sign) => `&#${sign.charCodeAt(0)};`,
  );
const pixel = (position: number) => Math.round(position * 10) / 10;

function text(x: number, y: number, words: string, attributes = ''): string {
  return `<text x="${pixel(x)}" y="${pixel(y)}" ${attributes}>${escaped(words)}</text>`;
}

function mark(kind: keyof Chart['legend'], x: number, y: number, title = ''): string {
  const hover = title && `<title>${escaped(title)}</title>`;
  if (kind === 'missing') {
    return `<path d="M${pixel(x - 3)} ${y - 3}l6 6m0-6l-6 6" stroke="${COLOUR.missing}" stroke-width="1.5">${hover}</path>`;
  }
  const look = kind === 'kept' ? `r="4" fill="${COLOUR.kept}"` : `r="3" fill="#fff" stroke="${COLOUR.other}"`;
  return `<circle cx="${pixel(x)}" cy="${pixel(y)}" ${look}>${hover}</circle>`;
}

/** From the least to the greatest, and never of zero width. */
function extent(values: number[], margin: (only: number) => number): [number, number] {
  const low = values.reduce((least, value) => Math.min(least, value), values[0] ?? 0);
  const high = values.reduce((most, value) => Math.max(most, value), low);
  return low < high ? [low, high] : [low - margin(low), high + margin(high)];
}

/** A self-contained SVG: a value by step, with a stepped line through the points that were kept. */
export function chartSvg({ title, xLabel, yLabel, points, target, legend, range, withoutLine }: Chart): string {
  const steps = points.map((point) => point.x);
  const values = [...points.map((point) => point.y), target].filter((value) => value !== null);
  const x = scaleLinear(
    extent(steps, () => 0.5),
    [LEFT + 12, RIGHT - 12],
  );
  const y = scaleLinear(range ?? extent(values, (only) => Math.abs(only) / 10 || 1), [BOTTOM, TOP]).nice(6);
  const isExtreme = y.domain().some((end) => Math.abs(end) >= 1e7) || y.domain().every((end) => Math.abs(end) < 1e-4);
  const label = y.tickFormat(6, isExtreme ? '~e' : ',f');
  const rule = (at: number, look: string) => `<path d="M${LEFT} ${pixel(at)}H${RIGHT}" ${look}/>`;
  const line = points
    .flatMap((point) => (point.kept && point.y !== null ? [[pixel(x(point.x)), pixel(y(point.y))]] : []))
    .map(([across, up], index) => (index === 0 ? `M${across} ${up}` : `H${across}V${up}`));
  const kindOf = (point: ChartPoint) => (point.y === null ? 'missing' : point.kept ? 'kept' : 'other');
  const kinds = (['kept', 'other', 'missing'] as const).filter((kind) =>
    points.some((point) => kindOf(point) === kind),
  );
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${escaped(title)}" font-family="system-ui, sans-serif" font-size="12" fill="#1f2328">`,
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    text(LEFT, 24, oneLine(title, 80), 'font-size="15" font-weight="600"'),
    ...kinds.map(
      (kind, index) => mark(kind, LEFT + 4 + index * 130, 42) + text(LEFT + 14 + index * 130, 46, legend[kind]),
    ),
    ...y
      .ticks(6)
      .map(
        (tick) =>
          rule(y(tick), `stroke="${COLOUR.grid}"`) + text(LEFT - 8, y(tick) + 4, label(tick), 'text-anchor="end"'),
      ),
    rule(AXIS, `stroke="${COLOUR.other}"`),
    ...x
      .ticks(10)
      .filter(Number.isInteger)
      .map((tick) => text(x(tick), AXIS + 18, String(tick), 'text-anchor="middle"')),
    text((LEFT + RIGHT) / 2, HEIGHT - 12, xLabel, 'text-anchor="middle"'),
    text(-(TOP + BOTTOM) / 2, 18, oneLine(yLabel, 44), 'text-anchor="middle" transform="rotate(-90)"'),
    ...(target === null
      ? []
      : [
          rule(y(target), `stroke="${COLOUR.target}" stroke-dasharray="5 4"`),
          text(LEFT + 4, y(target) - 5, `target ${target}`, `fill="${COLOUR.target}"`),
        ]),
    line.length > 0 && !withoutLine
      ? `<path d="${line.join('')}H${RIGHT - 12}" fill="none" stroke="${COLOUR.kept}" stroke-width="2"/>`
      : '',
    // Kept points come last, so that no other hides one.
    ...points
      .toSorted((a, b) => Number(a.kept) - Number(b.kept))
      .map((point) => mark(kindOf(point), x(point.x), point.y === null ? AXIS - 9 : y(point.y), point.title)),
    '</svg>\n',
  ].join('\n');
}
