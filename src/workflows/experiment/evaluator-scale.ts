import type { Measured } from '../../activities/types.js';
import { gainOf, measureGain, runsForGain, type Values } from '../../domain/experiment/final-measurement.js';
import type { Inquiry } from '../../domain/experiment/inquiry.js';
import { measureBaseline, meetsTarget, weighChange, weighOnHoldout } from '../../domain/experiment/keep.js';
import { brokenLimit } from '../../domain/experiment/limits.js';
import { habitsOf } from '../../domain/experiment/output-signs.js';
import { profileOf } from '../../domain/experiment/profile.js';
import type { Rating } from '../../domain/experiment/rating.js';
import type { Reading } from '../../domain/experiment/research.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import { figure } from '../../domain/text/text.js';
import { type Measurement, measure } from './measure.js';
import type { ExperimentRun } from './run.js';
import { crash, discard, type Scale, stageOf } from './scale.js';

type Read = Extract<Measured, { kind: 'reading' }>;

const isRead = (result: { kind: string }): result is Read => result.kind === 'reading';

/** Takes the readings that a rule asks for, until it has its conclusion or `read` gives something else. */
async function follow<Version, Conclusion, Stop extends { kind: string }>(
  inquiry: Inquiry<Version, Conclusion>,
  read: (version: Version, taken: number) => Promise<Read | Stop>,
): Promise<{ kind: 'found'; conclusion: Conclusion } | Stop> {
  let step = inquiry.next();
  for (let taken = 0; !step.done; taken++) {
    const result = await read(step.value, taken);
    if (!isRead(result)) return result;
    step = inquiry.next(result.reading);
  }
  return { kind: 'found', conclusion: step.value };
}

export async function readBaseline(
  run: ExperimentRun,
  commit: string,
  which: Measurement['which'],
  earlier: Rating['units'],
): Promise<Reading[] | Breakage> {
  let units = earlier?.[which];
  const result = await follow<'best', Reading[], Breakage>(measureBaseline(run.request.research), async (_, taken) => {
    const measured = await measure(run, { stage: stageOf(0), commit, which, units }, taken === 0);
    if (measured.kind === 'reading' && taken === 0) units = measured.reading.units;
    return measured;
  });
  return result.kind === 'found' ? result.conclusion : result;
}

/** Reads the change, or the `rival` commit if one is given. No repair of the change can mend a crash of its rival. */
async function readEither(
  run: ExperimentRun,
  measurement: Measurement,
  rival: string | null,
  taken: number,
): Promise<Measured> {
  if (taken === 2) run.log(`${measurement.stage} · ${measurement.which}: measuring on until the answer is clear …`);
  const measured = await measure(run, { ...measurement, commit: rival ?? measurement.commit }, taken === 0);
  return measured.kind === 'reading' || rival === null
    ? measured
    : { ...measured, why: `on the best commit, ${measured.why}`, isBeyondRepair: true };
}

/** What readings have shown of the noise holds whatever becomes of the change. */
function learn(run: ExperimentRun, commit: string, learned: Partial<Pick<Rating, 'best' | 'holdout'>>): void {
  if (commit === run.work.tip) run.apply({ type: 'best-read-again', learned });
}

const notesOn = (reading?: Reading) =>
  Object.entries(reading?.others ?? {}).map(([name, value]) => `${name}=${figure(value)}`);

export const evaluatorScale: Scale = {
  async calibrate(run, commit, earlier) {
    const { research } = run.request;
    const unseen = research.holdout ? await readBaseline(run, commit, 'holdout', earlier) : null;
    if (unseen && !Array.isArray(unseen)) return unseen;
    const readings = await readBaseline(run, commit, 'evaluator', earlier);
    if (!Array.isArray(readings)) return readings;
    const rating = {
      best: profileOf(readings),
      holdout: unseen && profileOf(unseen),
      units: { evaluator: readings[0]?.units ?? {}, holdout: unseen?.[0]?.units ?? {} },
      habits: { evaluator: habitsOf(readings), holdout: habitsOf(unseen ?? []) },
      baselinePasses: readings[0]?.pass === true,
      targetMet: meetsTarget(research.metric, readings) && !brokenLimit(research.limits, readings),
      feedback: [],
    };
    const { spread } = rating.best;
    const noise = spread > 0 ? `varies by ${figure(spread)} over ${readings.length} runs` : 'repeatable';
    return { rating, notes: [noise, ...notesOn(readings.at(-1))], runs: readings.length };
  },

  meetsTarget({ request }, { best, units, targetMet }) {
    const { metric } = request.research;
    const reading = { value: best.mean, pass: null, others: {}, units: units?.evaluator };
    return metric.target ? meetsTarget(metric, [reading]) : targetMet;
  },

  async weigh(run, { iteration, commit, netLines }, best) {
    const { research } = run.request;
    const before = best.rating;
    const measurement = {
      stage: stageOf(iteration),
      commit,
      which: 'evaluator',
      units: before.units?.evaluator,
    } as const;
    const rivals = { candidate: null, best: best.commit, anchor: before.best.anchor ?? best.commit };
    const inquiry = weighChange(research, { commit: best.commit, profile: before.best }, netLines);
    const result = await follow(inquiry, async (version, taken) => {
      const measured = await readEither(run, measurement, rivals[version], taken);
      if (measured.kind !== 'reading' || version !== 'candidate') return measured;
      // A limit must hold in every run, so its first breach settles the matter.
      const why = brokenLimit(research.limits, [measured.reading]);
      return why ? ({ kind: 'limit', why, reading: measured.reading } as const) : measured;
    });
    if (result.kind === 'limit')
      return discard(result.why, { metric: result.reading.value, notes: notesOn(result.reading) });
    if (result.kind !== 'found') return crash(result);
    const { kind, why, profiles, readings } = result.conclusion;
    learn(run, best.commit, { best: profiles.best });
    const found = { metric: profiles.candidate.mean, notes: notesOn(readings.at(-1)) };
    if (kind === 'discard') return discard(why, found);
    const rating = { ...before, best: profiles.candidate, targetMet: meetsTarget(research.metric, readings) };
    return { ...found, status: 'keep', why, rating };
  },

  /** Nothing of the holdout's output goes further. */
  async weighUnseen(run, { iteration, commit }, best, won) {
    const { holdout, units } = best.rating;
    if (!holdout) return won;
    const measurement = { stage: stageOf(iteration), commit, which: 'holdout', units: units?.holdout } as const;
    const result = await follow(weighOnHoldout(run.request.research, holdout), (version, taken) =>
      readEither(run, measurement, version === 'best' ? best.commit : null, taken),
    );
    if (result.kind !== 'found')
      return discard(`the holdout crashed${result.isBeyondRepair ? ' on the best commit' : ''}`, won);
    const { isLoss, profiles } = result.conclusion;
    learn(run, best.commit, { holdout: profiles.best });
    if (isLoss) return discard('the holdout contradicts it', won);
    return { ...won, rating: { ...won.rating, holdout: profiles.candidate } };
  },

  async confirm(run, baseline, best) {
    const { research } = run.request;
    const recorded = { baseline: run.work.baseline, best: best.rating.best };
    const commits = { baseline, best: best.commit };
    const measurement = { stage: 'final', which: 'evaluator', units: best.rating.units?.evaluator } as const;
    const values: Values = { baseline: [], best: [] };
    const result = await follow(measureGain(research, recorded, values), async (version, taken) =>
      // A wider interval is better than none.
      run.isOutOfTime && taken >= 2
        ? ({ kind: 'late' } as const)
        : measure(run, { ...measurement, commit: commits[version] }, taken === 0),
    );
    if (result.kind === 'late') return gainOf(research, values, recorded);
    return result.kind === 'found' ? result.conclusion : result;
  },

  runsToConfirm: (run, { best }) => runsForGain(run.request.research, { baseline: run.work.baseline, best }),
};
