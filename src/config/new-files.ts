import { join } from 'node:path';
import { createTextFile } from '../system/text-file.js';

export interface NewFiles {
  written: string[];
  /** Files that were there already, and are as they were. */
  kept: string[];
}

/** Writes each text under its name in `dir`, and overwrites nothing. */
export function writeNewFiles(dir: string, files: Record<string, string>): NewFiles {
  const result: NewFiles = { written: [], kept: [] };
  for (const [name, text] of Object.entries(files)) {
    result[createTextFile(join(dir, name), text) ? 'written' : 'kept'].push(name);
  }
  return result;
}
