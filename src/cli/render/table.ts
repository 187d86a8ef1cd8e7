import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

// These take 60 ms to load, so commands import this module only when they have a table to print.

const GAP = '  ';
const NARROWEST = 12;

/** Columns as wide as a terminal shows them: Chinese counts double, colour not at all. In one, the last wraps. */
export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => stringWidth(row[column] ?? ''))));
  const before = widths.slice(0, -1).reduce((sum, width) => sum + width + GAP.length, 0);
  const room = process.stdout.isTTY ? process.stdout.columns - before - 1 : 0;
  const wrap = (cell: string) =>
    room < NARROWEST ? cell : wrapAnsi(cell, room, { hard: true }).replaceAll('\n', `\n${' '.repeat(before)}`);
  const pad = (cell: string, column: number) => cell + ' '.repeat((widths[column] ?? 0) - stringWidth(cell));
  return rows.map((row) => [...row.slice(0, -1).map(pad), wrap(row.at(-1) ?? '')].join(GAP).trimEnd()).join('\n');
}
