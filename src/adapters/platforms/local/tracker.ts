import { canonicalId, type Issue } from '../../../domain/issue/issue.js';
import { allOrProblems, UserError } from '../../../domain/text/problems.js';
import { readTextFile, writeTextFile } from '../../../system/text-file.js';
import { hasLabel, type Tracker } from '../common/tracker.js';
import { createdIn, createIn } from './create.js';
import { issueFiles, pathOf } from './issue-files.js';

/** With a null id: whether there is any. */
export function hasLocalIssue(issuesDir: string, id: string | null): boolean {
  return issueFiles(issuesDir).some((file) => id === null || file.id === canonicalId(id));
}

async function readIssue(id: string, path: string): Promise<Issue> {
  const { parseIssue } = await import('../../../domain/issue/parse.js');
  const issue = parseIssue(id, readTextFile(path).text);
  if (issue.title) return issue;
  throw new UserError({ cause: `${path} is empty.`, fix: 'Write a "# Title" line, then what should be done.' });
}

/** Issues as Markdown files in one folder. The parser is loaded on first use, to keep the CLI's start short. */
export function localTracker(issuesDir: string): Tracker {
  const tracker: Tracker = {
    read: async (id) => readIssue(id, pathOf(issuesDir, canonicalId(id))),

    async list(label) {
      const files = issueFiles(issuesDir);
      const issues = await allOrProblems(
        files.map(
          ({ id }) =>
            () =>
              readIssue(id, pathOf(issuesDir, id, files)),
        ),
      );
      return issues
        .filter(({ state, labels }) => state === 'open' && hasLabel(labels, label))
        .map((issue) => ({ issue, trusted: true }));
    },

    created: async () => createdIn(issuesDir),
    create: async (draft) => createIn(issuesDir, draft),

    isOpen: async (id) => (await tracker.read(id)).state === 'open',

    // The result block of a completed run is what closes a local issue.
    async close() {},

    async report(summary) {
      const { withResultBlock } = await import('../../../domain/delivery/result-block-writing.js');
      // The size limit guards prompts; it must not cost a finished run its result.
      const file = readTextFile(pathOf(issuesDir, canonicalId(summary.issue)), { maxBytes: Number.POSITIVE_INFINITY });
      const text = withResultBlock(file.text, summary);
      if (text !== file.text) writeTextFile(file, text);
    },
  };
  return tracker;
}
