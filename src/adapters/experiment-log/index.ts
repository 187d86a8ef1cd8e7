import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Research, Row } from '../../domain/experiment/research.js';
import { readIfPresent, writeAtomically } from '../../system/files.js';
import { growingFile } from '../../system/growing-file.js';
import { withHistoryRow, withRowsMarked } from './history-table.js';
import { editLog } from './log-file.js';
import { INCOMPARABLE, rowId, shortDigest } from './marks.js';
import { FILES } from './names.js';
import { type Handoff, handoffPage, logEntry, type Report, reportChart, reportPage } from './pages.js';
import { appendResult, markResults, readResults } from './results.js';

/** Ends each file that is written whole. One of the same name without it is a person's, and is moved aside. */
const OURS = '<!-- Written by autoresearch, which replaces it. -->';

/** What the loop writes beside `research.md`, in the user's checkout. Every method is safe to repeat. */
export function experimentLog(projectDir: string, research: Research) {
  const metric = research.metric.name;
  const pathOf = (name: string) => join(projectDir, research.dir, name);
  // The user may have switched to a branch without this folder.
  const writable = (name: string) => {
    mkdirSync(pathOf('.'), { recursive: true });
    return pathOf(name);
  };
  const write = (name: string, text: string) => {
    const path = writable(name);
    const present = readIfPresent(path);
    if (present !== null && !present.includes(OURS)) renameSync(path, `${path}.${Date.now()}.bak`);
    writeAtomically(path, `${text.trimEnd()}\n\n${OURS}\n`, 0o666);
  };
  const editResearch = (edit: (text: string) => string) => {
    if (research.file) editLog(join(projectDir, research.file), edit);
  };
  const isInJournal = (id: string) => growingFile(pathOf(FILES.journal)).has(`<!-- ${id} -->`);
  const addToJournal = (id: string, entry: string) => {
    const journal = growingFile(writable(FILES.journal));
    journal.append(`${journal.isEmpty ? '# Research log\n' : ''}\n${entry}\n\n<!-- ${id} -->`);
  };

  return {
    /** The journal is written last, so what it holds is in the other two as well. */
    async record(key: string, row: Row): Promise<void> {
      const id = rowId(key, row);
      if (isInJournal(id)) return;
      appendResult(writable(FILES.results), id, row);
      editResearch((text) => withHistoryRow(text, metric, id, row));
      addToJournal(id, logEntry(research, row));
    },

    /** Marks the rows so far as scored by another evaluator or rubric, once for each key. */
    async markIncomparable(key: string): Promise<void> {
      const id = `${shortDigest(key)}#rescored`;
      if (isInJournal(id)) return;
      markResults(pathOf(FILES.results));
      editResearch(withRowsMarked);
      addToJournal(id, `## The scoring changed\n\nThe results above are ${INCOMPARABLE} with those below.`);
    },

    async earlierRows(): Promise<Row[]> {
      return readResults(pathOf(FILES.results), metric).map(({ row }) => row);
    },

    async writeHandoff(handoff: Handoff): Promise<void> {
      write(FILES.handoff, handoffPage(research, handoff));
    },

    async writeReport(report: Report): Promise<void> {
      const owners = report.keys.map(shortDigest);
      const rows = readResults(pathOf(FILES.results), metric)
        .filter(({ owner }) => owner !== null && owners.includes(owner))
        .map(({ row }) => row);
      write(FILES.chart, reportChart(research, report, rows));
      write(FILES.report, reportPage(research, report, rows, FILES.chart));
    },
  };
}
