import { existsSync } from 'node:fs';
import type { Row, RowStatus } from '../../domain/experiment/research.js';
import { growingFile } from '../../system/growing-file.js';
import { skimTextFile } from '../../system/text-file.js';
import { tsvRow } from '../../system/tsv.js';
import { fieldsOf } from './columns.js';
import { editLog } from './log-file.js';
import { INCOMPARABLE } from './marks.js';

const COLUMNS = ['iteration', 'commit', 'metric', 'delta', 'status', 'description', 'timestamp', 'notes'] as const;
const HEADER = COLUMNS.join('\t');
const ID = / ?\[([0-9a-f]{8})#\d+b?\]/;
const QUOTED_CELL = /(?<=^|\t)"(?:[^"\t]|"")*"(?=\t|$)/gm;
const STATUSES: [RowStatus, RegExp][] = [
  ['baseline', /^(baseline|基线)/],
  ['keep', /^(keep|kept|yes|true|保留)/],
  ['crash', /^(crash|error|timeout|oom|崩溃)/],
];

/** Rows in other columns stay as they are, and ours follow under a header of their own. */
export function appendResult(path: string, id: string, row: Row): void {
  const log = growingFile(path);
  if (log.has(`[${id}]`)) return;
  const line = tsvRow(COLUMNS.map((column) => (column === 'notes' ? `${row.notes} [${id}]` : row[column])));
  log.append(log.has(HEADER) ? line : `${HEADER}\n${line}`);
}

export function markResults(path: string): void {
  const mark = (line: string) =>
    line.includes(`(${INCOMPARABLE})`) ? line : line.replace(/\[[0-9a-f]{8}#\d+b?\]/, `(${INCOMPARABLE}) $&`);
  editLog(path, (text) => text.split('\n').map(mark).join('\n'));
}

/** Spreadsheets put quotes around a cell, and `tsvCell` an apostrophe before one. */
function cellsOf(line: string, separator: string): string[] {
  const cell = new RegExp(`${separator}(?: *"((?:[^"]|"")*)" *(?=${separator}|$)|([^${separator}]*))`, 'g');
  return [...`${separator}${line}`.matchAll(cell)].map(([, quoted, bare = '']) =>
    (quoted?.replaceAll('""', '"') ?? bare).trim().replace(/^'(?=[=+\-@"＝＋－＠])/, ''),
  );
}

function numberIn(cell = ''): number | null {
  const text = cell.normalize('NFKC').replace('−', '-');
  // `1,234` is a thousand to some and one to others, so it stays unread.
  const value = Number(/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text) ? Number.NaN : text.replace(',', '.'));
  return text !== '' && Number.isFinite(value) ? value : null;
}

interface Layout {
  separator: string;
  fields: (keyof Row | null)[];
}

function layoutOf(line: string, metric: string): Layout | undefined {
  return ['\t', ';', ',']
    .filter((separator) => separator === '\t' || !line.includes('\t'))
    .map((separator) => ({ separator, cells: cellsOf(line, separator) }))
    .filter(({ cells }) => cells.every((cell) => numberIn(cell) === null))
    .map(({ separator, cells }) => ({ separator, fields: fieldsOf(cells, metric) }))
    .find(({ fields }) => new Set(fields.filter(Boolean)).size >= 2);
}

export interface Result {
  row: Row;
  /** The short digest of the key that it was recorded under; null if another tool wrote it. */
  owner: string | null;
}

function resultOf(line: string, { separator, fields }: Layout, position: number): Result | null {
  const cells = cellsOf(line, separator);
  const cell = (field: keyof Row) => cells[fields.indexOf(field)] ?? '';
  // Not an experiment, but a line of totals or units.
  if (!cell('status') && !cell('description') && !cell('timestamp')) return null;
  const word = cell('status')
    .normalize('NFKC')
    .toLowerCase()
    .replace(/^\P{L}+/u, '');
  const status = STATUSES.find(([, pattern]) => pattern.test(word))?.[0] ?? 'discard';
  const row = {
    iteration: numberIn(cell('iteration')) ?? position,
    commit: cell('commit'),
    metric: status === 'crash' ? null : numberIn(cell('metric')),
    delta: status === 'crash' ? null : numberIn(cell('delta')),
    status,
    description: cell('description'),
    timestamp: cell('timestamp'),
    notes: cell('notes').replace(ID, '').trim(),
  };
  return { row, owner: ID.exec(cell('notes'))?.[1] ?? null };
}

/** Each row is read by the nearest header above it. */
export function readResults(path: string, metric: string): Result[] {
  const results: Result[] = [];
  let layout: Layout | undefined;
  const text = (existsSync(path) ? skimTextFile(path) : '').replace(QUOTED_CELL, (cell) => cell.replaceAll('\n', ' '));
  for (const line of text.split('\n').filter((each) => each.trim())) {
    const header = layoutOf(line, metric);
    layout = header ?? layout;
    const result = layout && !header && !line.startsWith('#') ? resultOf(line, layout, results.length) : null;
    if (result) results.push(result);
  }
  return results;
}
