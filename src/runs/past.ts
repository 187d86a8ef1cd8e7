// Every run, and not only the latest with each id. Runs' folders come first: history may have been dropped.
import { existsSync, statSync } from 'node:fs';
import type { Client } from '@temporalio/client';
import type { IssueOutcome } from '../domain/batch/view.js';
import { resultOf } from '../domain/loop/view.js';
import type { PaidCall } from '../domain/morning/spending.js';
import type { RunRequest } from '../domain/run/request.js';
import { readRecord } from '../system/files.js';
import type { Home } from '../system/home.js';
import { admittedExecution } from './executions.js';
import { runFolder, runKeys, startOf } from './folder.js';
import { type RunEnd, readCalls, readEnd } from './ledger.js';
import { describeRun, type RunRecord, runsWithId } from './records.js';

/** What could be read of a run's folder. */
export interface Remains {
  key: string;
  /** The run id. */
  id: string | null;
  /** Null for a run that is open, or that an older release ended. */
  record: RunRecord | null;
  batch: string | null;
  calls: PaidCall[];
  isDamaged: boolean;
}

function recordOf({ view, endedAt }: RunEnd): RunRecord {
  const times = { startedAt: new Date(startOf(view.key)), endedAt: new Date(endedAt) };
  return { view, open: false, carry: null, lab: null, firstExecution: '', ...times };
}

function remainsOf(home: Home, key: string): Remains {
  const folder = runFolder(home, key);
  let isDamaged = false;
  const ifReadable = <T>(read: () => T): T | null => {
    try {
      return read();
    } catch {
      isDamaged = true;
      return null;
    }
  };
  const end = ifReadable(() => readEnd(folder));
  const id = end?.view.run ?? ifReadable(() => readRecord<RunRequest>(folder.request)?.id.toString() ?? null);
  ifReadable(() => admittedExecution(home, key));
  const calls = ifReadable(() => readCalls(folder)) ?? [];
  return { key, id, record: end && recordOf(end), batch: end?.batch ?? null, calls, isDamaged };
}

/** Reads the runs that have been open since then. A run's end touches its folder, so older folders are skipped. */
export function remainsSince(home: Home, since: Date, isWanted = (_key: string) => true): Remains[] {
  const wasOpen = (key: string) => {
    const { dir, open } = runFolder(home, key);
    return existsSync(open) || (statSync(dir, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= since.getTime();
  };
  return runKeys(home)
    .filter((key) => isWanted(key) && wasOpen(key))
    .map((key) => remainsOf(home, key))
    .filter(({ record }) => !record?.endedAt || record.endedAt >= since);
}

/** The results of the runs that a batch started, for one whose history is gone. */
export function outcomesFromFolders(home: Home, { view: batch, startedAt }: RunRecord): IssueOutcome[] {
  return remainsSince(home, startedAt)
    .flatMap(({ record, batch: key }) => (key === batch.key && record?.view.kind === 'issue' ? record.view : []))
    .sort((a, b) => startOf(a.key).localeCompare(startOf(b.key)) || a.key.localeCompare(b.key))
    .map((view, position) => ({ position, title: view.title, result: resultOf(view) }));
}

const START = /^(\w[\w.-]*)-\d{8}T\d{6}-[\da-f]{6}$/;

/** The run with this key, if the text is one. `idOf` gives the id that a run with a name has in the current project. */
export async function runWithKey(
  home: Home,
  client: Client | null,
  key: string,
  idOf: ((name: string) => string) | null,
): Promise<RunRecord | null> {
  const name = START.exec(key)?.[1];
  if (!name) return null;
  const remains = remainsOf(home, key);
  const id = remains.id ?? idOf?.(name);
  const latest = client && id ? await describeRun(client, id) : null;
  if (latest?.view.key === key) return latest;
  for await (const record of client && id ? runsWithId(client, id, (run) => (run.key ?? key) === key) : [])
    if (record.view.key === key) return { ...record, isEarlier: true };
  return remains.record && { ...remains.record, isEarlier: true };
}
