import { existsSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WORKFLOW_FORMAT } from '../domain/run/protocol.js';
import { readIfPresent, writeAtomically } from '../system/files.js';
import { explainWriteFailure, type Home } from '../system/home.js';
import { withLock } from '../system/lock.js';
import { isAlive, type ProcessId } from '../system/processes.js';

/** Kept after the server ends, so that the next one takes the same ports and links stay good. */
export interface ServerRecord extends ProcessId {
  binary: string;
  port: number;
  uiPort: number;
  ready: boolean;
}

export interface WorkerRecord extends ProcessId {
  /** A digest of the build, key and connection that it was started with. */
  fingerprint: string;
  /** The outside cluster that it serves, or null for the embedded server. */
  cluster: { address: string; namespace: string } | null;
  foreground: boolean;
  /** The format of the workflows that it runs. */
  format?: number;
}

/** Such a worker cannot take this build's runs, and an upgrade may have replaced the files that it needs for its own. */
export function isOutdated({ format = 0 }: WorkerRecord): boolean {
  return format < WORKFLOW_FORMAT;
}

interface Records {
  server: ServerRecord;
  worker: WorkerRecord;
  /** Removed by whoever stops the service on purpose. */
  watcher: ProcessId;
}

export function servicePath(home: Pick<Home, 'dir'>, name: string): string {
  return join(home.dir, 'service', name);
}

export function recorded<K extends keyof Records>(home: Pick<Home, 'dir'>, name: K): Records[K] | null {
  const text = readIfPresent(servicePath(home, `${name}.json`));
  return text ? JSON.parse(text) : null;
}

export function living<K extends keyof Records>(home: Pick<Home, 'dir'>, name: K): Records[K] | null {
  const entry = recorded(home, name);
  return entry && isAlive(entry) ? entry : null;
}

export function record<K extends keyof Records>(home: Home, name: K, entry: Records[K]): void {
  writeAtomically(servicePath(home, `${name}.json`), JSON.stringify(entry));
}

/** Whoever starts or stops a process of the service does so in here. */
export async function withServiceLock<T>(home: Home, work: () => Promise<T>): Promise<T> {
  try {
    return await withLock(servicePath(home, 'lock'), work);
  } catch (error) {
    throw explainWriteFailure(error, home.dir);
  }
}

/** Records who takes tasks, or with null that nobody does. No lock is taken: a command that waits for this may hold it. */
export function setServing(home: Home, worker: ProcessId | null): void {
  if (worker) writeAtomically(servicePath(home, 'serving'), `${worker.pid} ${worker.started}`);
  else rmSync(servicePath(home, 'serving'), { force: true });
}

export function isServing(home: Home, worker: ProcessId): boolean {
  return readIfPresent(servicePath(home, 'serving')) === `${worker.pid} ${worker.started}`;
}

/** Puts off the idle stop. */
export function markUsed(home: Home): void {
  const path = servicePath(home, 'used');
  try {
    if (existsSync(path)) utimesSync(path, new Date(), new Date());
    else writeFileSync(path, '');
  } catch {
    // No service has started yet, or the disk is full; neither should keep a command from reading.
  }
}

export function lastUsed(home: Home): number {
  return statSync(servicePath(home, 'used'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
