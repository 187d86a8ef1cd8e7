import { habitsOf } from '../../domain/experiment/output-signs.js';
import { profileOf } from '../../domain/experiment/profile.js';
import type { Version } from '../../domain/experiment/rating.js';
import type { Rubric } from '../../domain/experiment/research.js';
import {
  type Contest,
  type Decision,
  decideAll,
  decideOpen,
  isTargetMet,
} from '../../domain/experiment/rubric-keep.js';
import {
  baselineAsks,
  baselineRounds,
  finalAsks,
  finalGain,
  leastReadings,
  type RubricRule,
  type Sheets,
} from '../../domain/experiment/rubric-plan.js';
import { ratingBy, readersOf, shownOf } from '../../domain/experiment/rubric-rating.js';
import { pooled, type RubricRating, UNREAD } from '../../domain/experiment/rubric-readings.js';
import { evaluatorScale, readBaseline } from './evaluator-scale.js';
import { readUntil } from './rubric-read.js';
import type { ExperimentRun } from './run.js';
import { type Challenger, crash, discard, type Scale, stageOf, type Weighed } from './scale.js';

const BLANK: Sheets = { rival: [], candidate: [], noise: UNREAD.noise };

/** The lab's own best may have been read again since `best` was taken from it. `-c` may have brought other agents. */
function readingsOf({ work, request }: ExperimentRun, best: Version): RubricRating {
  const known = best.commit === work.tip ? work.rubric : best.rating.rubric;
  return known?.readers === readersOf(request) ? known : UNREAD;
}

async function weighBy(
  decide: (rule: RubricRule, contest: Contest) => Decision,
  run: ExperimentRun,
  rule: RubricRule,
  { iteration, commit, author, netLines }: Challenger,
  best: Version,
  candidate: Sheets['candidate'],
): Promise<Weighed> {
  const stage = stageOf(iteration);
  const rival = { commit: best.commit, stage: `${stage} · best`, author: null };
  const plan = { ...rule, iteration, versions: { rival, candidate: { commit, stage, author } }, stopsAtVeto: true };
  const { tallies, noise } = readingsOf(run, best);
  const sheets = await readUntil(run, plan, { rival: tallies, candidate, noise }, (soFar) => {
    const next = decide(rule, { ...soFar, netLines });
    return next.kind === 'measure' ? next.asks : [];
  });
  if ('why' in sheets) return crash(sheets);
  const decision = decide(rule, { ...sheets, netLines });
  if (decision.kind === 'measure') throw new Error('A rubric was left with readings to take.');
  if (decision.note) run.note(decision.note);
  const [isKept, readers] = [decision.kind === 'keep', readersOf(run.request)];
  if (best.commit === run.work.tip) {
    // A winner's readings go on with it, so they must not be counted here as well.
    const rubric = { tallies: sheets.rival, noise: isKept ? noise : pooled(noise, sheets.candidate), readers };
    run.apply({ type: 'best-read-again', learned: { rubric } });
  }
  const { metric, verdict } = shownOf(rule.rubric, sheets.candidate);
  if (!isKept) return discard(decision.why, { metric, notes: [] });
  const rating = ratingBy(rule, { tallies: sheets.candidate, noise: pooled(noise, sheets.rival), readers });
  const why = `${verdict}, ${decision.why}`;
  return { status: 'keep', why, metric, notes: [], rating: { ...best.rating, ...rating } };
}

export function rubricScale(rubric: Rubric): Scale {
  const ruleOf = ({ request }: ExperimentRun): RubricRule => ({ ...request.research, rubric });
  return {
    async calibrate(run, commit, earlier) {
      const rule = ruleOf(run);
      const unseen = run.request.research.holdout ? await readBaseline(run, commit, 'holdout', earlier) : [];
      if ('why' in unseen) return unseen;
      const version = { commit, stage: stageOf(0), author: null };
      const plan = { rubric, iteration: 0, versions: { rival: version, candidate: version }, stopsAtVeto: false };
      const sheets = await readUntil(run, plan, BLANK, (soFar) => baselineAsks(rule, soFar));
      if ('why' in sheets) return sheets;
      const rating = ratingBy(rule, { ...UNREAD, tallies: sheets.candidate, readers: readersOf(run.request) });
      const [holdout, units] = [unseen.length > 0 ? profileOf(unseen) : null, unseen[0]?.units ?? {}];
      return {
        rating: { ...rating, holdout, units: { evaluator: {}, holdout: units }, habits: { holdout: habitsOf(unseen) } },
        notes: [shownOf(rubric, sheets.candidate).verdict],
        runs: baselineRounds(rule),
      };
    },

    meetsTarget: (run, rating) =>
      rating.rubric ? isTargetMet(ruleOf(run), rating.rubric.tallies) : evaluatorScale.meetsTarget(run, rating),

    weigh: (run, challenger, best) => weighBy(decideOpen, run, ruleOf(run), challenger, best, []),

    async weighUnseen(run, challenger, best, won) {
      const weighed = await weighBy(decideAll, run, ruleOf(run), challenger, best, won.rating.rubric?.tallies ?? []);
      return weighed.status === 'keep' ? evaluatorScale.weighUnseen(run, challenger, best, weighed) : weighed;
    },

    async confirm(run, baseline, best) {
      const [rule, known] = [ruleOf(run), readingsOf(run, best)];
      const versions = {
        rival: { commit: baseline, stage: 'final · baseline', author: null },
        candidate: { commit: best.commit, stage: 'final · best', author: null },
      };
      const plan = { rubric, iteration: run.work.iteration, versions, stopsAtVeto: false };
      const sheets = await readUntil(run, plan, BLANK, (soFar) => finalAsks(rule, soFar, known));
      return 'why' in sheets ? sheets : finalGain(rule, sheets, known);
    },

    runsToConfirm: (run) => 2 * leastReadings(ruleOf(run)),
  };
}
