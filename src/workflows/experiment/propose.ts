// The paid calls that write: an experiment, and its repairs.
import { sizeOfWave } from '../../domain/experiment/end.js';
import { judgeAndAuthors } from '../../domain/experiment/lab.js';
import type { Trial } from '../../domain/experiment/trial.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import { exhausted } from '../../domain/run/budget.js';
import { ownerOfRound } from '../../domain/run/rotation.js';
import { addSpend, NO_SPEND, type Spend } from '../../domain/run/spend.js';
import { askAgent, type Call, resultOfEdits, type Turn } from '../run/ask-agent.js';
import { RunEnded } from '../run/ending.js';
import { quickActivities } from '../run/policies.js';
import { sideBySide } from '../run/side-by-side.js';
import { type Entrant, entrantOf, publishPending } from './entrant.js';
import type { ExperimentRun } from './run.js';
import { stageOf } from './scale.js';

const MOST_REPAIRS = 2;
/** A call that is made at all needs some money to work with. */
const LEAST_CALL_USD = 0.01;

interface Broken {
  entrant: Entrant;
  breakage: Breakage;
}

/** One call, within what `spent` leaves of the budget of one experiment. */
async function write(
  run: ExperimentRun,
  turn: Pick<Turn, 'role' | 'round' | 'wanted' | 'from' | 'lane'>,
  spent: Spend,
  call: Call<Trial>,
) {
  const { costUsd } = run.request.research.iterationBudget;
  const { judge } = judgeAndAuthors(run.request);
  let spend = spent;
  const whole = { ...turn, stage: stageOf(turn.round), author: judge, askAgain: false, writes: true };
  const answered = await askAgent(run, whole, async (activities, attempt) => {
    const left = costUsd === null ? null : Math.max(LEAST_CALL_USD, costUsd - (spend.costUsd ?? 0));
    const budgetUsd = left === null ? attempt.budgetUsd : Math.min(left, attempt.budgetUsd ?? left);
    const outcome = await call(activities, { ...attempt, budgetUsd });
    spend = addSpend(spend, outcome.usage);
    return outcome;
  });
  return { trial: resultOfEdits(answered), author: answered.agent, conversation: answered.conversation, spend };
}

/** Has the agents of one wave work at once. Each entrant is added as it comes, since another's call may end the run. */
export async function propose(run: ExperimentRun, entrants: Entrant[]): Promise<void> {
  const lab = run.work;
  const { quickestWaveMs = 0 } = lab;
  if (run.withinTime(quickestWaveMs) < quickestWaveMs)
    throw new RunEnded({ status: 'completed', reason: 'the time budget does not cover another iteration' });
  const { authors } = judgeAndAuthors(run.request);
  const since = run.elapsedMs;
  // A wave whose calls began before the run was carried over seems quicker than it was.
  const isTimedWhole = run.state.begun.length === 0;
  const rounds = Array.from({ length: sizeOfWave(run.request, lab) }, (_, index) => lab.iteration + index + 1);
  await sideBySide(rounds, rounds.length, async (round, lane) => {
    const wanted = { agent: ownerOfRound(authors, round), conversation: null };
    const made = await write(
      run,
      { role: 'experiment', round, wanted, from: lab.tip, lane },
      NO_SPEND,
      (call, attempt) => call.proposeExperiment(run.key, attempt, lab, lane.of),
    );
    entrants.push({ ...entrantOf(run, { ...made, base: lab.tip, audit: null }, lane.index), ...made });
    entrants.sort((a, b) => a.lane - b.lane);
    publishPending(run, entrants);
  });
  const ms = run.elapsedMs - since;
  if (isTimedWhole && ms < (lab.quickestWaveMs ?? Number.POSITIVE_INFINITY))
    run.apply({ type: 'quickest-wave-seen', ms });
}

/** What an earlier run has paid for, on top of the present best. One that no longer fits there is left out. */
export async function takeUpPending(run: ExperimentRun, entrants: Entrant[]): Promise<void> {
  const { pending, tip } = run.work;
  for (const proposal of pending) {
    const trial = await quickActivities('take up a paid change').putOnTop(run.key, proposal, tip, Date.now());
    if (!trial)
      run.note(
        `"${proposal.trial.hypothesis}" was not judged: its commit ${proposal.trial.commit.slice(0, 7)} conflicts with the best.`,
      );
    // What was never committed cannot be inspected again.
    if (trial && !proposal.trial.trespass)
      entrants.push(entrantOf(run, { ...proposal, trial, base: tip }, entrants.length));
  }
  publishPending(run, entrants);
}

function breakageToRepair(run: ExperimentRun, { placed, repairs, spend }: Entrant) {
  const breakage = placed?.weighed.status !== 'keep' && placed?.weighed.breakage;
  if (!breakage || breakage.isBeyondRepair || repairs[breakage.kind] >= MOST_REPAIRS || run.exhaustion) return null;
  const { costUsd, tokens } = run.request.research.iterationBudget;
  return exhausted({ usd: costUsd, tokens, timeMs: null }, spend, 0) ? null : breakage;
}

export function brokenAmong(run: ExperimentRun, entrants: Entrant[]): Broken[] {
  return entrants.flatMap((entrant) => {
    const breakage = breakageToRepair(run, entrant);
    return breakage ? [{ entrant, breakage }] : [];
  });
}

/** Has each author mend what its change broke. */
export async function repair(run: ExperimentRun, broken: Broken[], entrants: Entrant[]): Promise<void> {
  await sideBySide(broken, broken.length, async ({ entrant, breakage }, { of }) => {
    const { trial: before, author, conversation, iteration, base } = entrant;
    // A conversation goes on only in the folder where it began.
    const turn = {
      round: iteration,
      wanted: { agent: author, conversation },
      from: before.commit,
      lane: { index: entrant.lane, of },
    };
    const input = { best: base, hypothesis: before.hypothesis, breakage, guards: run.work.guards };
    const made = await write(run, { ...turn, role: 'fix' }, entrant.spend, (call, attempt) =>
      call.repairExperiment(run.key, attempt, input),
    );
    // A repair that only takes the change back leaves it what it was: broken.
    const isGivenUp = made.trial.tree === run.work.tree;
    entrant.repairs[breakage.kind] += isGivenUp ? MOST_REPAIRS : 1;
    const isNew = !isGivenUp && made.trial.tree !== before.tree;
    Object.assign(
      entrant,
      made,
      isNew ? { alone: null, placed: null, tried: new Map(), audit: null, isApproved: null } : { trial: before },
    );
    publishPending(run, entrants);
  });
}
