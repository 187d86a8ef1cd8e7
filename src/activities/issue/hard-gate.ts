import { changedFiles, type FileChange, unifiedDiff } from '../../adapters/git/diffs.js';
import { BLANK_REPORT, type GateReport, type GateRun, isRedRun } from '../../domain/evidence/gate.js';
import { provingFlows } from '../../domain/evidence/ui.js';
import type { Withheld } from '../../domain/loop/withheld.js';
import type { Gated } from '../../domain/state/rounds.js';
import { patchesOf } from '../../domain/text/diff.js';
import { exclusive } from '../../system/exclusive.js';
import { writeAtomically } from '../../system/files.js';
import { resetAhead } from '../agent/checkout.js';
import { reachAt } from '../evidence/exam.js';
import { type Gating, runHead } from '../evidence/head.js';
import { leaksIn } from '../evidence/leaks.js';
import { headRecord } from '../evidence/probes.js';
import { withheldEdits } from '../evidence/reading.js';
import {
  conflictMarkers,
  largeFiles,
  leftOutFiles,
  secretsHeld,
  strayLinks,
  unpublishedSubmodules,
} from '../evidence/unshippable.js';
import { weigh } from '../evidence/weigh.js';
import { runPreCommit } from '../hooks/pre-commit.js';
import { requireMendableRefusal } from '../hooks/trial.js';
import { checkoutAt, type RunContext, workspaceOf } from '../run/context.js';
import { lookAtHead } from '../ui/gate.js';
import { reachProjects } from '../workspace/reach.js';
import { isKeptApart } from '../workspace/turns.js';
import type { IssueContext } from './context.js';
import { flowsFor, type UiWanted, uiEvidence } from './ui-gate.js';

export interface GateInput extends Gating, UiWanted {
  tree: string;
  withheld: Withheld[];
  /** Files that git could not add, each with why. */
  leftOut?: string[];
  guidance: string[];
  /** Files that a merge left in conflict. */
  conflicts: string[];
  /** An agent says that no change is needed, so a tree with none is judged too. */
  mayBeUnchanged?: boolean;
}

async function readChange(
  context: RunContext,
  { base, commit, conflicts, withheld, leftOut = [] }: GateInput,
  changed: FileChange[],
) {
  const { repository: git } = context;
  const objections = [
    ...secretsHeld(await leaksIn(context, base, commit)),
    ...(await conflictMarkers(git, commit, conflicts)),
    ...(await strayLinks(git, commit, changed)),
    ...(await largeFiles(git, changed)),
    ...(await unpublishedSubmodules(checkoutAt(context, context.folder.gates).plan, { base, commit }, changed)),
    ...leftOutFiles(leftOut),
  ];
  return {
    changed,
    objections,
    patches: objections.length > 0 ? [] : patchesOf(await unifiedDiff(git, base, commit)),
    reach: await reachAt(git, base, Object.values(workspaceOf(context).gates)),
    suspicions: await withheldEdits(git, withheld),
  };
}

async function judge(context: IssueContext, input: GateInput, changed: FileChange[], hook: GateRun | null) {
  const flows = flowsFor(context, input, changed);
  const look = async () => flows && lookAtHead(context, { step: `${input.step}-look`, flows });
  const reading = readChange(context, input, changed);
  // The checkout stays held until the gates are done, even if the reading fails.
  reading.catch(() => {});
  const { gates, runs, seen, objections: rewriting } = await runHead(context, input, look);
  writeAtomically(headRecord(context, input.tree), JSON.stringify(runs.map(({ head }) => head)));
  const change = await reading;
  const ui = seen && flows && (await uiEvidence(context, input, { ...seen, flows, changed }));
  const objections = [...change.objections, ...rewriting];
  const suspicions = [...change.suspicions, ...(ui?.suspicions ?? [])];
  const proving = ui ? provingFlows(ui.report) : [];
  const others = [hook ?? [], ui?.run ?? []].flat();
  const isRed = objections.length > 0 || others.some(isRedRun);
  const weighed = await weigh(
    context,
    { ...input, gates },
    { ...change, suspicions, isRed, provingFlows: proving },
    runs,
  );
  const report: GateReport = {
    ...weighed,
    empty: false,
    runs: [...weighed.runs, ...others],
    flaky: [...weighed.flaky, ...(seen?.flaky ?? [])],
    remarks: [...weighed.remarks, ...(ui?.remarks ?? [])],
    hasRunTests: weighed.hasRunTests || Boolean(ui?.run),
    objections,
    ui: ui?.report,
  };
  return { gates, report };
}

/** Collects all the evidence about one tree, once the user's pre-commit hook has had its way with it. */
export function runHardGate(context: IssueContext, given: GateInput): Promise<Omit<Gated, 'type'>> {
  const { repository, folder } = context;
  return exclusive(folder.gates, async () => {
    const written = await changedFiles(repository, given.base, given.commit);
    await reachProjects(context, given.base, written);
    const { run, reformatted } = await runPreCommit(context, given, written);
    const input = { ...given, ...reformatted };
    const changed = reformatted ? await changedFiles(repository, input.base, input.commit) : written;
    const isUnchanged = changed.length + input.withheld.length + (input.leftOut?.length ?? 0) === 0;
    if (isUnchanged && !input.mayBeUnchanged)
      return { gates: input.gates, report: { ...BLANK_REPORT, empty: true }, reformatted };
    const ahead = resetAhead(context, input.commit);
    const judged = await judge(context, input, changed, run);
    await ahead;
    requireMendableRefusal(context, run, judged.report);
    const report = { ...judged.report, ...(isUnchanged && { isUnchanged }) };
    return { ...judged, report, reformatted, isKeptApart: isKeptApart(context) };
  });
}
