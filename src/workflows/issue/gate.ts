import type { Car } from '../../domain/delivery/train.js';
import { isSameTree } from '../../domain/loop/candidate.js';
import { afterRegating, afterTakingIn } from '../../domain/state/delivery.js';
import type { Gated } from '../../domain/state/rounds.js';
import type { Work } from '../../domain/state/work.js';
import { activities } from '../run/policies.js';
import type { IssueRun } from './run.js';

function gateInput(run: IssueRun, { base, head, gates, plannedUi, delivery, whyAlreadyDone }: Work, label: string) {
  const { commit, tree, withheld, leftOut, flows } = head;
  const told = {
    wantsUi: plannedUi,
    flows,
    guidance: run.state.guidance,
    conflicts: delivery.conflicts,
    mayBeUnchanged: whyAlreadyDone !== undefined,
  };
  return { base, commit, tree, withheld, leftOut, gates, ...told, step: run.beginJob(label) };
}

async function runHardGate(run: IssueRun, label: string): Promise<Gated> {
  const { head, gates, green } = run.work;
  const known = green.find((each) => isSameTree(each, head));
  if (known && !head.leftOut) return { type: 'gated', gates, report: known.report };
  await run.heedPause();
  return { type: 'gated', ...(await activities(label).runHardGate(run.key, gateInput(run, run.work, label))) };
}

function record(run: IssueRun, { round, head }: Work, label: string, { report, reformatted }: Gated): void {
  run.record({ type: 'gate', label, round, commit: (reformatted ?? head).commit, report });
}

export async function gateHead(run: IssueRun): Promise<void> {
  const { work } = run;
  const label = `round ${work.round} · gates`;
  const gated = await runHardGate(run, label);
  run.apply(gated);
  record(run, work, label, gated);
}

/** Whether the change would stay accepted if the changes ahead of it were in the target. The run's work stays as it is. */
export async function passesGates(run: IssueRun, car: Car): Promise<boolean> {
  const work = afterTakingIn(run.work, { ...car, type: 'took-in', what: 'the train', foreign: null, conflicts: [] });
  const label = `round ${work.round} · gates in the merge train`;
  const gated: Gated = { type: 'gated', ...(await activities(label).gateCar(run.key, gateInput(run, work, label))) };
  record(run, work, label, gated);
  return !gated.reformatted && afterRegating(work, gated).accepted;
}
