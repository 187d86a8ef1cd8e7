// From the head's results to red gates, doubts and proof.
import type { FileChange } from '../../adapters/git/diffs.js';
import { type DoubtKind, doubtsOf, type Suspicion } from '../../domain/evidence/doubt.js';
import { isTestFile } from '../../domain/evidence/exam/paths.js';
import { isProtectedByDefault } from '../../domain/evidence/exam/protected.js';
import type { Reach } from '../../domain/evidence/exam/reach.js';
import { type GateReport, isRedRun, isTestGate } from '../../domain/evidence/gate.js';
import { addedSuppressions } from '../../domain/evidence/markers.js';
import { newFailures } from '../../domain/evidence/outcome.js';
import { NO_PROOF, type ProvingTest, proofOf } from '../../domain/evidence/proof.js';
import { gateRunOf, type Runs, silencedBySource } from '../../domain/evidence/regressions.js';
import { knownFailures, suspicionsOf } from '../../domain/evidence/suspicions.js';
import type { Settings } from '../../domain/run/settings.js';
import type { Patch } from '../../domain/text/diff.js';
import { globMatcher } from '../../domain/text/globs.js';
import { oneLine } from '../../domain/text/text.js';
import { digest } from '../../system/digest.js';
import { type RunContext, workspaceOf } from '../run/context.js';
import { isTurnedByExamAlone, withFailFirst, withOldExam } from './crossed.js';
import { type Exam, examOf } from './exam.js';
import type { Gating } from './head.js';
import { changedSettings, deletedUnseen, locatorOf } from './reading.js';

export interface ChangeToWeigh {
  changed: FileChange[];
  patches: Patch[];
  reach: Reach;
  /** What the caller has found already. */
  suspicions: Suspicion[];
  provingFlows: ProvingTest[];
  isRed: boolean;
}

type Weighed = Pick<GateReport, 'runs' | 'doubts' | 'proof' | 'flaky' | 'hasRunTests' | 'remarks'>;

const MOST_NAMED = 10;
const NO_FLAG_COVERS: DoubtKind[] = ['known-failure', 'protected', 'dropped-flow', 'untried'];

/** A protected file is in the change only by the owner's word. */
function examIn(
  { repository, request }: RunContext,
  { base, commit }: Gating,
  { changed, reach }: ChangeToWeigh,
  runs: Runs[],
): Promise<Exam> {
  const tests = runs.flatMap(({ head, base }) => [...(head.tests ?? []), ...(base?.tests ?? [])]);
  const reported = new Set(
    tests.flatMap(({ path, isInline }) => (isInline || path?.endsWith('.rs') ? [] : (path ?? []))),
  );
  const isListed = globMatcher(request.settings.exam ?? []);
  const isTest = (path: string) => reported.has(path) || isListed(path);
  const unprotected = changed.filter(({ path }) => !isProtectedByDefault(path));
  return examOf(repository, { base, commit, reach, changed: unprotected }, isTest);
}

/** What the old exam turns up is also covered where the owner has allowed or released every edit to the exam. */
function coverOf({ allow, protect, allowTestChanges }: Settings, { changes }: Exam): (suspicion: Suspicion) => boolean {
  const released = new Set(changes.map(({ path }) => path).filter(globMatcher(protect)));
  const isListed = globMatcher(allow);
  const isAllowed = (path: string) => isListed(path) || released.has(path);
  const edits = changes.filter(({ path, before }) => before || !isTestFile(path));
  const isAllAllowed = edits.length > 0 && edits.every(({ path }) => isAllowed(path));
  return ({ kind, path, isBySource }) => {
    if (NO_FLAG_COVERS.includes(kind) || isBySource) return false;
    if (path !== null && isAllowed(path)) return true;
    if (kind === 'suppression') return allowTestChanges && changes.some((each) => each.path === path && !each.parts);
    return allowTestChanges || isAllAllowed;
  };
}

function unheardTestFiles({ changes }: Exam, runs: Runs[]): string[] {
  const heard = new Set(runs.flatMap(({ head }) => head.tests?.flatMap(({ path }) => path ?? []) ?? []));
  const added = changes.filter(({ path, before, after }) => !before && after && isTestFile(path) && !heard.has(path));
  return heard.size > 0
    ? added.slice(0, MOST_NAMED).map(({ path }) => `No gate gave a result from the new test file ${path}.`)
    : [];
}

export async function weigh(
  context: RunContext,
  gating: Gating,
  change: ChangeToWeigh,
  onHead: Runs[],
): Promise<Weighed> {
  const { settings } = context.request;
  const exam = await examIn(context, gating, change, onHead);
  const locate = await locatorOf(
    context.repository,
    exam,
    change.changed.map(({ path }) => path),
    onHead,
  );
  const isCovered = coverOf(settings, exam);
  const hasFailed = change.isRed || onHead.some(({ head, base }) => newFailures(head, base).length > 0);

  const crossed = hasFailed ? onHead : await withOldExam(context, gating, exam, onHead);
  // Where the owner allows such changes, the reviewer is asked about these tests instead.
  const mayBeLost = (path: string | null) =>
    settings.allowTestChanges || (path !== null && globMatcher(settings.allow)(path));
  const lostIn = (each: Runs) => (hasFailed ? [] : silencedBySource(each, locate));
  const gateRuns = crossed.map((each) =>
    gateRunOf(
      each,
      lostIn(each).filter(({ path }) => !mayBeLost(path ?? null)),
    ),
  );
  const isRed = hasFailed || gateRuns.some(isRedRun);
  const proven = isRed ? crossed : await withFailFirst(context, gating, { exam, locate }, crossed);
  const runs = proven.some(isTurnedByExamAlone) ? await withOldExam(context, gating, exam, proven) : proven;

  const patches = new Map(change.patches.map((patch) => [patch.path, patch]));
  const found = () => [
    ...suspicionsOf(runs, locate),
    ...deletedUnseen(exam, patches, runs, locate),
    ...changedSettings(exam, patches, Object.keys(workspaceOf(context).gates).length > 0),
    ...addedSuppressions(change.patches),
  ];
  const given = change.suspicions.filter(({ kind }) => !isRed || kind === 'known-failure');
  const suspicions = [...(isRed ? [] : found()), ...given, ...runs.flatMap(knownFailures)];
  const testGates = runs.filter(({ head }) => head.tests?.length || isTestGate(head.name, head.command));
  const flaky = runs.flatMap(({ head, base, oldExam, failFirst }) =>
    [head, base, oldExam, failFirst].flatMap((each) => each?.flaky ?? []),
  );
  return {
    runs: gateRuns,
    doubts: doubtsOf(suspicions, isCovered, (text) => digest(text, 16)),
    proof: isRed ? NO_PROOF : proofOf(testGates, locate, exam.hasCodeChanged, change.provingFlows),
    flaky: [...new Set(flaky)].slice(0, MOST_NAMED).map((name) => oneLine(name, 200)),
    hasRunTests: testGates.some(({ head }) =>
      head.tests ? head.tests.some(({ status }) => status === 'passed') : head.exitCode === 0,
    ),
    remarks: unheardTestFiles(exam, runs),
  };
}
