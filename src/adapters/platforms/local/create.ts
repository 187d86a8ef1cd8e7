import { join } from 'node:path';
import { type IssueDraft, keyIn, markerOf } from '../../../domain/issue/draft.js';
import { issueName } from '../../../domain/issue/issue.js';
import { slug } from '../../../domain/text/text.js';
import { createTextFile, readTextFile, skimTextFile } from '../../../system/text-file.js';
import { issueFiles } from './issue-files.js';

export function createdIn(issuesDir: string): Map<string, string> {
  const keyed = issueFiles(issuesDir).flatMap(({ id, name }): [string, string][] => {
    const key = keyIn(skimTextFile(join(issuesDir, name)));
    return key ? [[key, id]] : [];
  });
  // A copy that someone made later has the marker too.
  return new Map(keyed.reverse());
}

/** Two callers with one draft pick one name, so the later finds the file taken and looks again. */
export function createIn(issuesDir: string, draft: IssueDraft): string {
  const { key, title, body, labels } = draft;
  const id = String(Math.max(0, ...issueFiles(issuesDir).map((file) => Number(file.id) || 0)) + 1);
  const found = createdIn(issuesDir).get(key);
  if (found) return found;
  const front = labels.length > 0 ? `---\nlabels: ${JSON.stringify(labels)}\n---\n\n` : '';
  const path = join(issuesDir, `${issueName(id)}-${slug(title) || 'task'}.md`);
  if (createTextFile(path, `${front}# ${title}\n\n${body}\n\n${markerOf(key)}\n`)) return id;
  // Throws if what has the name is a folder, which would be in the way for ever.
  readTextFile(path);
  return createIn(issuesDir, draft);
}
