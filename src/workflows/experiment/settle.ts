// Keeps or reverts each change of a wave, and logs it.
import { CRASHES_BEFORE_HANDOFF } from '../../domain/experiment/lab.js';
import type { Row } from '../../domain/experiment/research.js';
import { tidy } from '../../domain/experiment/statistics.js';
import { describeAudit } from '../../domain/experiment/trial.js';
import { activities } from '../run/policies.js';
import { type Entrant, type Placed, proposalOf } from './entrant.js';
import type { ExperimentRun } from './run.js';
import { discard, stageOf } from './scale.js';

function rowOf(iteration: number, { audit }: Entrant, { trial, before, weighed }: Placed): Row {
  const { status, why, metric, notes } = weighed;
  const litter =
    trial.litter?.length && `left out, as outside the allowed files: ${trial.litter.slice(0, 5).join(', ')}`;
  return {
    iteration,
    commit: trial.commit.slice(0, 7),
    metric,
    delta: metric === null ? null : tidy(metric - before),
    status,
    description: trial.hypothesis,
    timestamp: new Date().toISOString(),
    notes: [why, status === 'keep' && audit && describeAudit(audit), litter, ...notes].filter(Boolean).join('; '),
  };
}

/** A change that the run ended too soon to judge is logged as a discard, and left for `-c`. */
function unjudged(run: ExperimentRun, { placed, trial, base }: Entrant, cutShortBy: string): Placed {
  const why = `not judged to the end, since ${cutShortBy}; -c takes it up`;
  return { trial, base, before: run.work.best.mean, ...placed, weighed: discard(why, placed?.weighed) };
}

/** Logs the entrants in their order. The `kept` fill the winners' rows in the order in which they build on each other. */
export async function settle(
  run: ExperimentRun,
  entrants: Entrant[],
  kept: Entrant[],
  cutShortBy: string,
): Promise<void> {
  const next = [...kept];
  const rows = entrants.map((slot) => {
    const entrant = (kept.includes(slot) && next.shift()) || slot;
    const isJudged = kept.includes(entrant) || entrant.placed?.weighed.status !== 'keep';
    const final = isJudged ? entrant.placed : null;
    return { entrant, placed: final ?? unjudged(run, entrant, cutShortBy), isLeft: !final };
  });
  for (const [index, { entrant, placed }] of rows.entries()) {
    const { tip, bestCommit, tree, iteration } = run.work;
    const { trial, base, weighed } = placed;
    const row = rowOf(iteration + 1, entrant, placed);
    const input = { best: { tip, bestCommit, tree }, trial: { commit: trial.commit, tree: trial.tree, base }, row };
    const tips = await activities(`${stageOf(row.iteration)} · ${row.status}`).recordIteration(run.key, input);
    const pending = rows.flatMap((other, at) => (other.isLeft || at > index ? proposalOf(other.entrant) : []));
    const rating = weighed.status === 'keep' ? weighed.rating : null;
    const isCheat = entrant.audit?.genuine === false;
    run.apply({ type: 'iterated', row, isCheat, change: { from: base, to: trial.commit }, pending, tips, rating });
    run.record({ type: 'iteration', row, metric: run.view.metric });
    if (run.work.misses === 2) run.log('Two attempts in a row were not kept.');
  }
}

export async function handOff(run: ExperimentRun, entrants: Entrant[]): Promise<void> {
  const { weighed } = entrants.at(-1)?.placed ?? {};
  const output = (weighed?.status !== 'keep' && weighed?.breakage?.output) || '';
  const rows = run.work.recent
    .slice(-CRASHES_BEFORE_HANDOFF)
    .map((lesson) => ({ commit: '', delta: null, timestamp: '', ...lesson }));
  await activities('write HANDOFF.md').writeHandoff(run.key, { rows, output });
  const why = `${CRASHES_BEFORE_HANDOFF} crashes in a row; see HANDOFF.md`;
  run.apply({ type: 'handed-off', why });
  await run.callForPerson(why);
  await run.heedPause();
}
