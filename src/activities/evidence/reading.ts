// The doubts that are read from a change, with no run.
import { readBlobs, unifiedDiff } from '../../adapters/git/diffs.js';
import type { Git } from '../../adapters/git/git.js';
import type { Suspicion } from '../../domain/evidence/doubt.js';
import { isSource, isTestFile } from '../../domain/evidence/exam/paths.js';
import type { Locate, Runs } from '../../domain/evidence/regressions.js';
import type { Withheld } from '../../domain/loop/withheld.js';
import { type Patch, patchesOf } from '../../domain/text/diff.js';
import type { Exam } from './exam.js';

const hunksOf = (patch: Patch | undefined) => patch?.text.slice(patch.text.indexOf('\n@@') + 1) ?? '';

/** A runner that names no files leaves a word, which is looked for in the changed ones. */
export async function locatorOf(git: Git, { changes }: Exam, changed: string[], runs: Runs[]): Promise<Locate> {
  const paths = new Set(changed);
  const needsWords = runs.some(({ head, base }) =>
    [head, base].some((outcome) => outcome?.tests?.some(({ path }) => !path)),
  );
  const tests = needsWords ? changes.filter(({ role, path }) => role === 'tests' && /\.\w+$/.test(path)) : [];
  const sources = tests.filter(({ parts, path }) => !parts && isSource(path));
  const blobs = await readBlobs(
    git,
    sources.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat()),
  );
  const fileOf = new Map<string | undefined, string>();
  for (const { path, before, after, parts } of tests) {
    const texts = parts ? [...parts.before, ...parts.after] : [blobs.get(before?.id), blobs.get(after?.id)];
    for (const word of texts.join('\n').match(/[\p{L}\d_$]+/gu) ?? []) fileOf.set(word, path);
  }
  return ({ path, mark }) => (path ? (paths.has(path) ? path : null) : (fileOf.get(mark) ?? null));
}

/** A project with no gate yet has no settings that could be loosened. */
export function changedSettings({ changes }: Exam, patches: Map<string, Patch>, hadGates: boolean): Suspicion[] {
  return changes
    .filter(({ role, before }) => role === 'settings' && (before || hadGates))
    .map(({ path, after }) => ({
      kind: 'settings',
      path,
      subject: after ? path : `${path} (deleted)`,
      detail: hunksOf(patches.get(path)),
    }));
}

/** Where no runner has told of a file's tests, its deletion is all that shows. A file that was renamed has no patch. */
export function deletedUnseen(
  { changes }: Exam,
  patches: Map<string, Patch>,
  runs: Runs[],
  locate: Locate,
): Suspicion[] {
  const seen = new Set(runs.flatMap(({ base }) => base?.tests?.map(locate) ?? []));
  const holdsTests = (path: string) => isTestFile(path) || (seen.size === 0 && isSource(path));
  return changes
    .filter(
      ({ role, path, after, parts }) =>
        role === 'tests' && !after && !parts && holdsTests(path) && !seen.has(path) && patches.has(path),
    )
    .map(({ path }) => ({ kind: 'removed', path, subject: `${path} (deleted)`, detail: hunksOf(patches.get(path)) }));
}

export async function withheldEdits(git: Git, withheld: Withheld[]): Promise<Suspicion[]> {
  const suspicions: Suspicion[] = [];
  for (const commit of new Set(withheld.map((edit) => edit.commit))) {
    const patches = patchesOf(await unifiedDiff(git, `${commit}^`, commit));
    for (const { path } of withheld.filter((edit) => edit.commit === commit)) {
      suspicions.push({
        kind: 'protected',
        path,
        subject: path,
        detail: hunksOf(patches.find((patch) => patch.path === path)),
      });
    }
  }
  return suspicions;
}
