// The two runs that cross one side's code with the other side's exam.

import { FIXED_TIME } from '../../adapters/git/commits.js';
import type { Edit } from '../../adapters/git/overlay.js';
import { isRunnerSetup } from '../../domain/evidence/exam/paths.js';
import { gatesNeededFor, testGatesOf } from '../../domain/evidence/gate.js';
import { failuresOf, idOf, newFailures, type Outcome, outcomeNamed, resultsOf } from '../../domain/evidence/outcome.js';
import { type Locate, type Runs, silenced } from '../../domain/evidence/regressions.js';
import { digest } from '../../system/digest.js';
import { remembered } from '../../system/files.js';
import { type RunContext, workspaceOf } from '../run/context.js';
import { commitOnto } from '../workspace/commits.js';
import { baselineOf } from './baseline.js';
import { type Doubting, runAndConfirm } from './confirm.js';
import type { Exam } from './exam.js';
import type { Gating } from './head.js';
import type { Try } from './one-try.js';

/** The test of a fix for a hang never ends on the base's code, so that run gets little more time than the head took. */
const FAIL_FIRST = { leastMs: 30_000, timesHead: 5 };

/** Runs gates on `parent` with edits that are then discarded. The same edits are run once. */
export function runEdited(
  context: RunContext,
  { parent, edits, ...run }: Omit<Try, 'commit'> & { parent: string; edits: Edit[] },
  doubting: Doubting,
): Promise<Outcome[]> {
  const { folder } = context;
  return remembered(folder.evidence(`edited-${digest(JSON.stringify([parent, edits, run.gates]), 32)}`), async () => {
    const { commit } = await commitOnto(context, parent, edits, { message: 'For the gates alone', at: FIXED_TIME });
    return (await runAndConfirm(context, { ...run, commit }, doubting)).outcomes;
  });
}

export const canCollect = (heads: Outcome[]) => !heads.some(({ isUncollected }) => isUncollected);

/** A gate that counts as one test was red, and new exam files make it green with no new code. */
export function isTurnedByExamAlone({ head, base, oldExam, failFirst }: Runs): boolean {
  return !oldExam && !head.tests && failuresOf(base).length > 0 && failFirst?.exitCode === 0;
}

/** A new file can change what old tests do, so one is looked into wherever an old test has changed its result. */
function needsOldExam({ changes }: Exam, runs: Runs[]): boolean {
  const hasTurned = ({ head, base }: Runs) => {
    const now = resultsOf(head);
    return (
      silenced(base, head).length > 0 ||
      failuresOf(base).some((test) => test.title && now.get(idOf(test))?.status === 'passed')
    );
  };
  const isEdit = changes.some(
    ({ path, role, before, parts }) =>
      role === 'settings' || isRunnerSetup(path) || (parts ? parts.before.length > 0 : before),
  );
  return isEdit || (changes.length > 0 && runs.some(hasTurned)) || runs.some(isTurnedByExamAlone);
}

/** The new code, under the base's exam. */
export async function withOldExam(
  context: RunContext,
  { step, base, commit }: Gating,
  exam: Exam,
  runs: Runs[],
): Promise<Runs[]> {
  const atBase = workspaceOf(context).gates;
  const names = exam.changes.some(({ role }) => role === 'settings') ? Object.keys(atBase) : testGatesOf(atBase);
  if (names.length === 0 || !needsOldExam(exam, runs)) return runs;
  const heads = runs.map(({ head }) => head);
  const edits = exam.changes.map(({ restore }) => restore);
  const outcomes = await runEdited(
    context,
    {
      step: `${step}-old-exam`,
      parent: commit,
      edits,
      gates: gatesNeededFor(atBase, names),
      collects: canCollect(heads),
    },
    {
      isSurprising: (outcome) =>
        names.includes(outcome.name) && newFailures(outcome, outcomeNamed(heads, outcome.name)).length > 0,
      mayBeDisturbed: () => false,
    },
  );
  const crossed = runs.map((each) =>
    names.includes(each.head.name) ? { ...each, oldExam: outcomeNamed(outcomes, each.head.name) } : each,
  );
  // A linter is run on the base only once it is red somewhere.
  const unknown = crossed.flatMap((each) => (!each.base && failuresOf(each.oldExam).length > 0 ? each.head.name : []));
  const late = await baselineOf(context, { step: `${step}-base-late`, base, names: unknown, mustBeOwn: true });
  return crossed.map((each) => ({ ...each, base: each.base ?? outcomeNamed(late, each.head.name) }));
}

/** The base's code, under the new exam. */
export async function withFailFirst(
  context: RunContext,
  { step, base, gates }: Gating,
  { exam, locate }: { exam: Exam; locate: Locate },
  runs: Runs[],
): Promise<Runs[]> {
  const names = testGatesOf(gates);
  const hasTests = exam.changes.some(({ role, after }) => role === 'tests' && after);
  if (names.length === 0 || !hasTests) return runs;
  const edits = [...exam.changes.map(({ advance }) => advance), ...exam.extras];
  const baseOf = (outcome: Outcome) => runs.find(({ head }) => head.name === outcome.name)?.base;
  // A new test is meant to fail here. One that has not changed may only be flaky.
  const isSurprising = (outcome: Outcome) => {
    const before = resultsOf(baseOf(outcome));
    return failuresOf(outcome).some(
      (test) => test.title && !locate(test) && before.get(idOf(test))?.status === 'passed',
    );
  };
  const collects = canCollect(runs.map(({ head }) => head));
  const run = { step: `${step}-fail-first`, parent: base, edits, gates: gatesNeededFor(gates, names), collects };
  const longest = Math.max(...runs.map(({ head }) => head.durationMs));
  const deadlineMs = Math.min(
    context.request.settings.timeouts.gateMs,
    FAIL_FIRST.leastMs + FAIL_FIRST.timesHead * longest,
  );
  const outcomes = await runEdited(context, { ...run, deadlineMs }, { isSurprising, mayBeDisturbed: () => false });
  return runs.map((each) => ({ ...each, failFirst: outcomeNamed(outcomes, each.head.name) }));
}
