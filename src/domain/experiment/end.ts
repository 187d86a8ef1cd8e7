import type { Ending } from '../run/result.js';
import type { ExperimentRequest, Lab } from './lab.js';

/** With no cap and no budget of the user's, this is what ends a search that has run dry. */
const MOST_MISSES = 50;

/** `-c` adds as many iterations again. */
const doneIn = ({ resume }: ExperimentRequest, lab: Lab) => lab.iteration - (resume?.lab?.iteration ?? 0);

/** How many agents are to work next. */
export function sizeOfWave(request: ExperimentRequest, lab: Lab): number {
  const { parallel, maxIterations } = request.research;
  return Math.min(parallel, (maxIterations ?? Number.POSITIVE_INFINITY) - doneIn(request, lab));
}

/** Null while the search goes on. `exhaustion` says why the budget allows no further call. */
export function endOfExperiment(request: ExperimentRequest, lab: Lab, exhaustion: string | null): Ending | null {
  const { research, settings } = request;
  const { maxIterations } = research;
  const done = doneIn(request, lab);
  if (lab.targetMet) return { status: 'completed', reason: 'the target is met' };
  if (maxIterations !== null && done >= maxIterations) {
    return { status: 'completed', reason: `the cap of ${maxIterations} iterations is reached` };
  }
  if (exhaustion) return { status: 'completed', reason: exhaustion };
  const misses = Math.min(lab.misses, done);
  return maxIterations === null && settings.budget.isDefault && misses >= MOST_MISSES
    ? { status: 'blocked', reason: `nothing was kept in ${misses} iterations` }
    : null;
}
