import type { Trial } from '../../activities/types.js';
import { endOfExperiment } from '../../domain/experiment/end.js';
import { meetsTarget, profileOf } from '../../domain/experiment/keep.js';
import { CRASHES_BEFORE_HANDOFF, type Lab, learn, seatsOf } from '../../domain/experiment/lab.js';
import type { Row } from '../../domain/experiment/research.js';
import { feedbackOf } from '../../domain/experiment/rubric-score.js';
import { tidy } from '../../domain/experiment/statistics.js';
import { ownerOfRound } from '../../domain/run/rotation.js';
import { exhausted } from '../../domain/run/spend.js';
import { figure } from '../../domain/text/text.js';
import { type Answered, askAgent, type Speaker } from '../run/ask-agent.js';
import { activities } from '../run/policies.js';
import { type ExperimentRun, publish } from './lab.js';
import { stageOf } from './measure.js';
import { type Weighed, weigh } from './weigh.js';

const MOST_REPAIRS = 2;

function trialOf({ answer }: Answered<Trial>): Trial {
  if (answer.kind === 'invalid') throw new Error(`An experiment's answer cannot be invalid: ${answer.why}`);
  return answer.value;
}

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
  let trial = trialOf(answered);
  let weighed = await weigh(run, lab, trial, answered.agent);
  const repairs = { crash: 0, guard: 0 };
  for (;;) {
    const { breakage } = weighed;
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
    trial = trialOf(answered);
    // A repair that only takes the change back leaves it what it was: broken.
    if (trial.tree === lab.tree) return { trial, weighed };
    if (trial.tree !== broken.tree) weighed = await weigh(run, lab, trial, answered.agent);
  }
}

function rowOf(lab: Lab, trial: Trial, { status, why, readings }: Weighed): Row {
  const metric = readings.length > 0 ? profileOf(readings).mean : null;
  const others = Object.entries(readings.at(-1)?.others ?? {}).map(([name, value]) => `${name}=${figure(value)}`);
  return {
    iteration: lab.iteration,
    commit: trial.commit.slice(0, 7),
    metric,
    delta: metric === null ? null : tidy(metric - lab.best.mean),
    status,
    description: trial.hypothesis,
    timestamp: new Date().toISOString(),
    notes: [readings.at(-1)?.verdict, why, ...others].filter(Boolean).join('; '),
  };
}

async function handOff(run: ExperimentRun, lab: Lab, row: Row, output: string): Promise<void> {
  const rows = lab.recent.slice(-CRASHES_BEFORE_HANDOFF).map((lesson) => ({ ...row, commit: '', ...lesson }));
  await activities('write HANDOFF.md').writeHandoff(run.key, { rows, output });
  lab.crashes = 0;
  run.state.paused = true;
  const reason = `${CRASHES_BEFORE_HANDOFF} crashes in a row; see HANDOFF.md`;
  await run.callForPerson(reason);
  await run.checkpoint(reason);
}

export async function iterate(run: ExperimentRun, lab: Lab): Promise<void> {
  const { metric } = run.request.research;
  lab.iteration++;
  const { trial, weighed } = await tryChange(run, lab);
  const row = rowOf(lab, trial, weighed);
  const { tip, bestCommit, tree } = lab;
  const input = { best: { tip, bestCommit, tree }, trial: { commit: trial.commit, tree: trial.tree }, row };
  // Once decided, an iteration is recorded whole: an abort must not leave a row without its revert.
  await run.uninterrupted(async () => {
    const tips = await activities(`${stageOf(lab.iteration)} · ${row.status}`).recordIteration(run.key, input);
    Object.assign(lab, tips, learn(lab, metric, row), { lastChange: { from: tip, to: trial.commit } });
    if (row.status === 'keep') {
      const { readings, holdout = null } = weighed;
      const targetMet = meetsTarget(metric, readings);
      Object.assign(lab, {
        best: profileOf(readings, lab.best),
        holdout,
        targetMet,
        feedback: feedbackOf(readings),
      });
    }
    publish(run, lab);
    run.record({ type: 'iteration', row, metric: run.view.metric });
  });
  if (lab.misses === 2) run.say('Two attempts in a row were not kept.');
  const isLast = endOfExperiment(run.request, lab, run.exhaustion) !== null;
  if (lab.crashes >= CRASHES_BEFORE_HANDOFF && !isLast) await handOff(run, lab, row, weighed.breakage?.output ?? '');
}
