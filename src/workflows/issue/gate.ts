import { isSameTree } from '../../domain/loop/candidate.js';
import type { Gated } from '../../domain/state/rounds.js';
import { activities } from '../run/policies.js';
import type { IssueRun } from './run.js';

async function runHardGate(run: IssueRun, label: string): Promise<Gated> {
  const { base, head, gates, green, plannedUi, delivery, claim } = run.work;
  const known = green.find((each) => isSameTree(each, head));
  if (known && !head.leftOut) return { type: 'gated', gates, report: known.report };
  await run.heedPause();
  const { commit, tree, withheld, leftOut, flows } = head;
  const told = {
    plannedUi,
    flows,
    guidance: run.state.guidance,
    conflicts: delivery.conflicts,
    mayBeUnchanged: claim !== undefined,
  };
  const input = { base, commit, tree, withheld, leftOut, gates, ...told };
  return { type: 'gated', ...(await activities(label).runHardGate(run.key, { ...input, step: run.beginJob(label) })) };
}

export async function gateHead(run: IssueRun): Promise<void> {
  const { round, head } = run.work;
  const label = `round ${round} · gates`;
  const gated = await runHardGate(run, label);
  run.apply(gated);
  // A `start` that was typed before an upgrade is still following, and reads this list.
  const report = { ...gated.report, weakenings: [] };
  run.record({ type: 'gate', label, round, commit: (gated.reformatted ?? head).commit, report });
}
