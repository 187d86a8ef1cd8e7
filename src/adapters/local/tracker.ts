import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { canonicalId, issueName } from '../../domain/issue.js';
import { codeOf, messageOf, UserError } from '../../domain/problems.js';
import { readTextFile, writeTextFile } from '../text-file.js';
import type { Tracker } from '../tracker.js';

// `issue-8.1-x.md` is not issue 8, so a dot may only start the extension.
const FILE_NAME = /^issue[-_](\d+|[a-z][a-z\d]*-\d+)(?:[-_ ].*)?\.(?:md|markdown)$/i;
const MOST_IDS_SHOWN = 20;

function issueFiles(issuesDir: string): { id: string; name: string }[] {
  try {
    return readdirSync(issuesDir, { withFileTypes: true })
      .filter((entry) => !entry.isDirectory())
      .flatMap(({ name }) => {
        const id = FILE_NAME.exec(name)?.[1];
        return id ? [{ id: canonicalId(id), name }] : [];
      })
      .sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
    throw new UserError({ cause: `Cannot list ${issuesDir} (${messageOf(error)}).`, fix: 'Check its permissions.' });
  }
}

function pathOf(issuesDir: string, id: string): string {
  const files = issueFiles(issuesDir);
  const names = files.filter((file) => file.id === id).map((file) => file.name);
  if (names.length > 1) {
    const cause = `Issue ${id} has ${names.length} files in ${issuesDir}: ${names.join(', ')}.`;
    throw new UserError({ cause, fix: 'Keep one, and renumber or remove the rest.' });
  }
  if (names[0]) return join(issuesDir, names[0]);
  const ids = [...new Set(files.map((file) => file.id))];
  const found = `${ids.slice(0, MOST_IDS_SHOWN).join(', ') || 'none'}${ids.length > MOST_IDS_SHOWN ? ', …' : ''}`;
  throw new UserError({
    cause: `No issue ${id} in ${issuesDir} (found ${found}).`,
    fix: `Create ${issueName(id)}-<name>.md there, or name another folder with --issues-dir.`,
  });
}

/** With a null id: whether there is any. */
export function hasLocalIssue(issuesDir: string, id: string | null): boolean {
  return issueFiles(issuesDir).some((file) => id === null || file.id === canonicalId(id));
}

/** Issues as Markdown files in one folder. The parser is loaded on first use, to keep the CLI's start short. */
export function localTracker(issuesDir: string): Tracker {
  const tracker: Tracker = {
    async read(id) {
      const { parseIssue } = await import('../../domain/issue-text.js');
      const path = pathOf(issuesDir, canonicalId(id));
      const issue = parseIssue(id, readTextFile(path).text);
      if (issue.title) return issue;
      throw new UserError({ cause: `${path} is empty.`, fix: 'Write a "# Title" line, then what should be done.' });
    },

    isOpen: async (id) => (await tracker.read(id)).state === 'open',

    // The result block of a completed run is what closes a local issue.
    async close() {},

    async report(summary) {
      const { withResultBlock } = await import('../../domain/result-block-writing.js');
      // The size limit guards prompts; it must not cost a finished run its result.
      const file = readTextFile(pathOf(issuesDir, canonicalId(summary.issue)), { maxBytes: Number.POSITIVE_INFINITY });
      const text = withResultBlock(file.text, summary);
      if (text !== file.text) writeTextFile(file, text);
    },
  };
  return tracker;
}
