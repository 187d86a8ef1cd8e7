import { endOfExperiment, sizeOfWave } from '../../domain/experiment/end.js';
import { CRASHES_BEFORE_HANDOFF } from '../../domain/experiment/lab.js';
import type { Ending } from '../../domain/run/result.js';
import { asEnding } from '../run/ending.js';
import { isCleared, seekClearance } from './clearance.js';
import { holdBack } from './confirm.js';
import type { Entrant } from './entrant.js';
import { brokenAmong, propose, repair, takeUpPending } from './propose.js';
import type { ExperimentRun } from './run.js';
import { handOff, settle } from './settle.js';
import { chainWinners, weighAlone } from './weigh.js';

/** How the run is to end, if a step cannot go on. A budget that runs out in a wave is as ordinary an end as between two. */
function endingIn(run: ExperimentRun, step: Promise<unknown>): Promise<Ending | null> {
  return step.then(
    () => null,
    (error) => {
      const ending = asEnding(error);
      return ending.status === 'blocked' && run.exhaustion ? { ...ending, status: 'completed' } : ending;
    },
  );
}

/** Fills `chain` with the winners, in the order in which they build on each other, until all of those are cleared. */
async function judgeWave(run: ExperimentRun, entrants: Entrant[], chain: Entrant[]): Promise<void> {
  let mayRepair = true;
  const hasRepaired = async () => {
    const broken = mayRepair ? brokenAmong(run, entrants) : [];
    if (broken.length === 0) return false;
    holdBack(run, entrants.length);
    // A repair that cannot be paid for must not cost the winners their audit.
    mayRepair = !(await endingIn(run, repair(run, broken, entrants)));
    holdBack(run, 0);
    return true;
  };
  for (;;) {
    await weighAlone(run, entrants);
    if (await hasRepaired()) continue;
    await chainWinners(run, entrants, chain);
    if (await hasRepaired()) continue;
    await seekClearance(run, chain, entrants);
    if (chain.every((entrant) => isCleared(run, entrant))) return;
  }
}

/**
 * One iteration for each agent that works at once. Measuring begins when the last has ended, so that none disturbs it.
 * Returns the run's ending, if the wave was cut short.
 */
export async function searchOneWave(run: ExperimentRun): Promise<Ending | null> {
  const [entrants, chain]: [Entrant[], Entrant[]] = [[], []];
  holdBack(run, sizeOfWave(run.request, run.work));
  const unfunded = await endingIn(run, (run.work.pending.length > 0 ? takeUpPending : propose)(run, entrants));
  holdBack(run, 0);
  const cutShort = await endingIn(run, judgeWave(run, entrants, chain));
  // Where the wave was cut short, the first winners of the chain may still have passed everything.
  const kept = chain.filter((_, at) => chain.slice(0, at + 1).every((entrant) => isCleared(run, entrant)));
  // Once decided, a wave is recorded whole: an abort must not leave a row without its revert.
  await run.uninterrupted(() => settle(run, entrants, kept, cutShort?.reason ?? ''));
  const ending = cutShort ?? unfunded;
  const isLast = ending ?? endOfExperiment(run.request, run.work, run.exhaustion);
  if (run.work.crashes >= CRASHES_BEFORE_HANDOFF && !isLast) await handOff(run, entrants);
  return ending;
}
