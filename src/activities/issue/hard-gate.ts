import { changedFiles, type FileChange, unifiedDiff } from '../../adapters/git/diffs.js';
import { BLANK_REPORT, type GateReport, type Gates } from '../../domain/evidence/gate.js';
import { isUiOn } from '../../domain/evidence/ui.js';
import type { Withheld } from '../../domain/loop/withheld.js';
import { patchesOf } from '../../domain/text/diff.js';
import { exclusive } from '../../system/exclusive.js';
import { writeAtomically } from '../../system/files.js';
import { reachAt } from '../evidence/exam.js';
import { type Place, runHead } from '../evidence/head.js';
import { headRecord } from '../evidence/probes.js';
import { withheldEdits } from '../evidence/reading.js';
import { conflictMarkers, largeFiles, strayLinks } from '../evidence/unshippable.js';
import { weigh } from '../evidence/weigh.js';
import { type RunContext, workspaceOf } from '../run/context.js';
import { deletedTestPages, runUiGate } from './ui-gate.js';

export interface GateInput extends Place {
  tree: string;
  withheld: Withheld[];
  plannedUi: boolean;
  /** Files that a merge left in conflict. */
  conflicts: string[];
}

async function readChange(
  context: RunContext,
  { base, commit, conflicts, withheld }: GateInput,
  changed: FileChange[],
) {
  const { repository: git } = context;
  const objections = [
    ...(await conflictMarkers(git, commit, conflicts)),
    ...(await strayLinks(git, commit, changed)),
    ...(await largeFiles(git, changed)),
  ];
  return {
    changed,
    objections,
    patches: objections.length > 0 ? [] : patchesOf(await unifiedDiff(git, base, commit)),
    reach: await reachAt(git, base, Object.values(workspaceOf(context).gates)),
    suspicions: await withheldEdits(git, withheld),
  };
}

/** Collects all the evidence about one tree. */
export function runHardGate(context: RunContext, input: GateInput): Promise<{ gates: Gates; report: GateReport }> {
  const { settings } = context.request;
  return exclusive(context.folder.gates, async () => {
    const changed = await changedFiles(context.repository, input.base, input.commit);
    if (changed.length + input.withheld.length === 0)
      return { gates: input.gates, report: { ...BLANK_REPORT, empty: true } };
    const look = async () => ({
      ui: isUiOn(settings.ui, input.plannedUi) ? await runUiGate(context, `${input.step}-ui`) : null,
    });
    const reading = readChange(context, input, changed);
    // The checkout stays held until the gates are done, even if the reading fails.
    reading.catch(() => {});
    const { gates, runs, seen, objections: rewriting } = await runHead(context, input, look);
    writeAtomically(headRecord(context, input.tree), JSON.stringify(runs.map(({ head }) => head)));
    const change = await reading;
    const [ui, objections] = [seen?.ui, [...change.objections, ...rewriting]];
    const suspicions = [...change.suspicions, ...(ui ? deletedTestPages(settings, changed) : [])];
    const isRed = objections.length > 0 || ui?.run?.passed === false;
    const weighed = await weigh(context, { ...input, gates }, { ...change, suspicions, isRed }, runs);
    const report = {
      ...weighed,
      empty: false,
      runs: [...weighed.runs, ...(ui?.run ? [ui.run] : [])],
      remarks: [...weighed.remarks, ...(ui?.remarks ?? [])],
      hasRunTests: weighed.hasRunTests || Boolean(ui?.run),
      objections,
      ui: ui?.report,
    };
    return { gates, report };
  });
}
