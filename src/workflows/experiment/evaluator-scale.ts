import {
  baselineRuns,
  decideKeep,
  isLoss,
  meetsTarget,
  type Pair,
  pairsToMeasure,
  profileOf,
} from '../../domain/experiment/keep.js';
import { brokenLimit } from '../../domain/experiment/limits.js';
import type { Reading } from '../../domain/experiment/research.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import { figure } from '../../domain/text/text.js';
import { measure, type Subject } from './measure.js';
import type { ExperimentRun } from './run.js';
import { crash, discard, type Scale, stageOf } from './scale.js';

async function series(run: ExperimentRun, commit: string, which: Subject['which']): Promise<Reading[] | Breakage> {
  const readings: Reading[] = [];
  while (readings.length < baselineRuns(run.request.research)) {
    const measured = await measure(
      run,
      { stage: stageOf(0), commit, which, units: readings[0]?.units },
      readings.length === 0,
    );
    if (measured.kind !== 'reading') return measured;
    readings.push(measured.reading);
  }
  return readings;
}

/** Fresh measurements of the best and the candidate, taking turns at going first so that drift favours neither. */
async function measurePairs(run: ExperimentRun, candidate: Subject, best: string): Promise<Pair[] | Breakage> {
  const wanted = pairsToMeasure(run.request.research);
  run.log(`${candidate.stage} · ${candidate.which}: ${wanted} fresh pairs against the best …`);
  const pairs = [];
  for (let index = 0; index < wanted; index++) {
    const readings = new Map<string, Reading>();
    for (const commit of index % 2 === 0 ? [best, candidate.commit] : [candidate.commit, best]) {
      const measured = await measure(run, { ...candidate, commit }, false);
      if (measured.kind !== 'reading')
        return commit === best
          ? { ...measured, why: `on the best commit, ${measured.why}`, isBeyondRepair: true }
          : measured;
      readings.set(commit, measured.reading);
    }
    const [ours, theirs] = [readings.get(candidate.commit), readings.get(best)];
    if (ours && theirs) pairs.push({ candidate: ours, best: theirs });
  }
  return pairs;
}

export const evaluatorScale: Scale = {
  async calibrate(run, commit) {
    const { research } = run.request;
    const unseen = research.holdout ? await series(run, commit, 'holdout') : null;
    if (unseen && !Array.isArray(unseen)) return unseen;
    const readings = await series(run, commit, 'evaluator');
    if (!Array.isArray(readings)) return readings;
    const best = profileOf(readings);
    const units = { evaluator: readings[0]?.units ?? {}, holdout: unseen?.[0]?.units ?? {} };
    const targetMet = meetsTarget(research.metric, readings);
    const noise = best.spread > 0 ? `varies by ${figure(best.spread)} over ${readings.length} runs` : 'repeatable';
    return {
      standing: {
        best,
        holdout: unseen && profileOf(unseen),
        units,
        baselinePasses: readings[0]?.pass === true,
        targetMet,
        feedback: [],
      },
      notes: [noise],
    };
  },

  async weigh(run, { iteration, commit, netLines }, best) {
    const { research } = run.request;
    const before = best.standing;
    const subject = { stage: stageOf(iteration), commit, which: 'evaluator', units: before.units?.evaluator } as const;
    const measured = await measure(run, subject);
    if (measured.kind !== 'reading') return crash(measured);
    let readings = [measured.reading];
    let pairs: Pair[] = [];
    let control: number | undefined;
    for (;;) {
      const decision = decideKeep(research, { best: before.best, first: measured.reading, control, pairs, netLines });
      if (decision.kind === 'measure-best') {
        const again = await measure(run, { ...subject, commit: best.commit }, false);
        control = again.kind === 'reading' ? again.reading.value : before.best.mean;
        continue;
      }
      if (decision.kind === 'measure-pairs') {
        const fresh = await measurePairs(run, subject, best.commit);
        if (!Array.isArray(fresh)) return crash(fresh);
        pairs = fresh;
        readings = fresh.map(({ candidate }) => candidate);
        continue;
      }
      const profile = profileOf(readings, before.best);
      const notes = Object.entries(readings.at(-1)?.others ?? {}).map(([name, value]) => `${name}=${figure(value)}`);
      const found = { metric: profile.mean, notes };
      const objection = brokenLimit(research.limits, readings) ?? (decision.kind === 'discard' ? decision.why : null);
      if (objection) return discard(objection, found);
      const standing = { ...before, best: profile, targetMet: meetsTarget(research.metric, readings) };
      return { ...found, status: 'keep', why: decision.why, standing };
    }
  },

  /** Nothing of the holdout's output goes further. */
  async weighUnseen(run, { iteration, commit }, best, won) {
    const { holdout, units } = best.standing;
    if (!holdout) return won;
    const subject = { stage: stageOf(iteration), commit, which: 'holdout', units: units?.holdout } as const;
    const once = async () => {
      const measured = await measure(run, subject);
      return measured.kind === 'reading'
        ? [{ candidate: measured.reading, best: { value: holdout.mean, pass: null, others: {} } }]
        : measured;
    };
    const pairs = await (holdout.spread > 0 ? measurePairs(run, subject, best.commit) : once());
    if (!Array.isArray(pairs))
      return discard(`the holdout crashed${pairs.isBeyondRepair ? ' on the best commit' : ''}`, won);
    if (isLoss(run.request.research.metric, pairs)) return discard('the holdout contradicts it', won);
    const readings = pairs.map(({ candidate }) => candidate);
    return { ...won, standing: { ...won.standing, holdout: profileOf(readings, holdout) } };
  },

  confirm: async () => ({ kind: 'crash', why: 'not measured', output: '' }),
  runsToConfirm: () => 0,
};
