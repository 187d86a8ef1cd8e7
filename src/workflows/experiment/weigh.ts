// The tests that come before the audit: the score, the guard and the holdout.
import { gainOver } from '../../domain/experiment/keep.js';
import { ratingOf, type Version } from '../../domain/experiment/rating.js';
import { describeAudit, type Trial } from '../../domain/experiment/trial.js';
import { addSpend, spentBetween } from '../../domain/run/spend.js';
import { quickActivities } from '../run/policies.js';
import type { Entrant, Placed } from './entrant.js';
import { evaluatorScale } from './evaluator-scale.js';
import { guard } from './guard.js';
import { rubricScale } from './rubric-scale.js';
import type { ExperimentRun } from './run.js';
import { discard, type Scale, type Weighed } from './scale.js';

/** The best version, or what will be if the winners up to it are all kept. */
type Top = Version & { tree: string; hypothesis: string | null };

export function scaleOf({ request }: ExperimentRun): Scale {
  const { scorer } = request.research;
  return scorer.kind === 'rubric' ? rubricScale(scorer.rubric) : evaluatorScale;
}

const bestOf = ({ work }: ExperimentRun): Top => ({
  commit: work.tip,
  tree: work.tree,
  rating: ratingOf(work),
  hypothesis: null,
});
const challengerOf = ({ iteration, author }: Entrant, { commit, netLines }: Trial) => ({
  iteration,
  author,
  commit,
  netLines,
});
const placedOn = (top: Top, trial: Trial, weighed: Weighed): Placed => ({
  trial,
  weighed,
  base: top.commit,
  before: top.rating.best.mean,
});

async function score(run: ExperimentRun, entrant: Entrant, trial: Trial, top: Top): Promise<Placed> {
  if (trial.trespass) return placedOn(top, trial, discard(`not measured: ${trial.trespass}`));
  if (trial.tree === top.tree) return placedOn(top, trial, discard('nothing was changed'));
  const before = run.view;
  const weighed = await scaleOf(run).weigh(run, challengerOf(entrant, trial), top);
  entrant.spend = addSpend(entrant.spend, spentBetween(before, run.view));
  return placedOn(top, trial, weighed);
}

/** Measures each new trial against the best that the wave began with. */
export async function weighAlone(run: ExperimentRun, entrants: Entrant[]): Promise<void> {
  for (const entrant of entrants.filter(({ alone }) => !alone)) {
    entrant.alone = await score(run, entrant, entrant.trial, bestOf(run));
    entrant.placed = entrant.alone;
  }
}

function overruled(placed: Placed, why: string): Placed {
  return { ...placed, weighed: discard(why, placed.weighed) };
}

async function scoreOnTop(run: ExperimentRun, entrant: Entrant, alone: Placed, top: Top): Promise<Placed> {
  if (top.hypothesis === null) return alone;
  if (top.rating.targetMet) return overruled(alone, 'a better change has met the target');
  const proposal = { trial: entrant.trial, base: entrant.base };
  const trial = await quickActivities('combine two changes').putOnTop(run.key, proposal, top.commit, Date.now());
  if (!trial) return overruled(alone, 'a gain by itself, but it conflicts with a better change');
  const placed = await score(run, entrant, trial, top);
  if (placed.weighed.status === 'keep') return placed;
  const loss = `a gain by itself, but on top of "${top.hypothesis}": ${placed.weighed.why}`;
  return overruled(alone, loss);
}

/** Each further test is run only on a change that would otherwise be kept. */
async function tryOnTop(run: ExperimentRun, entrant: Entrant, alone: Placed, top: Top): Promise<Placed> {
  const placed = await scoreOnTop(run, entrant, alone, top);
  const { trial, weighed } = placed;
  if (weighed.status !== 'keep') return placed;
  const breakage = await guard(run, run.work.guards, entrant.iteration, trial.commit);
  if (breakage) return { ...placed, weighed: { ...weighed, status: 'discard', why: breakage.why, breakage } };
  return { ...placed, weighed: await scaleOf(run).weighUnseen(run, challengerOf(entrant, trial), top, weighed) };
}

function whyOverruled({ audit, isApproved }: Entrant): string | null {
  if (audit?.genuine === false) return describeAudit(audit);
  return isApproved === false ? 'rejected by a person' : null;
}

/** Puts the winners on top of each other, the best first. `chain` gets those that still win. Nothing is measured twice. */
export async function chainWinners(run: ExperimentRun, entrants: Entrant[], chain: Entrant[]): Promise<void> {
  const { metric } = run.request.research;
  const winners = entrants
    .flatMap((entrant) => (entrant.alone?.weighed.status === 'keep' ? { entrant, alone: entrant.alone } : []))
    .sort((a, b) => gainOver(metric, a.alone.weighed.metric ?? 0, b.alone.weighed.metric ?? 0));
  for (const { entrant, alone } of winners) entrant.placed = alone;
  chain.length = 0;
  let top = bestOf(run);
  for (const { entrant, alone } of winners) {
    const why = whyOverruled(entrant);
    const placed = why
      ? overruled(alone, why)
      : (entrant.tried.get(top.commit) ?? (await tryOnTop(run, entrant, alone, top)));
    entrant.tried.set(top.commit, placed);
    entrant.placed = placed;
    if (placed.weighed.status !== 'keep') continue;
    chain.push(entrant);
    top = { ...placed.trial, rating: placed.weighed.rating };
  }
}
