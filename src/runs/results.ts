import { join } from 'node:path';
import type { RunSummary } from '../domain/run/result.js';
import { appendRowOnce } from '../system/tsv.js';

const TESTS_PASSED = { green: 'true', red: 'false', none: 'no gates', 'not run': 'not run' };

/** Adds the run's row to `.autoresearch/results.tsv`, once however often it is called. */
export async function appendResultRow(projectDir: string, summary: RunSummary): Promise<void> {
  const { endedAt, issue, title, status, rounds, gates, score, branch, reason, notes, key } = summary;
  // Escaped to ASCII, so that it is found again in a file of any encoding.
  const marker = `[run:${encodeURI(key)}]`;
  const note = `${[reason, ...notes].filter(Boolean).join('; ')} ${marker}`;
  const cells = [endedAt, issue, title, status, rounds, TESTS_PASSED[gates], score, score, branch, note];
  await appendRowOnce(join(projectDir, '.autoresearch', 'results.tsv'), cells, marker);
}
