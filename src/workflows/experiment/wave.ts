import { endOfExperiment, sizeOfWave } from '../../domain/experiment/end.js';
import { CRASHES_BEFORE_HANDOFF } from '../../domain/experiment/lab.js';
import type { Ending } from '../../domain/run/result.js';
import { asEnding } from '../run/ending.js';
import { clear, isCleared } from './clear.js';
import { holdBack } from './confirm.js';
import type { Entry } from './entry.js';
import { brokenAmong, propose, repair, takeUpPending } from './propose.js';
import type { ExperimentRun } from './run.js';
import { handOff, settle } from './settle.js';
import { stackUp, weighAlone } from './weigh.js';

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

/** Fills `stack` with the winners, in the order in which they build on each other, until all of those are cleared. */
async function judge(run: ExperimentRun, entries: Entry[], stack: Entry[]): Promise<void> {
  let mayRepair = true;
  const hasRepaired = async () => {
    const broken = mayRepair ? brokenAmong(run, entries) : [];
    if (broken.length === 0) return false;
    holdBack(run, entries.length);
    // A repair that cannot be paid for must not cost the winners their audit.
    mayRepair = !(await endingIn(run, repair(run, broken, entries)));
    holdBack(run, 0);
    return true;
  };
  for (;;) {
    await weighAlone(run, entries);
    if (await hasRepaired()) continue;
    await stackUp(run, entries, stack);
    if (await hasRepaired()) continue;
    await clear(run, stack, entries);
    if (stack.every((entry) => isCleared(run, entry))) return;
  }
}

/**
 * One iteration for each agent that works at once. Measuring begins when the last has ended, so that none disturbs it.
 * Returns the run's ending, if the wave was cut short.
 */
export async function searchOneWave(run: ExperimentRun): Promise<Ending | null> {
  const [entries, stack]: [Entry[], Entry[]] = [[], []];
  holdBack(run, sizeOfWave(run.request, run.work));
  const unfunded = await endingIn(run, (run.work.pending.length > 0 ? takeUpPending : propose)(run, entries));
  holdBack(run, 0);
  const cutShort = await endingIn(run, judge(run, entries, stack));
  // Where the wave was cut short, the bottom of the stack may still have passed everything.
  const kept = stack.filter((_, at) => stack.slice(0, at + 1).every((entry) => isCleared(run, entry)));
  // Once decided, a wave is recorded whole: an abort must not leave a row without its revert.
  await run.uninterrupted(() => settle(run, entries, kept, cutShort?.reason ?? ''));
  const ending = cutShort ?? unfunded;
  const isLast = ending ?? endOfExperiment(run.request, run.work, run.exhaustion);
  if (run.work.crashes >= CRASHES_BEFORE_HANDOFF && !isLast) await handOff(run, entries);
  return ending;
}
