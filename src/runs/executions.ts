// Which of the workflows with a run's id is the run. A copy of its start, or a reset, makes another.
import { join } from 'node:path';
import { readRecord, writeAtomically } from '../system/files.js';
import type { Home } from '../system/home.js';
import { isRunKey, runFolder } from './folder.js';

/** Temporal's ids of executions. */
export interface Execution {
  own: string;
  first: string;
  /** The one that it continues. */
  previous?: string;
}

const fileOf = (home: Home, key: string) => join(runFolder(home, key).dir, 'execution.json');

/** Null for a run that this home has not admitted. */
export function admittedExecution(home: Home, key: unknown): Execution | null {
  return isRunKey(key) ? readRecord<Execution>(fileOf(home, key)) : null;
}

/** Records this execution as the run. False where another is recorded already, and this one does not continue it. */
export function admitExecution(home: Home, key: string, execution: Execution): boolean {
  const admitted = admittedExecution(home, key);
  if (admitted && admitted.own !== execution.own && admitted.own !== execution.previous) return false;
  writeAtomically(fileOf(home, key), JSON.stringify(execution));
  return true;
}
