import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { canonicalId, issueName } from '../../../domain/issue/issue.js';
import { codeOf, messageOf, type Problem, UserError } from '../../../domain/text/problems.js';

// `issue-8.1-x.md` is not issue 8, so a dot may only start the extension.
const FILE_NAME = /^issue[-_](\d+|[a-z][a-z\d]*-\d+)(?:[-_ ].*)?\.(?:md|markdown)$/i;
const MOST_IDS_SHOWN = 20;

export function issueFiles(issuesDir: string): { id: string; name: string }[] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  try {
    return readdirSync(issuesDir, { withFileTypes: true })
      .filter((entry) => !entry.isDirectory())
      .flatMap(({ name }) => {
        const id = FILE_NAME.exec(name)?.[1];
        return id ? [{ id: canonicalId(id), name }] : [];
      })
      .sort((a, b) => compare(a.id, b.id));
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
    throw new UserError({ cause: `Cannot list ${issuesDir} (${messageOf(error)}).`, fix: 'Check its permissions.' });
  }
}

/** The ids that more than one file has. */
export function doubledIn(issuesDir: string, files = issueFiles(issuesDir)): Map<string, Problem> {
  const named = new Map<string, string[]>();
  for (const { id, name } of files) named.set(id, [...(named.get(id) ?? []), name]);
  const doubled = new Map<string, Problem>();
  for (const [id, names] of named) {
    const cause = `Issue ${id} has ${names.length} files in ${issuesDir}: ${names.join(', ')}.`;
    if (names.length > 1) doubled.set(id, { cause, fix: 'Keep one, and renumber or remove the rest.' });
  }
  return doubled;
}

export function pathOf(issuesDir: string, id: string): string {
  const files = issueFiles(issuesDir);
  const twice = doubledIn(issuesDir, files).get(id);
  if (twice) throw new UserError(twice);
  const name = files.find((file) => file.id === id)?.name;
  if (name) return join(issuesDir, name);
  const ids = [...new Set(files.map((file) => file.id))];
  const found = `${ids.slice(0, MOST_IDS_SHOWN).join(', ') || 'none'}${ids.length > MOST_IDS_SHOWN ? ', …' : ''}`;
  throw new UserError({
    cause: `No issue ${id} in ${issuesDir} (found ${found}).`,
    fix: `Create ${issueName(id)}-<name>.md there, or name another folder with --issues-dir.`,
  });
}

export function issuesDirOf(projectDir: string, given: string | undefined): string {
  return resolve(projectDir, given ?? '.autoresearch/issues');
}
