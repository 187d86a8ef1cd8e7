import type { Trial } from '../../activities/types.js';
import { endOfExperiment } from '../../domain/experiment/end.js';
import { CRASHES_BEFORE_HANDOFF, type Lab, seatsOf } from '../../domain/experiment/lab.js';
import type { Row } from '../../domain/experiment/research.js';
import { tidy } from '../../domain/experiment/statistics.js';
import { exhausted } from '../../domain/run/budget.js';
import { ownerOfRound } from '../../domain/run/rotation.js';
import type { Iterated } from '../../domain/state/experiment.js';
import { askAgent, resultOfEdits, type Speaker } from '../run/ask-agent.js';
import { activities } from '../run/policies.js';
import type { ExperimentRun } from './run.js';
import { stageOf, type Weighed } from './scale.js';
import { weigh } from './weigh.js';

const MOST_REPAIRS = 2;

/** One change, with its repairs, and what the measurements made of it. */
async function tryChange(run: ExperimentRun, lab: Lab): Promise<{ trial: Trial; weighed: Weighed }> {
  const { judge, authors } = seatsOf(run.request);
  const { iterationBudget } = run.request.research;
  const before = { tokens: run.view.tokens ?? 0, costUsd: run.view.costUsd ?? 0 };
  const used = () => ({
    tokens: (run.view.tokens ?? 0) - before.tokens,
    costUsd: (run.view.costUsd ?? 0) - before.costUsd,
  });
  const mayRepair = () =>
    !run.exhaustion &&
    !exhausted({ usd: iterationBudget.costUsd, tokens: iterationBudget.tokens, timeMs: null }, used(), 0);
  const dollarsLeft = (ofRun: number | null) =>
    iterationBudget.costUsd === null
      ? ofRun
      : Math.max(0.01, Math.min(ofRun ?? Number.POSITIVE_INFINITY, iterationBudget.costUsd - used().costUsd));
  const turn = { round: lab.iteration, stage: stageOf(lab.iteration), author: judge, askAgain: false, writes: true };
  const owner: Speaker = { agent: ownerOfRound(authors, lab.iteration), conversation: null };

  let answered = await askAgent(run, { ...turn, role: 'experiment', wanted: owner, from: lab.tip }, (call, attempt) =>
    call.proposeExperiment(run.key, { ...attempt, budgetUsd: dollarsLeft(attempt.budgetUsd) }, lab),
  );
  let trial = resultOfEdits(answered);
  let weighed = await weigh(run, lab, trial, answered.agent);
  const repairs = { crash: 0, guard: 0 };
  for (;;) {
    const breakage = weighed.status !== 'keep' && weighed.breakage;
    if (!breakage || breakage.isBeyondRepair || repairs[breakage.kind]++ >= MOST_REPAIRS || !mayRepair())
      return { trial, weighed };
    const broken = trial;
    const wanted = { agent: answered.agent, conversation: answered.conversation };
    answered = await askAgent(run, { ...turn, role: 'fix', wanted, from: broken.commit }, (call, attempt) =>
      call.repairExperiment(
        run.key,
        { ...attempt, budgetUsd: dollarsLeft(attempt.budgetUsd) },
        { best: lab.tip, hypothesis: broken.hypothesis, breakage },
      ),
    );
    trial = resultOfEdits(answered);
    // A repair that only takes the change back leaves it what it was: broken.
    if (trial.tree === lab.tree) return { trial, weighed };
    if (trial.tree !== broken.tree) weighed = await weigh(run, lab, trial, answered.agent);
  }
}

function rowOf(lab: Lab, trial: Trial, { status, why, metric, notes }: Weighed): Row {
  return {
    iteration: lab.iteration,
    commit: trial.commit.slice(0, 7),
    metric,
    delta: metric === null ? null : tidy(metric - lab.best.mean),
    status,
    description: trial.hypothesis,
    timestamp: new Date().toISOString(),
    notes: [why, ...notes].filter(Boolean).join('; '),
  };
}

async function handOff(run: ExperimentRun, row: Row, output: string): Promise<void> {
  const rows = run.work.recent.slice(-CRASHES_BEFORE_HANDOFF).map((lesson) => ({ ...row, commit: '', ...lesson }));
  await activities('write HANDOFF.md').writeHandoff(run.key, { rows, output });
  const why = `${CRASHES_BEFORE_HANDOFF} crashes in a row; see HANDOFF.md`;
  run.apply({ type: 'handed-off', why });
  await run.callForPerson(why);
  await run.heedPause();
}

/** Keeps the trial or reverts it. */
async function settle(run: ExperimentRun, trial: Trial, weighed: Weighed, row: Row): Promise<Iterated> {
  const { tip, bestCommit, tree } = run.work;
  const input = { best: { tip, bestCommit, tree }, trial: { commit: trial.commit, tree: trial.tree }, row };
  const tips = await activities(`${stageOf(row.iteration)} · ${row.status}`).recordIteration(run.key, input);
  return {
    type: 'iterated',
    row,
    trial: trial.commit,
    tips,
    standing: weighed.status === 'keep' ? weighed.standing : null,
  };
}

export async function iterate(run: ExperimentRun): Promise<void> {
  const lab = { ...run.work, iteration: run.work.iteration + 1 };
  const { trial, weighed } = await tryChange(run, lab);
  const row = rowOf(lab, trial, weighed);
  // Once decided, an iteration is recorded whole: an abort must not leave a row without its revert.
  run.apply(await run.uninterrupted(() => settle(run, trial, weighed, row)));
  run.record({ type: 'iteration', row, metric: run.view.metric });
  if (run.work.misses === 2) run.log('Two attempts in a row were not kept.');
  const isLast = endOfExperiment(run.request, run.work, run.exhaustion) !== null;
  if (run.work.crashes >= CRASHES_BEFORE_HANDOFF && !isLast)
    await handOff(run, row, (weighed.status !== 'keep' && weighed.breakage?.output) || '');
}
