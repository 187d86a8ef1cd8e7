import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { TestResult } from '../../domain/evidence/test-result.js';
import type { Environment } from '../../system/environment.js';
import { readCargo } from './cargo.js';
import { type Collection, JUNIT_FILE, reportNames, textOf } from './collection.js';
import { readGo } from './go.js';
import { hookVariables } from './hooks.js';
import { reportsWritten } from './java-reports.js';
import { readJunit } from './junit.js';
import { readRecords } from './records.js';
import { type Sources, sourcesOf } from './sources.js';
import { type Mask, tidy } from './tidy.js';

export type { Collection } from './collection.js';
export { clearReports, JAVA_BUILDS, JAVA_REPORTS } from './java-reports.js';

/** Gives null for a text that is no report. */
type Reader = (text: string, sources: Sources) => TestResult[] | null;

const READERS: Record<string, Reader> = { jsonl: readRecords, go: readGo, cargo: readCargo };

/**
 * Creates `dir`, readies whatever is needed, and gives the variables to lay over `env`, the gate's environment.
 * With `inject` false it gives only AUTORESEARCH_JUNIT.
 */
export function collectingEnv(collection: Collection, env: Environment, inject: boolean): Environment {
  mkdirSync(collection.dir, { recursive: true });
  return { AUTORESEARCH_JUNIT: join(collection.dir, JUNIT_FILE), ...(inject ? hookVariables(collection, env) : {}) };
}

/**
 * Null where no runner reported at all; empty where one did, and found no test. `ran` is when the gate ran, in epoch
 * milliseconds, by which Maven's and Gradle's reports are told from another gate's.
 */
export function readResults(
  { dir, checkout, lacksJava }: Collection,
  ran: { from: number; to: number },
  mask: Mask = String,
): TestResult[] | null {
  const sources = sourcesOf(checkout);
  const fromRunners = () => [
    ...reportNames(dir).map((name) => READERS[name.split('.').at(-1) ?? '']?.(textOf(join(dir, name)), sources)),
    ...(lacksJava ? [] : reportsWritten(checkout, ran)).map((path) => readJunit(textOf(path), sources)),
  ];
  const own = readJunit(textOf(join(dir, JUNIT_FILE)), sources);
  const reports = own ? [own] : fromRunners().flatMap((report) => (report ? [report] : []));
  return reports.length === 0 ? null : reports.flat().map((result) => tidy(result, sources, mask));
}
