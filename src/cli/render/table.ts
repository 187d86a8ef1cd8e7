import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

// These take 60 ms to load, so commands import this module only when they have a table to print.

const GAP = '  ';
const NARROWEST = 18;

/** Where its column is too narrow to wrap in, a cell that does not fit goes below its row. */
function fitted(cell: string, starts: number[], columns: number): string {
  const start = starts.at(-1) ?? 0;
  if (start + stringWidth(cell) < columns) return cell;
  const isBelow = columns - start <= NARROWEST;
  const indent = isBelow ? Math.min(starts[1] ?? 0, Math.floor(columns / 8)) : start;
  const lines = wrapAnsi(cell, columns - indent - 1, { hard: true });
  return `${isBelow ? '\n' : ''}${lines}`.replaceAll('\n', `\n${' '.repeat(indent)}`);
}

function terminalColumns(): number {
  return (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;
}

/** Columns as wide as a terminal shows them: Chinese counts double, colour not at all. In one, the last wraps. */
export function table(rows: string[][], columns = terminalColumns()): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => stringWidth(row[column] ?? ''))));
  const starts = widths.map((_, column) => widths.slice(0, column).reduce((sum, width) => sum + width + GAP.length, 0));
  const pad = (cell: string, column: number) => cell + ' '.repeat((widths[column] ?? 0) - stringWidth(cell));
  const lines = rows.map((row) => [...row.slice(0, -1).map(pad), fitted(row.at(-1) ?? '', starts, columns)].join(GAP));
  return lines.join('\n').replace(/ +$/gm, '');
}
