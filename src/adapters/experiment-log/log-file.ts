import { existsSync } from 'node:fs';
import { NotText, readTextFile, writeTextFile } from '../../system/text-file.js';

/** Leaves a file alone that is missing, or that could not be written back whole. The journal has what it misses. */
export function editLog(path: string, edit: (text: string) => string): void {
  if (!existsSync(path)) return;
  try {
    const file = readTextFile(path, { maxBytes: Number.POSITIVE_INFINITY });
    const text = edit(file.text);
    if (text !== file.text) writeTextFile(file, text);
  } catch (error) {
    if (!(error instanceof NotText)) throw error;
  }
}
