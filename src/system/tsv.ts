import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import { readTextFile, writeTextFile } from './text-file.js';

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

// The retries outlast `stale`, so the lock of a killed process is taken over.
const LOCK = { stale: 10_000, retries: { retries: 400, minTimeout: 10, maxTimeout: 100, randomize: true } };

/** Adds the row unless the file holds `marker`, which one of the cells must contain. Safe across processes. */
export async function appendRowOnce(path: string, cells: Cell[], marker: string, header?: string[]): Promise<void> {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, '');
  const release = await lock(path, LOCK);
  try {
    const file = readTextFile(path, { maxBytes: Number.POSITIVE_INFINITY, lenient: true });
    if (file.text.includes(marker)) return;
    const earlier = file.text || (header ? tsvRow(header) : '');
    const separator = earlier === '' || earlier.endsWith('\n') ? '' : '\n';
    writeTextFile(file, `${earlier}${separator}${tsvRow(cells)}\n`);
  } finally {
    await release();
  }
}
