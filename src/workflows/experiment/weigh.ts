import type { Trial } from '../../activities/types.js';
import type { Lab } from '../../domain/experiment/lab.js';
import { standingOf } from '../../domain/experiment/standing.js';
import { figure } from '../../domain/text/text.js';
import { evaluatorScale } from './evaluator-scale.js';
import { guard } from './guard.js';
import { rubricScale } from './rubric-scale.js';
import type { ExperimentRun } from './run.js';
import { discard, type Scale, type Weighed, type Winning } from './scale.js';

export function scaleOf({ request }: ExperimentRun): Scale {
  const { scorer } = request.research;
  return scorer.kind === 'rubric' ? rubricScale(scorer.rubric) : evaluatorScale;
}

async function askOwner(run: ExperimentRun, lab: Lab, trial: Trial, won: Winning): Promise<boolean> {
  const measured = `${figure(won.standing.best.mean)} against ${figure(lab.best.mean)}`;
  const question = `your word on ${trial.commit.slice(0, 7)}, "${trial.hypothesis}" (${measured}): autoresearch approve [--reject] ${run.request.id}`;
  run.apply({ type: 'decision-asked' });
  await run.callForPerson(question);
  const decision = await run.waitingFor(question, () => run.awaitDecision());
  run.apply({ type: 'decision-used' });
  return decision === 'approve';
}

/** Measures a trial and decides. Each further test is run only on a change that would otherwise be kept. */
export async function weigh(run: ExperimentRun, lab: Lab, trial: Trial, author: string): Promise<Weighed> {
  if (trial.trespass) return discard(`not measured: ${trial.trespass}`);
  if (trial.tree === lab.tree) return discard('nothing was changed');
  const challenger = { iteration: lab.iteration, commit: trial.commit, author, netLines: trial.netLines };
  const best = { commit: lab.tip, standing: standingOf(lab) };
  const weighed = await scaleOf(run).weigh(run, challenger, best);
  if (weighed.status !== 'keep') return weighed;
  const breakage = await guard(run, lab.guards, lab.iteration, trial.commit);
  if (breakage) return { ...weighed, status: 'discard', why: breakage.why, breakage };
  const won = await scaleOf(run).weighUnseen(run, challenger, best, weighed);
  if (won.status !== 'keep' || run.request.research.keepPolicy !== 'human_review') return won;
  return (await askOwner(run, lab, trial, won)) ? won : discard('rejected by a person', won);
}
