import type { Trial } from '../../activities/types.js';
import { decideKeep, isLoss, type Pair, type Profile, profileOf } from '../../domain/experiment/keep.js';
import type { Lab } from '../../domain/experiment/lab.js';
import type { Scored } from '../../domain/experiment/rubric-score.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import { figure } from '../../domain/text/text.js';
import { guard, measure, measurePairs, type Subject } from './measure.js';
import type { ExperimentRun } from './run.js';

export interface Weighed {
  status: 'keep' | 'discard' | 'crash';
  why: string;
  /** The candidate's measurements that count. */
  readings: Scored[];
  holdout?: Profile;
  breakage?: Breakage;
}

const discard = (why: string, readings: Scored[] = []): Weighed => ({ status: 'discard', why, readings });
const crash = (breakage: Breakage): Weighed => ({ status: 'crash', why: breakage.why, readings: [], breakage });

async function weighScore(run: ExperimentRun, lab: Lab, trial: Trial, subject: Subject): Promise<Weighed> {
  const measured = await measure(run, subject);
  if (measured.kind !== 'reading') return crash(measured);
  let readings = [measured.reading];
  let pairs: Pair[] = [];
  // A judge does not drift as a machine does, and each of its measurements is paid for.
  let control = run.request.research.scorer.kind === 'rubric' ? lab.best.mean : undefined;
  for (;;) {
    if (readings.some(({ vetoed }) => vetoed)) return discard('vetoed', readings);
    const decision = decideKeep(run.request.research, {
      best: lab.best,
      first: measured.reading,
      control,
      pairs,
      netLines: trial.netLines,
    });
    if (decision.kind === 'measure-best') {
      const again = await measure(run, { ...subject, commit: lab.tip }, false);
      control = again.kind === 'reading' ? again.reading.value : lab.best.mean;
      continue;
    }
    if (decision.kind !== 'measure-pairs') return { status: decision.kind, why: decision.why, readings };
    const fresh = await measurePairs(run, subject, lab.tip);
    if (!Array.isArray(fresh)) return crash(fresh);
    pairs = fresh;
    readings = fresh.map(({ candidate }) => candidate);
  }
}

/** The holdout's new profile, or why the change must go. Nothing of its output goes further. */
async function weighHoldout(run: ExperimentRun, lab: Lab, best: Profile, subject: Subject): Promise<Profile | string> {
  const once = async () => {
    const measured = await measure(run, subject);
    return measured.kind === 'reading'
      ? [{ candidate: measured.reading, best: { value: best.mean, pass: null, others: {} } }]
      : measured;
  };
  const pairs = await (best.spread > 0 ? measurePairs(run, subject, lab.tip) : once());
  if (!Array.isArray(pairs)) return `the holdout crashed${pairs.isBeyondRepair ? ' on the best commit' : ''}`;
  if (isLoss(run.request.research.metric, pairs)) return 'the holdout contradicts it';
  return profileOf(
    pairs.map(({ candidate }) => candidate),
    best,
  );
}

async function askOwner(run: ExperimentRun, lab: Lab, trial: Trial, readings: Scored[]): Promise<boolean> {
  const measured = `${figure(profileOf(readings).mean)} against ${figure(lab.best.mean)}`;
  const question = `your word on ${trial.commit.slice(0, 7)}, "${trial.hypothesis}" (${measured}): autoresearch approve [--reject] ${run.request.id}`;
  run.apply({ type: 'decision-asked' });
  await run.callForPerson(question);
  const decision = await run.waitingFor(question, () => run.awaitDecision());
  run.apply({ type: 'decision-used' });
  return decision === 'approve';
}

/** Measures a trial and decides. Each further test is run only on a change that would otherwise be kept. */
export async function weigh(run: ExperimentRun, lab: Lab, trial: Trial, author: string): Promise<Weighed> {
  const { keepPolicy } = run.request.research;
  if (trial.trespass) return discard(`not measured: ${trial.trespass}`);
  if (trial.tree === lab.tree) return discard('nothing was changed');
  const subject = { iteration: lab.iteration, commit: trial.commit, author, which: 'evaluator' } as const;
  const weighed = await weighScore(run, lab, trial, subject);
  if (weighed.status !== 'keep') return weighed;
  const { readings } = weighed;

  const breakage = await guard(run, lab.iteration, trial.commit);
  if (breakage) return { ...discard(breakage.why, readings), breakage };
  const holdout = lab.holdout ? await weighHoldout(run, lab, lab.holdout, { ...subject, which: 'holdout' }) : undefined;
  if (typeof holdout === 'string') return discard(holdout, readings);
  if (keepPolicy === 'human_review' && !(await askOwner(run, lab, trial, readings)))
    return discard('rejected by a person', readings);
  return { ...weighed, holdout };
}
