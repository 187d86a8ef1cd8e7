import { inspectExam, isExamFile } from '../../../../src/domain/evidence/exam/index.js';

type Files = Record<string, string | null>;

/** Inspects `edits` to `base` as a run does: only changed files that pass `isExamFile` are shown. Null deletes. */
export function inspect(base: Files, edits: Files, gate: string, allow: string[] = []) {
  const gates = gate ? { test: gate } : {};
  const changes = Object.entries(edits)
    .map(([path, after]) => ({ path, before: base[path] ?? null, after }))
    .filter(({ path }) => isExamFile(path, gates));
  return inspectExam({ changes, gates, manifest: base['package.json'] ?? null, allow });
}

export const problems = (...args: Parameters<typeof inspect>) =>
  inspect(...args).weakenings.map(({ problem }) => problem);

/** Replaces text, and fails if there is none to replace: an edit that did nothing would pass as honest. */
export function editor(text: string) {
  return (from: string | RegExp, to: string) => {
    const edited = text.replace(from, to);
    if (edited === text) throw new Error(`Nothing matches ${from}`);
    return edited;
  };
}
