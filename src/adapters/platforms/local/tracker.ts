import { join } from 'node:path';
import { canonicalId, type Issue } from '../../../domain/issue/issue.js';
import { type Problem, UserError } from '../../../domain/text/problems.js';
import { readTextFile, writeTextFile } from '../../../system/text-file.js';
import { requireNoSlip } from '../common/labels.js';
import { stampOf } from '../common/stamps.js';
import { hasLabel, type Survey, type Tracker } from '../common/tracker.js';
import { createdIn, createIn } from './create.js';
import { doubledIn, issueFiles, pathOf } from './issue-files.js';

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

/** Each file, as an issue or as what is wrong with it. */
async function readAll(issuesDir: string) {
  const all: { id: string; issue: Issue | UserError }[] = [];
  for (const { id, name } of issueFiles(issuesDir)) {
    const issue = await readIssue(id, join(issuesDir, name)).catch((error: unknown) => {
      if (error instanceof UserError) return error;
      throw error;
    });
    all.push({ id, issue });
  }
  return all;
}

/** A file that cannot be read may have any label, so it is always reported. */
async function survey(issuesDir: string, label: string | null): Promise<Survey> {
  const { issues, unreadable }: Survey = { issues: [], unreadable: [] };
  const doubled = doubledIn(issuesDir);
  for (const { id, issue } of await readAll(issuesDir)) {
    const report = (problem: Problem) => unreadable.at(-1)?.id === id || unreadable.push({ id, problem });
    const twice = doubled.get(id);
    if (issue instanceof UserError) (twice ? [twice] : issue.problems).forEach(report);
    else if (issue.state !== 'open' || !hasLabel(issue.labels, label)) continue;
    else if (twice) report(twice);
    else issues.push({ issue, trusted: true, stamp: stampOf(issue) });
  }
  return { issues, unreadable };
}

/** Issues as Markdown files in one folder. The parser is loaded on first use, to keep the CLI's start short. */
export function localTracker(issuesDir: string): Tracker {
  const tracker: Tracker = {
    read: async (id) => readIssue(id, pathOf(issuesDir, canonicalId(id))),

    survey: (label) => survey(issuesDir, label),

    async requireLabel(label) {
      const used = (await readAll(issuesDir)).flatMap(({ issue }) => (issue instanceof UserError ? [] : issue.labels));
      requireNoSlip(label, used, issuesDir);
    },

    async wordOn(id, label) {
      const { lastRun, state, ...task } = await tracker.read(id);
      return { replies: [], labelling: hasLabel(task.labels, label) ? stampOf(task) : null };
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
