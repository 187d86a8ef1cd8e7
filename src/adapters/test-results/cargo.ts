import { basename, join } from 'node:path';
import stripAnsi from 'strip-ansi';
import { NESTING, type TestResult } from '../../domain/evidence/test-result.js';
import { type HarnessRun, type HarnessTest, testsOf } from './libtest.js';
import type { Sources } from './sources.js';

/** A test binary, or a crate's doctests. */
interface Target {
  group: string;
  runs: HarnessRun[];
  /** What was printed outside its runs. */
  rest: string[];
}

const BINARY = /^ +Running (?:(?:unittests )?(\S.*?) \((.+)-[\da-f]{16}\)|`(\S+)-[\da-f]{16}(?: .*)?`)$/;
const DOCTEST = /^(.+?) - (?:(.*) )?\(line (\d+)\)$/;
const NOT_COMPILED = /^error: could not compile `([^`]+)`/;
const FAILED = /^error: (doc)?test failed/;

function groupIn(line: string): string | undefined {
  const [, source, binary, verboseBinary] = BINARY.exec(line) ?? [];
  if (binary) return `${basename(binary)} (${source})`;
  if (verboseBinary) return basename(verboseBinary);
  const crate = /^ +Doc-tests (\S+)$/.exec(line)?.[1];
  return crate && `${crate} (doctests)`;
}

/** A test may run cargo or a harness itself. What those print stands inside the outer run, and is passed over. */
function targetsIn(lines: string[]): Target[] {
  const targets: Target[] = [];
  let depth = 0;
  let hasInnerCargo = false;
  for (const line of lines) {
    const group = depth > 0 && hasInnerCargo ? undefined : groupIn(line);
    const target = targets.at(-1);
    const run = target?.runs.at(-1);
    if (group) {
      targets.push({ group, runs: [], rest: [] });
      depth = 0;
    } else if (/^running \d+ tests?$/.test(line)) {
      if (depth++ > 0) continue;
      target?.runs.push({ lines: [], hasEnded: false });
      hasInnerCargo = false;
    } else if (depth > 0 && line.startsWith('test result: ')) {
      if (--depth === 0 && run) run.hasEnded = true;
    } else if (depth === 0) target?.rest.push(line);
    else if (depth === 1) {
      hasInnerCargo ||= /^ +Finished /.test(line);
      run?.lines.push(line);
    }
  }
  return targets;
}

/** Rustdoc names a file from the workspace's root, which is where cargo ran or above it. */
function doctestPath(file: string, cwd: string, sources: Sources): string | undefined {
  const places = cwd.split('/').map((_, up) => join(cwd, '../'.repeat(up), file));
  return [...places, file].map(sources.pathOf).find(Boolean);
}

function resultOf({ name, ...outcome }: HarnessTest, group: string, cwd: string, sources: Sources): TestResult {
  const [, file, item] = DOCTEST.exec(name) ?? [];
  const names = name.split('::');
  if (!file) return { group, title: names.join(NESTING), ...outcome, mark: names.at(-1) };
  const path = doctestPath(file, cwd, sources);
  return { group: path ?? group, title: item || 'doctest', ...outcome, isInline: true, ...(path ? { path } : {}) };
}

function resultsOf({ group, runs, rest }: Target, cwd: string, sources: Sources): TestResult[] {
  // Doctests of one item share a title, so they must come in the source's order and not as they end.
  const lineOf = ({ name }: HarnessTest) => Number(DOCTEST.exec(name)?.[3] ?? 0);
  const tests = runs.flatMap(testsOf).sort((a, b) => lineOf(a) - lineOf(b));
  const results = tests.map((test) => resultOf(test, group, cwd, sources));
  const cut = runs.find(({ hasEnded }) => !hasEnded);
  const hasFailedAlone = rest.some((line) => FAILED.test(line)) && !tests.some(({ status }) => status === 'failed');
  if (!cut && !hasFailedAlone) return results;
  return [...results, { group, title: null, status: 'failed', output: (cut?.lines ?? rest).slice(-40).join('\n') }];
}

function compileFailures(lines: string[]): TestResult[] {
  const crates = new Set(lines.flatMap((line) => NOT_COMPILED.exec(line)?.[1] ?? []));
  const output = lines.slice(lines.findIndex((line) => line.startsWith('error'))).join('\n');
  return [...crates].map((group) => ({ group, title: null, status: 'failed', output }));
}

/** Reads what the shim saved of one `cargo test`. Null if it named no test, as with --quiet. */
export function readCargo(text: string, sources: Sources): TestResult[] | null {
  const [cwd = '', ...lines] = stripAnsi(text).split('\n');
  const targets = targetsIn(lines);
  const runs = targets.flatMap((target) => target.runs);
  const hasTests = lines.some((line) => /^running [1-9]\d* tests?$/.test(line));
  if (targets.length === 0) {
    const failures = hasTests ? [] : compileFailures(lines);
    return failures.length > 0 ? failures : null;
  }
  const isTerse = hasTests && runs.every((run) => run.hasEnded && testsOf(run).length === 0);
  return isTerse ? null : targets.flatMap((target) => resultsOf(target, cwd, sources));
}
