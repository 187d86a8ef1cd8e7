import { baselineRuns } from '../../domain/experiment/keep.js';
import type { Lab } from '../../domain/experiment/lab.js';
import { hasHoldout, type Row } from '../../domain/experiment/research.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import { spentBetween } from '../../domain/run/spend.js';
import { excerpt } from '../../domain/text/text.js';
import { RunEnded } from '../run/ending.js';
import { activities } from '../run/policies.js';
import { findGuards } from './guard.js';
import type { ExperimentRun } from './run.js';
import { scaleOf } from './weigh.js';

function refuse({ why, output, isAboutFigures }: Breakage): never {
  const advice = 'Make it work in a fresh clone: only committed files, and those under `copy`, are there.';
  const details = [excerpt(output, 1000), isAboutFigures ? '' : advice].filter(Boolean);
  throw new RunEnded({ status: 'failed', reason: [`the baseline does not run: ${why}`, ...details].join('\n') });
}

/** Prepares the workspace, and measures the baseline unless `-c` finds everything as it was and no limit to check. */
export async function openLab(run: ExperimentRun): Promise<void> {
  const { research, resume } = run.request;
  const start = await activities('prepare').prepareExperiment(run.key, run.beginJob('prepare'));
  for (const note of [...research.notices, ...start.notes]) run.note(note);
  const earlier = resume?.lab ?? null;
  const comparable = start.rescored ? null : earlier;
  const { head, fingerprint, bestCommit, tree } = start;
  const guarding = await findGuards(run, start.commit);
  const ofThisRun = {
    ...('guards' in guarding ? guarding : refuse(guarding)),
    head,
    fingerprint,
    bestCommit,
    tree,
    tip: start.commit,
    keys: [...(earlier?.keys ?? []), run.key],
    crashes: 0,
    quickestWaveMs: undefined,
    pending: start.pending ?? [],
  };
  // Without the units of its figures, no new reading could be compared with them.
  const isMeasured =
    comparable?.units && comparable.tree === tree && comparable.baselineRuns === baselineRuns(research);
  if (isMeasured && research.limits.length === 0) {
    const targetMet = scaleOf(run).meetsTarget(run, comparable);
    return run.apply({ type: 'lab-opened', lab: { ...comparable, ...ofThisRun, targetMet } });
  }

  const before = { spend: run.view, elapsedMs: run.elapsedMs };
  const measured = await scaleOf(run).calibrate(run, start.commit, comparable?.units);
  const { rating, notes, runs } = 'rating' in measured ? measured : refuse(measured);
  const { best } = rating;
  const { costUsd, tokens } = spentBetween(before.spend, run.view);
  const lab: Lab = {
    ...ofThisRun,
    ...rating,
    base: earlier?.base ?? start.base,
    baselineRuns: baselineRuns(research),
    baseline: comparable?.baseline ?? best.mean,
    baselinePasses: (comparable ?? rating).baselinePasses,
    baselineCommit: comparable ? comparable.baselineCommit : start.commit,
    keptSinceBaseline: comparable?.keptSinceBaseline ?? 0,
    measurementCost: {
      costUsd: costUsd / runs,
      tokens: tokens / runs,
      timeMs: (run.elapsedMs - before.elapsedMs) / runs,
    },
    gain: null,
    iteration: earlier?.iteration ?? 0,
    kept: earlier?.kept ?? 0,
    misses: 0,
    strategy: 0,
    recent: comparable?.recent ?? (start.rescored ? [] : start.earlier),
    nearMisses: [],
    lastChange: null,
  };
  const row: Row = {
    iteration: lab.iteration,
    commit: start.commit.slice(0, 7),
    metric: best.mean,
    delta: null,
    status: 'baseline',
    description: start.rescored ? 'new baseline: the evaluator or rubric has changed' : 'baseline',
    timestamp: new Date().toISOString(),
    notes: notes.join('; '),
  };
  await activities('baseline · record').recordBaseline(run.key, { row, bestCommit, rescored: start.rescored });
  if (hasHoldout(research))
    for (const note of await activities('baseline · record').notesOfSighted(run.key)) run.note(note);
  run.apply({ type: 'lab-opened', lab });
  run.record({ type: 'iteration', row, metric: run.view.metric });
}
