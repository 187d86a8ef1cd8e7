import { copyFileSync, existsSync, renameSync, statSync, truncateSync } from 'node:fs';
import { readIfPresent } from '../system/files.js';
import type { Home } from '../system/home.js';
import { servicePath } from './records.js';

const LIMIT_BYTES = 2 * 1024 * 1024;

/** A line in this process's log. */
export function log(line: string): void {
  console.error(`${new Date().toISOString()} ${line}`);
}

export function logPath(home: Pick<Home, 'dir'>, name: 'server' | 'worker' | 'watcher'): string {
  return servicePath(home, `${name}.log`);
}

/** Each process begins its own log, so that what explains a failed start is not an older one's. */
export function beginLog(path: string): void {
  if (existsSync(path)) renameSync(path, `${path}.1`);
}

/** Copies and empties rather than renames, because the writer keeps the file open. */
export function trimLog(path: string): void {
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) <= LIMIT_BYTES) return;
  try {
    copyFileSync(path, `${path}.1`);
  } finally {
    truncateSync(path);
  }
}

export function endOfLog(path: string): string {
  return (readIfPresent(path) ?? '').trim().slice(-600);
}
