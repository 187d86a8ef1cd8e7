// What a run's folder keeps of its calls and its end. A server may drop a history after a day, and a standing tells
// only of an issue's last run.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { EndedView } from '../domain/journal/view.js';
import type { PaidCall } from '../domain/morning/spending.js';
import type { RunRequest } from '../domain/run/request.js';
import type { Spend } from '../domain/run/spend.js';
import { digest } from '../system/digest.js';
import { createOnce, namesIn, readRecord } from '../system/files.js';
import type { RunFolder } from './folder.js';

export interface RunEnd {
  view: EndedView;
  /** ISO 8601. */
  endedAt: string;
  /** The key of the batch that started it. */
  batch: string | null;
}

const endFile = (folder: RunFolder) => join(folder.dir, 'end.json');
const callsDir = (folder: RunFolder) => join(folder.dir, 'calls');

/** A step may be repeated, so the first entry stands. */
function enter(path: string, entry: RunEnd | PaidCall): void {
  createOnce(path, JSON.stringify({ entry, digest: digest(JSON.stringify(entry)) }));
}

/** Null where there is no such file. Throws for one that is not as it was written. */
function read<Entry>(path: string): Entry | null {
  const stored = readRecord<{ entry?: Entry; digest?: string }>(path);
  if (stored === null) return null;
  if (stored.entry && stored.digest === digest(JSON.stringify(stored.entry))) return stored.entry;
  throw new Error(`${path} is damaged`);
}

export function enterCall(folder: RunFolder, step: string, spend: Spend): void {
  mkdirSync(callsDir(folder), { recursive: true });
  enter(join(callsDir(folder), `${step}.json`), { endedAt: new Date().toISOString(), spend });
}

export function enterEnd(folder: RunFolder, request: RunRequest, view: EndedView): void {
  const ended = { ...view, phase: null, awaitsDecision: false };
  enter(endFile(folder), { view: ended, endedAt: new Date().toISOString(), batch: request.batch?.key ?? null });
}

export function readCalls(folder: RunFolder): PaidCall[] {
  const names = namesIn(callsDir(folder)).filter((name) => name.endsWith('.json'));
  return names.flatMap((name) => read<PaidCall>(join(callsDir(folder), name)) ?? []);
}

export const readEnd = (folder: RunFolder) => read<RunEnd>(endFile(folder));
