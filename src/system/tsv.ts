export type Cell = string | number | null;

/** One line with no tab, which no spreadsheet reads as a formula or as the start of a quoted cell. */
export function tsvCell(value: Cell): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = value.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ').trim();
  return /^[=+\-@"＝＋－＠]/.test(text) ? `'${text}` : text;
}

export function tsvRow(cells: Cell[]): string {
  return cells.map(tsvCell).join('\t');
}
