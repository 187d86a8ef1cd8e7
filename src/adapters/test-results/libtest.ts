import type { TestResult } from '../../domain/evidence/test-result.js';
import { NEVER_ENDED } from './leaves.js';

/** One run of Rust's test harness: the lines after `running 3 tests`, up to its summary. */
export interface HarnessRun {
  lines: string[];
  hasEnded: boolean;
}

export interface HarnessTest {
  name: string;
  status: TestResult['status'];
  output?: string;
}

const STATUSES: Record<string, TestResult['status']> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };
/** With --nocapture, a test's own output may stand before, inside and after such a line. */
const TEST =
  /test (\S{1,999}|\S.{0,999}? \(line \d+\))(?: - (?:should panic|compile fail|compile))? \.\.\. (ok|FAILED|ignored)?/;
const MODE = / - (should panic|compile fail|compile)$/;

function outputsIn(lines: string[]): Map<string, string> {
  const outputs = new Map<string, string>();
  let name: string | undefined;
  for (const line of lines) {
    const heading = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (heading) name = heading;
    else if (name) outputs.set(name, `${outputs.get(name) ?? ''}${line}\n`);
  }
  return outputs;
}

export function testsOf({ lines, hasEnded }: HarnessRun): HarnessTest[] {
  const statuses = new Map<string, TestResult['status'] | undefined>();
  const firstOutput = lines.findIndex((line) => /^---- .+ stdout ----$/.test(line));
  let latest = '';
  for (const line of firstOutput < 0 ? lines : lines.slice(0, firstOutput)) {
    const [, name, word = ''] = TEST.exec(line) ?? [];
    if (name) {
      latest = name;
      statuses.set(name, STATUSES[word]);
    } else if (latest && !statuses.get(latest) && Object.hasOwn(STATUSES, line)) statuses.set(latest, STATUSES[line]);
  }
  // The closing list is surer than the word after each name.
  const list = hasEnded ? lines.lastIndexOf('failures:') : -1;
  const failed = new Set(list < 0 ? [] : lines.slice(list + 1).map((line) => line.trim().replace(MODE, '')));
  const outputs = outputsIn(list < 0 ? lines : lines.slice(0, list));
  return [...statuses].map(([name, status]) => {
    if (failed.has(name)) return { name, status: 'failed', output: outputs.get(name) };
    if (hasEnded) return { name, status: status === 'skipped' ? status : 'passed' };
    return status ? { name, status } : { name, status: 'failed', output: NEVER_ENDED };
  });
}
