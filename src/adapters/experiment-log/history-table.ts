import type { Row } from '../../domain/experiment/research.js';
import { inertMarkdown } from '../../domain/text/inert-text.js';
import { fieldsOf } from './columns.js';
import { INCOMPARABLE, shortDigest, shown, signed } from './marks.js';

const HEADING =
  /^ {0,3}(#{1,6}\s+|\*\*)\P{L}*((experiment |iteration )?history|(实验|迭代)?历史(记录)?)[\s:：*#]*([(（].*[)）])?\s*$/iu;
const RULE = /^(?=.*\|)[\s|:]*-[\s|:-]*$/;
const NEW_TABLE = ['| # | Change | Metric | Result | Timestamp |', '|---|---|---|---|---|'];
const MARK = /<!-- (\S+#\d+b?) ([0-9a-f]{8}) -->/;
/** The file is read on every start and rewritten for every row, so it must not grow all night. The TSV has every row. */
const FAILED_ROWS_SHOWN = 200;

const cellsOf = (line: string) =>
  line
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());
/** Formatters pad cells, which is no edit. */
const checksum = (line: string) =>
  shortDigest(line.replace(MARK, '').replace(`(${INCOMPARABLE})`, '').replace(/\s/g, ''));

/** The lines, with those in code blocks blanked. */
function outsideCode(lines: string[]): string[] {
  let open = '';
  return lines.map((line) => {
    const fence = /^\s*(`{3,}(?=[^`]*$)|~{3,})/.exec(line)?.[1] ?? '';
    const wasOpen = open;
    if (!open) open = fence;
    else if (fence.startsWith(open)) open = '';
    return wasOpen || open ? '' : line;
  });
}

/** Adds what is missing of the heading and the table to `lines`, and gives the place of the table's header. */
function ensureTable(lines: string[]): number {
  const visible = outsideCode(lines);
  const heading = visible.findIndex((line) => HEADING.test(line));
  const next = visible.findIndex(
    (line, index) => index > heading && /^ {0,3}#{1,6}\s/.test(line) && !RULE.test(visible[index + 1] ?? ''),
  );
  const end = heading < 0 || next < 0 ? lines.length : next;
  const rule = visible.findIndex((line, index) => index > heading + 1 && index < end && RULE.test(line));
  if (heading >= 0 && rule >= 0) return rule - 1;
  const at = lines.findLastIndex((line, index) => index < end && line.trim() !== '') + 1;
  const added = [...(heading < 0 ? ['', '## History'] : []), '', ...NEW_TABLE];
  lines.splice(at, 0, ...added, ...(lines[at]?.trim() === '' ? [] : ['']));
  return at + added.length - NEW_TABLE.length;
}

function tableRow(header: string, metric: string, id: string, row: Row): string {
  const values: Record<keyof Row, string> = {
    ...row,
    iteration: String(row.iteration),
    commit: row.commit.slice(0, 7),
    metric: shown(row.metric),
    delta: signed(row.delta),
    description: inertMarkdown(row.description, 200),
    notes: inertMarkdown(row.notes, 200),
  };
  const cells = fieldsOf(cellsOf(header), metric).map((field) => (field ? values[field] : ''));
  const start = `| ${cells.join(' | ')}`;
  return `${start} <!-- ${id} ${checksum(`${start} |`)} --> |`;
}

/** A discard or a crash that this product wrote and no person has edited. */
function isDispensable(line: string): boolean {
  return /\|\s*(discard|crash)\s*[|<(]/.test(line) && MARK.exec(line)?.[2] === checksum(line);
}

export function withHistoryRow(text: string, metric: string, id: string, row: Row): string {
  if (text.includes(`<!-- ${id} `)) return text;
  const lines = text.split('\n');
  const header = ensureTable(lines);
  const after = lines.findIndex((line, index) => index > header + 1 && !line.includes('|'));
  lines.splice(after < 0 ? lines.length : after, 0, tableRow(lines[header] ?? '', metric, id, row));
  if (lines.filter(isDispensable).length > FAILED_ROWS_SHOWN) lines.splice(lines.findIndex(isDispensable), 1);
  return lines.join('\n');
}

export function withRowsMarked(text: string): string {
  const mark = (line: string) =>
    line.includes(`(${INCOMPARABLE})`) ? line : line.replace(MARK, `(${INCOMPARABLE}) $&`);
  return text.split('\n').map(mark).join('\n');
}
