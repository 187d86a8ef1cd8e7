import { redRuns } from '../../domain/evidence/gate.js';
import type { IssueEvent } from '../../domain/state/issue.js';
import type { Gated } from '../../domain/state/rounds.js';
import { activities } from '../run/policies.js';
import type { IssueRun } from './run.js';

async function runHardGate(run: IssueRun, label: string): Promise<Gated> {
  const { base, head, gates, green, plannedUi, delivery } = run.work;
  const known = green.find(({ tree }) => tree === head.tree);
  if (known) return { type: 'gated', gates, report: known.report };
  await run.heedPause();
  const input = { base, commit: head.commit, gates, plannedUi, conflicts: delivery.conflicts };
  return { type: 'gated', ...(await activities(label).runHardGate(run.key, { ...input, step: run.beginJob(label) })) };
}

async function gateBase(run: IssueRun, names: string[]): Promise<IssueEvent> {
  const { round, base } = run.work;
  const label = `round ${round} · ${names.join(', ')} on the base`;
  const red = await activities(label).gateBase(run.key, { step: run.beginJob(label), base, names });
  return { type: 'base-gated', names, red: red.map(({ name }) => name) };
}

/** Gates the head, and tries each gate that is red for the first time on the base as well. */
export async function gateHead(run: IssueRun): Promise<void> {
  const { round, head, baseGates, triedOnBase } = run.work;
  const label = `round ${round} · gates`;
  const gated = await runHardGate(run, label);
  run.apply(gated);
  run.record({ type: 'gate', label, round, commit: head.commit, report: gated.report });
  const untried = redRuns(gated.report)
    .map(({ name }) => name)
    .filter((name) => name in baseGates && !triedOnBase.includes(name));
  if (untried.length > 0) run.apply(await gateBase(run, untried));
}
