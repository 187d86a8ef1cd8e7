import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { canonicalId, issueName } from '../../../domain/issue/issue.js';
import { codeOf, messageOf, UserError } from '../../../domain/text/problems.js';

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

export function pathOf(issuesDir: string, id: string, files = issueFiles(issuesDir)): string {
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

export function issuesDirOf(projectDir: string, given: string | undefined): string {
  return resolve(projectDir, given ?? '.autoresearch/issues');
}
