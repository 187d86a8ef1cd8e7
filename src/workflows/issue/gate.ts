import { describeGate, type GateReport, isGreen, redRuns } from '../../domain/evidence/gate.js';
import { hasScreenshots } from '../../domain/evidence/ui.js';
import { activities } from '../run/policies.js';
import { type IssueRun, rankHead, remember, type Work } from './work.js';

const GREEN_TREES_KEPT = 20;

async function tryOnBase(run: IssueRun, work: Work, report: GateReport): Promise<void> {
  const isNew = (name: string) => name in work.baseGates && !work.triedOnBase.includes(name);
  const names = redRuns(report)
    .map(({ name }) => name)
    .filter(isNew);
  if (names.length === 0) return;
  const label = `round ${work.round} · ${names.join(', ')} on the base`;
  const red = await activities(label).gateBase(run.key, { step: run.beginJob(label), base: work.base, names });
  work.triedOnBase.push(...names);
  work.redOnBase.push(...red);
  for (const name of red) run.remark(`The ${name} gate was already red on the base.`);
}

/** Runs the hard gate on the head, unless its tree is known to be green. */
export async function gateHead(run: IssueRun, work: Work): Promise<GateReport> {
  const { commit, tree } = work.head;
  const label = `round ${work.round} · gates`;
  let report = work.green.find((known) => known.tree === tree)?.report;
  if (!report) {
    await run.checkpoint();
    const input = {
      step: run.beginJob(label),
      base: work.base,
      commit,
      gates: work.gates,
      plannedUi: work.plannedUi,
      conflicts: work.delivery.conflicts,
    };
    ({ gates: work.gates, report } = await activities(label).runHardGate(run.key, input));
    if (isGreen(report)) work.green = [...work.green, { tree, report }].slice(-GREEN_TREES_KEPT);
    else remember(work, `gates ${describeGate(report)}`);
  }
  work.head = { ...work.head, gate: report };
  if (work.reviewStands && hasScreenshots(report) && !work.head.review?.sawScreenshots) {
    work.head.review = null;
    work.reviewStands = false;
  }
  rankHead(run, work);
  run.record({ type: 'gate', label, round: work.round, commit, report });
  await tryOnBase(run, work, report);
  return report;
}

/** The fixing agent found nothing to change, so the gate itself may be at fault. It gets one more try. */
export async function gateAgain(run: IssueRun, work: Work): Promise<void> {
  const before = work.head.gate ? redRuns(work.head.gate) : [];
  if (before.length === 0 || work.regated === work.head.tree) return;
  work.regated = work.head.tree;
  const { runs } = await gateHead(run, work);
  for (const { name } of runs.filter((now) => now.passed && before.some((red) => red.name === now.name))) {
    run.remark(`The ${name} gate is flaky: it failed and then passed on the same tree.`);
  }
}
