import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { detectEncoding, encode } from '../../system/encodings.js';
import { readTextFile, type TextFile, writeTextFile } from '../../system/text-file.js';

export function readLog(path: string): TextFile | null {
  return existsSync(path) ? readTextFile(path, { maxBytes: Number.POSITIVE_INFINITY, lenient: true }) : null;
}

/** Does nothing if there is no such file. */
export function editLog(path: string, edit: (text: string) => string): void {
  const file = readLog(path);
  if (!file) return;
  const text = edit(file.text);
  if (text !== file.text) writeTextFile(file, text);
}

/** A file that only grows. It is searched as bytes and never decoded or rewritten, so a long one stays cheap. */
export function growingLog(path: string) {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  const { encoding, bom } = detectEncoding(bytes);
  const saved = (text: string) => encode(text, encoding ?? 'utf8');
  const has = (text: string) => bytes.includes(saved(text));
  const endsWith = (text: string) => bytes.subarray(-saved(text).length).equals(saved(text));
  const isEmpty = bytes.length === bom.length;
  return {
    isEmpty,
    has,
    append(text: string): void {
      const lineEnd = ['\r\n', '\n', '\r'].find(has) ?? '\n';
      const separator = isEmpty || endsWith('\n') || endsWith('\r') ? '' : '\n';
      appendFileSync(path, saved(`${separator}${text}\n`.replaceAll('\n', lineEnd)));
    },
  };
}
