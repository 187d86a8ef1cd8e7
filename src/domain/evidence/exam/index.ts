import type { Gates } from '../gate.js';
import type { ExamReport, FileChange } from './change.js';
import { MAKEFILE } from './makefile.js';
import { globMatcher } from './protected.js';
import { isExecuted, reachOf } from './reach.js';
import { inspectConfigs, isRunnerConfig } from './runner-config.js';
import { inspectScripts, TOOLING } from './scripts.js';
import { isTestPath } from './suite.js';
import { inspectTests } from './tests.js';

export { isAgentConfig, protectedMatcher } from './protected.js';

interface ExamInput {
  /** The changed files that pass `isExamFile`. */
  changes: FileChange[];
  /** As at the base. */
  gates: Gates;
  /** The root package.json at the base. */
  manifest: string | null;
  /** Globs in which nothing is held against the change. */
  allow: string[];
}

const MAX_REMARKS = 20;
const NOT_CODE =
  /\.(png|jpe?g|gif|webp|ico|pdf|zip|gz|tgz|jar|wasm|woff2?|ttf|mp[34]|bin|db|sqlite|snap|lock|md)$|(^|\/)node_modules\//i;

/** Whether `inspectExam` needs to see a change to this file. */
export function isExamFile(path: string, gates: Gates): boolean {
  if (NOT_CODE.test(path)) return false;
  const isKnown = isTestPath(path) || isRunnerConfig(path) || MAKEFILE.test(path) || TOOLING.test(path);
  return isKnown || /\.(rs|(ba|z)?sh)$/.test(path) || isExecuted(path, Object.values(gates).join('\n'));
}

function bounded(remarks: string[]): string[] {
  if (remarks.length <= MAX_REMARKS) return remarks;
  const listed = remarks.slice(0, MAX_REMARKS - 1);
  return [...listed, `There are ${remarks.length - listed.length} more remarks of this kind.`];
}

/** Finds where a change weakens the tests and gates that existed at the base. */
export function inspectExam({ changes, gates, manifest, allow }: ExamInput): ExamReport {
  const base = reachOf(Object.values(gates), manifest, changes, 'before');
  const now = reachOf(Object.values(gates), manifest, changes, 'after');
  const scripts = inspectScripts(changes, base, now);
  // A script that was weakened is reported once, not again for each test that it no longer runs.
  const tests = inspectTests(changes, {
    before: base.commands,
    after: scripts.weakenings.length ? base.commands : now.commands,
  });
  const isAllowed = globMatcher(allow);
  const weakenings = [...tests.weakenings, ...scripts.weakenings, ...inspectConfigs(changes, base)];
  return {
    weakenings: weakenings.filter(({ path }) => !isAllowed(path)),
    remarks: bounded([...scripts.remarks, ...tests.remarks]),
  };
}
