import { type FileChange, readBlobs } from '../../adapters/git/diffs.js';
import { inspectExam, isExamFile } from '../../domain/evidence/exam/index.js';
import type { Gates } from '../../domain/evidence/gate.js';
import { clip } from '../../domain/text/text.js';
import type { RunContext } from '../run/context.js';

const MOST_LISTED = 20;

/** Where the changes since `base` weaken its tests, or the scripts and configs behind `gates`. */
export async function examine(
  { repository, request, redact }: RunContext,
  base: string,
  changed: FileChange[],
  gates: Gates,
) {
  const files = changed.filter(({ path }) => isExamFile(path, gates));
  if (request.settings.allowTestChanges || files.length === 0) return { weakenings: [], remarks: [] };
  const ids = files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const blobs = await readBlobs(repository, [`${base}:package.json`, ...ids]);
  const textOf = (name: string | null) => blobs.get(name) ?? null;
  const changes = files.map(({ path, before, after }) => ({ path, before: textOf(before), after: textOf(after) }));
  const manifest = textOf(`${base}:package.json`);
  const { weakenings, remarks } = inspectExam({ changes, gates, manifest, allow: request.settings.allow });
  return {
    weakenings: weakenings
      .slice(0, MOST_LISTED)
      .map(({ path, problem }) => ({ path: redact(path), problem: clip(problem, 300) })),
    remarks: remarks.slice(0, MOST_LISTED),
  };
}
