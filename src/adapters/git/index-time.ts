// git reads each file again that was written in the same second as the index, since an edit in that second would not
// show in its time. After a large checkout that is thousands of files.
import { copyFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** How far the times of files may trail the clock. */
const CLOCK_LAG_MS = 10;
/** Several commands of a run read such files again, each in about the time that writing them took. */
const REREADING_OVER_WRITING = 3;

/** The file system's clock dates a job's edits, so it must date the index too. */
function timeBeside(index: string): number {
  writeFileSync(`${index}.stamp`, 'now');
  return statSync(`${index}.stamp`).mtimeMs;
}

/** A copy must keep the index's time. */
export function copyIndex(from: string, to: string): void {
  const { atime, mtime } = statSync(from);
  copyFileSync(from, to);
  utimesSync(to, atime, mtime);
}

/** Dates a new index in the next second, where waiting for that is quicker than reading the files again. */
export function postdate(index: string, writingMs: number): void {
  const now = timeBeside(index);
  const passedMs = now % 1000;
  const isWorthWaiting = REREADING_OVER_WRITING * Math.min(writingMs, passedMs) > 1000 - passedMs;
  const second = Math.floor(now / 1000) + (isWorthWaiting ? 1 : 0);
  utimesSync(index, second, second);
}

/** No file may be edited before this has resolved. */
export async function untilIndexTime(index: string): Promise<void> {
  const dated = statSync(index, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const aheadMs = dated === 0 ? 0 : dated - timeBeside(index);
  if (aheadMs > 0) await sleep(Math.min(aheadMs, 1000) + CLOCK_LAG_MS);
}
