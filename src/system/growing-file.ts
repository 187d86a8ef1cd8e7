import { appendFileSync, existsSync, readFileSync, truncateSync } from 'node:fs';
import { isDiskFull } from './disk.js';
import { encode, encodingOf } from './text-file.js';

/**
 * A file that is only added to. It is searched as bytes and never decoded or rewritten, so what it holds stays whole
 * in any encoding. An append is one write, so it needs no lock.
 */
export function growingFile(path: string) {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  const saved = (text: string) => encode(text, encodingOf(bytes));
  const has = (text: string) => bytes.includes(saved(text));
  const endsWith = (text: string) => bytes.subarray(-saved(text).length).equals(saved(text));
  const isEmpty = bytes.length === 0 || bytes.equals(saved('\ufeff'));
  return {
    isEmpty,
    has,
    append(text: string): void {
      const lineEnd = ['\r\n', '\n', '\r'].find(has) ?? '\n';
      const separator = isEmpty || endsWith('\n') || endsWith('\r') ? '' : '\n';
      try {
        appendFileSync(path, saved(`${separator}${text}\n`.replaceAll('\n', lineEnd)));
      } catch (error) {
        // A full disk must not leave half a row.
        if (isDiskFull(error) && existsSync(path)) truncateSync(path, bytes.length);
        throw error;
      }
    },
  };
}
