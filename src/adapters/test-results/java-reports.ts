import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf } from './collection.js';

/** Pathspecs of what shows that a tree has a Maven or Gradle build, or may have one in a submodule. */
export const JAVA_BUILDS = ['*pom*.xml', '*.gradle', '*.gradle.kts', '.gitmodules'];
/** The pathspec of their reports. */
export const JAVA_REPORTS = '*TEST-*.xml';

const REPORT = /(^|\/)(target\/(surefire|failsafe)-reports|build\/test-results(\/[^/]+)?)\/TEST-[^/]*\.xml$/;
/** No module lies in these. The second part keeps the search out of compiled output. */
const PASSED_OVER =
  /(^|\/)(\.[^/]+|node_modules|src\/(main|test)|target\/(?!(surefire|failsafe)-reports$)[^/]+|build\/(classes|tmp|resources))$/;
/** A file's time comes from a coarser clock than `Date.now()`. */
const CLOCK_TICK_MS = 10;

/** Paths from the checkout's root. Links are not followed. */
function reportsIn(checkout: string, folder = ''): string[] {
  return entriesOf(join(checkout, folder)).flatMap((entry) => {
    const path = `${folder}${entry.name}`;
    if (entry.isDirectory()) return PASSED_OVER.test(path) ? [] : reportsIn(checkout, `${path}/`);
    return entry.isFile() && REPORT.test(path) ? [path] : [];
  });
}

/**
 * Removes Maven's and Gradle's old reports. Gradle would otherwise find its tests up to date, and write none.
 * A `tracked` report is somebody's fixture, and stays.
 */
export function clearReports(checkout: string, tracked: string[]): void {
  const kept = new Set(tracked);
  for (const path of reportsIn(checkout)) if (!kept.has(path)) rmSync(join(checkout, path), { force: true });
}

/** The full paths of Maven's and Gradle's reports that were written in this span. */
export function reportsWritten(checkout: string, { from, to }: { from: number; to: number }): string[] {
  const paths = reportsIn(checkout).map((path) => join(checkout, path));
  return paths.filter((path) => {
    const written = Math.floor(statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Number.NaN);
    return written >= from - CLOCK_TICK_MS && written <= to;
  });
}
