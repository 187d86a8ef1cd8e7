import { spawnSync } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf } from './collection.js';

/** Pathspecs of what shows that a tree has a Maven or Gradle build, or may have one in a submodule. */
export const JAVA_BUILDS = ['*pom*.xml', '*.gradle', '*.gradle.kts', '.gitmodules'];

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

/** Removes Maven's and Gradle's old reports. Gradle would otherwise find its tests up to date, and write none. */
export function clearReports(checkout: string): void {
  const reports = reportsIn(checkout);
  if (reports.length === 0) return;
  // A tracked report is somebody's fixture.
  const listing = spawnSync('git', ['ls-files', '-z', '*TEST-*.xml'], { cwd: checkout, encoding: 'utf8' });
  const tracked = new Set(listing.stdout?.split('\0'));
  for (const path of reports) if (!tracked.has(path)) rmSync(join(checkout, path), { force: true });
}

/** The full paths of Maven's and Gradle's reports that were written in this span. */
export function reportsWritten(checkout: string, { from, to }: { from: number; to: number }): string[] {
  const paths = reportsIn(checkout).map((path) => join(checkout, path));
  return paths.filter((path) => {
    const written = Math.floor(statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Number.NaN);
    return written >= from - CLOCK_TICK_MS && written <= to;
  });
}
