import { baselineRuns, meetsTarget, profileOf } from '../../domain/experiment/keep.js';
import type { Lab } from '../../domain/experiment/lab.js';
import type { Row } from '../../domain/experiment/research.js';
import { feedbackOf, type Scored } from '../../domain/experiment/rubric-score.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import { excerpt, figure } from '../../domain/text/text.js';
import { RunEnded } from '../run/ending.js';
import { activities } from '../run/policies.js';
import { guard, measure, type Subject } from './measure.js';
import type { ExperimentRun } from './run.js';

function refuse({ why, output }: Breakage): never {
  const advice = 'Make it work in a fresh clone: only committed files, and those under `copy`, are there.';
  throw new RunEnded({
    status: 'failed',
    reason: `the baseline does not run: ${why}\n${excerpt(output, 1000)}\n${advice}`,
  });
}

async function calibrate(run: ExperimentRun, commit: string, which: Subject['which']): Promise<Scored[]> {
  const readings: Scored[] = [];
  while (readings.length < baselineRuns(run.request.research)) {
    const measured = await measure(run, { iteration: 0, commit, author: null, which }, readings.length === 0);
    readings.push(measured.kind === 'reading' ? measured.reading : refuse(measured));
  }
  return readings;
}

/** Prepares the workspace, and measures the baseline unless `-c` finds everything as the last run left it. */
export async function openLab(run: ExperimentRun): Promise<void> {
  const { research, resume } = run.request;
  const start = await activities('prepare').prepareExperiment(run.key, run.beginJob('prepare'));
  for (const note of [...research.notices, ...start.notes]) run.note(note);
  const earlier = resume?.lab ?? null;
  const comparable = start.rescored ? null : earlier;
  const { head, fingerprint, bestCommit, tree } = start;
  const place = {
    head,
    fingerprint,
    bestCommit,
    tree,
    tip: start.commit,
    keys: [...(earlier?.keys ?? []), run.key],
    crashes: 0,
  };
  const red = await guard(run, 0, start.commit);
  if (red) refuse(red);
  if (comparable?.tree === tree && comparable.baselineRuns === baselineRuns(research)) {
    const { target } = research.metric;
    const targetMet = target
      ? meetsTarget(research.metric, [{ value: comparable.best.mean, pass: null, others: {} }])
      : comparable.targetMet;
    return run.apply({ type: 'lab-opened', lab: { ...comparable, ...place, targetMet } });
  }

  const holdout = research.holdout ? profileOf(await calibrate(run, start.commit, 'holdout')) : null;
  const readings = await calibrate(run, start.commit, 'evaluator');
  const best = profileOf(readings);
  const lab: Lab = {
    ...place,
    base: earlier?.base ?? start.base,
    best,
    holdout,
    baselineRuns: readings.length,
    baseline: comparable?.baseline ?? best.mean,
    targetMet: meetsTarget(research.metric, readings),
    feedback: feedbackOf(readings),
    iteration: earlier?.iteration ?? 0,
    kept: earlier?.kept ?? 0,
    misses: 0,
    strategy: 0,
    recent: comparable?.recent ?? (start.rescored ? [] : start.earlier),
    nearMisses: [],
    lastChange: null,
  };
  const noise = best.spread > 0 ? `varies by ${figure(best.spread)} over ${readings.length} runs` : 'repeatable';
  const row: Row = {
    iteration: lab.iteration,
    commit: start.commit.slice(0, 7),
    metric: best.mean,
    delta: null,
    status: 'baseline',
    description: start.rescored ? 'new baseline: the evaluator or rubric has changed' : 'baseline',
    timestamp: new Date().toISOString(),
    notes: [readings.at(-1)?.verdict, noise].filter(Boolean).join('; '),
  };
  await activities('baseline · record').recordBaseline(run.key, { row, bestCommit, rescored: start.rescored });
  run.apply({ type: 'lab-opened', lab });
  run.record({ type: 'iteration', row, metric: run.view.metric });
}
