// Which parts of a change are exam, and the trees that mix one side's code with the other's exam.
import { type Entry, type FileChange, LINK, readBlobs } from '../../adapters/git/diffs.js';
import type { Git } from '../../adapters/git/git.js';
import type { Edit } from '../../adapters/git/overlay.js';
import { rustFormat } from '../../adapters/syntax/rust.js';
import { type MixedFormat, mixedFormatOf } from '../../domain/evidence/exam/mixed-files.js';
import { isSettings, isSource, isTestFile, isTestPath } from '../../domain/evidence/exam/paths.js';
import { type Reach, reachOf } from '../../domain/evidence/exam/reach.js';
import { withFilesOnDemand } from '../../system/on-demand.js';
import { type Sides, testModules } from './test-modules.js';

/** A changed file that is exam, whole or in part. */
export interface ExamChange extends FileChange {
  role: 'tests' | 'settings';
  /** For a file that is code too: its judging part on each side. */
  parts: { before: string[]; after: string[] } | null;
  /** To the head, to give it the base's exam. */
  restore: Edit;
  /** To the base, to give it the head's exam. */
  advance: Edit;
}

export interface Exam {
  changes: ExamChange[];
  /** Settings that no gate of the base's used, but that a gained gate may need. */
  extras: Edit[];
  hasCodeChanged: boolean;
}

/** Reads the base's files as the commands turn out to need them. */
export function reachAt(git: Git, base: string, commands: string[]): Promise<Reach> {
  const isPlainPath = (path: string) => /^\.?\w[\w./@-]*$/.test(path) && !path.includes('..');
  return withFilesOnDemand(
    (read) => reachOf(commands, (path) => (isPlainPath(path) ? read(path) : null)),
    async (paths) => {
      const names = paths.map((path) => `${base}:${path}`);
      const blobs = await readBlobs(git, names);
      return names.map((name) => blobs.get(name) ?? null);
    },
  );
}

const editOf = (path: string, entry: Entry | null): Edit => ({ path, ...entry });

function whole(change: FileChange, role: ExamChange['role']): ExamChange {
  const { path, before, after } = change;
  return { ...change, role, parts: null, restore: editOf(path, before), advance: editOf(path, after) };
}

function mixed(change: FileChange, format: MixedFormat, [before, after]: [string, string]): ExamChange {
  const { path } = change;
  const isInline = path.endsWith('.rs');
  const graft = (code: string, codeEntry: Entry | null, exam: string, examEntry: Entry | null) =>
    format.graft && codeEntry
      ? { path, text: format.graft(code, exam) }
      : editOf(path, isInline ? codeEntry : examEntry);
  return {
    ...change,
    role: isInline ? 'tests' : 'settings',
    parts: { before: format.judging(before, before), after: format.judging(after, before) },
    restore: graft(after, change.after, before, change.before),
    advance: graft(before, change.before, after, change.after),
  };
}

const differs = ({ parts }: ExamChange) => !parts || parts.before.join('\n') !== parts.after.join('\n');

/** `isTest` picks the files that are tests by more than convention. */
export async function examOf(
  git: Git,
  { changed, reach, ...sides }: Sides & { changed: FileChange[]; reach: Reach },
  isTest: (path: string) => boolean = () => false,
): Promise<Exam> {
  const rust = changed.some(({ path }) => path.endsWith('.rs')) ? await rustFormat() : null;
  const modules = new Set(rust && (await testModules(git, sides, changed, rust)));
  const roleOf = ({ path, before }: FileChange) => {
    const isScript = before && reach.isScript(path);
    if (isSettings(path) || (isScript && !isTestFile(path) && (path.endsWith('sh') || !isTestPath(path))))
      return 'settings';
    return isTestPath(path) || isTest(path) || modules.has(path) ? 'tests' : null;
  };
  const others = changed.filter((change) => !roleOf(change));
  const candidates = others.flatMap((change) => {
    const format = change.path.endsWith('.rs') ? rust : mixedFormatOf(change.path, reach);
    return format && change.after?.mode !== LINK ? { change, format } : [];
  });
  const blobs = await readBlobs(
    git,
    candidates.flatMap(({ change }) => [change.before?.id ?? [], change.after?.id ?? []].flat()),
  );
  const textsOf = ({ before, after }: FileChange): [string, string] => [
    blobs.get(before?.id) ?? '',
    blobs.get(after?.id) ?? '',
  ];
  const parted = candidates.map(({ change, format }) => mixed(change, format, textsOf(change)));
  const withoutTests = (text: string) => rust?.graft(text, '').replace(/\s/g, '');
  const isCode = (change: FileChange) => {
    const [before, after] = textsOf(change);
    return change.path.endsWith('.rs') ? withoutTests(before) !== withoutTests(after) : isSource(change.path);
  };
  const wholes = changed.flatMap((change) => {
    const role = roleOf(change);
    return role ? whole(change, role) : [];
  });
  return {
    changes: [...wholes, ...parted.filter(differs)],
    extras: parted
      .filter((change) => !differs(change) && change.path.endsWith('package.json'))
      .map(({ advance }) => advance),
    hasCodeChanged: others.some(isCode),
  };
}
