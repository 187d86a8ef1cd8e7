import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { RunSummary } from '../domain/run/result.js';
import { growingFile } from '../system/growing-file.js';
import { tsvRow } from '../system/tsv.js';

const TESTS_PASSED = { green: 'true', red: 'false', 'known failures': 'false', none: 'no gates', 'not run': 'not run' };

/** Adds the run's row to `.autoresearch/results.tsv`, once however often it is called. */
export function appendResultRow(projectDir: string, summary: RunSummary): void {
  const { endedAt, issue, title, status, rounds, gates, score, branch, reason, notes, key } = summary;
  // Escaped to ASCII, so that it is found again in a file of any encoding.
  const marker = `[run:${encodeURI(key)}]`;
  const note = `${[reason, ...notes].filter(Boolean).join('; ')} ${marker}`;
  const cells = [endedAt, issue, title, status, rounds, TESTS_PASSED[gates], score, score, branch, note];
  if (!existsSync(projectDir)) return;
  const dir = join(projectDir, '.autoresearch');
  mkdirSync(dir, { recursive: true });
  const file = growingFile(join(dir, 'results.tsv'));
  if (!file.has(marker)) file.append(tsvRow(cells));
}
