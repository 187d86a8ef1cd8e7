// Format 1 sealed nothing, and anyone can start a workflow that looks like one of its runs. The time tells them
// apart: a real one began before this release's worker first served the home.
import { join } from 'node:path';
import { createOnce, readIfPresent } from '../../system/files.js';
import type { Home } from '../../system/home.js';

const fileOf = (home: Home) => join(home.dir, 'sealed-since');

export function noteSealing(home: Home): void {
  createOnce(fileOf(home), new Date().toISOString());
}

export function isFromBeforeSealing(home: Home, startedAt: Date): boolean {
  const since = readIfPresent(fileOf(home));
  return since === null || startedAt < new Date(since);
}
