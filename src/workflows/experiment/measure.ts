import type { Measured } from '../../activities/types.js';
import { type Pair, pairsToMeasure } from '../../domain/experiment/keep.js';
import { seatsOf } from '../../domain/experiment/lab.js';
import type { Rubric } from '../../domain/experiment/research.js';
import { type JudgedCase, type Scored, scoreRubric } from '../../domain/experiment/rubric-score.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import { askAgent } from '../run/ask-agent.js';
import { activities } from '../run/policies.js';
import type { ExperimentRun } from './run.js';

export interface Subject {
  iteration: number;
  commit: string;
  /** Who wrote the change being weighed, and so may not judge it. */
  author: string | null;
  which: 'evaluator' | 'holdout';
}

export function stageOf(iteration: number): string {
  return iteration === 0 ? 'baseline' : `iteration ${iteration}`;
}

async function judgeCase(
  run: ExperimentRun,
  rubric: Rubric,
  subject: Subject,
  index: number,
): Promise<JudgedCase | null> {
  const { judge, authors } = seatsOf(run.request);
  const stage = `${stageOf(subject.iteration)} · case ${index + 1}`;
  const turn = { round: subject.iteration, stage, from: subject.commit, askAgain: true, writes: false };
  const producer = { agent: authors[0] ?? '', conversation: null };
  const produced = await askAgent(
    run,
    { ...turn, role: 'implement', wanted: producer, author: judge },
    (call, attempt) => call.produceOutput(run.key, { ...attempt, guidance: [] }, index),
  );
  if (produced.answer.kind === 'invalid') return null;
  const output = produced.answer.value.step;
  const judged: JudgedCase = { name: rubric.cases[index]?.name ?? '', checks: [], readerScores: [] };
  if (rubric.checks.some(({ command }) => command !== null)) {
    const place = { step: run.nextStep('checks', subject.commit), commit: subject.commit };
    judged.checks = await activities(`${stage} · checks`).checkOutput(run.key, place, output);
  }
  if (judged.checks.length === rubric.checks.length && rubric.readerQuestions.length === 0) return judged;
  const author = subject.author ?? produced.agent;
  const { agent, answer } = await askAgent(
    run,
    { ...turn, role: 'judge', wanted: { agent: judge ?? '', conversation: null }, author },
    (call, attempt) => call.judgeOutput(run.key, { ...attempt, guidance: [] }, index, output),
  );
  if (agent === author) run.note('self-judged: no second agent was available.');
  return answer.kind === 'invalid'
    ? null
    : { ...judged, checks: [...judged.checks, ...answer.value.checks], readerScores: answer.value.readerScores };
}

async function scoreByRubric(run: ExperimentRun, rubric: Rubric, subject: Subject): Promise<Measured> {
  const cases: JudgedCase[] = [];
  for (const index of rubric.cases.keys()) {
    const judged = await judgeCase(run, rubric, subject, index);
    if (!judged) return { kind: 'crash', why: 'the judge gave no valid answer', output: '', isBeyondRepair: true };
    cases.push(judged);
  }
  return { kind: 'reading', reading: scoreRubric(rubric, cases) };
}

/** One measurement. Only the first of a series is announced. */
export async function measure(run: ExperimentRun, subject: Subject, announce = true): Promise<Measured> {
  const { scorer } = run.request.research;
  if (scorer.kind === 'rubric' && subject.which === 'evaluator') return scoreByRubric(run, scorer.rubric, subject);
  await run.heedPause();
  // Measuring costs no money, so it may finish after that is spent, but it does cost time.
  if (run.elapsedMs >= (run.request.settings.budget.timeMs ?? Number.POSITIVE_INFINITY)) run.requireBudget();
  const label = `${stageOf(subject.iteration)} · ${subject.which}`;
  const { commit } = subject;
  const step = announce ? run.beginJob(label, { commit }) : run.nextStep(label, commit);
  return activities(label).evaluate(run.key, { step, commit }, subject.which);
}

/** Runs the guard on a commit, if the research has one. Returns what broke. */
export async function guard(run: ExperimentRun, iteration: number, commit: string): Promise<Breakage | null> {
  if (!run.request.research.guard) return null;
  const label = `${stageOf(iteration)} · guard`;
  return activities(label).runGuard(run.key, { step: run.beginJob(label, { commit }), commit });
}

/** Fresh measurements of the best and the candidate, taking turns at going first so that drift favours neither. */
export async function measurePairs(
  run: ExperimentRun,
  candidate: Subject,
  best: string,
): Promise<(Pair & { candidate: Scored })[] | Breakage> {
  const wanted = pairsToMeasure(run.request.research);
  run.log(`${stageOf(candidate.iteration)} · ${candidate.which}: ${wanted} fresh pairs against the best …`);
  const pairs = [];
  for (let index = 0; index < wanted; index++) {
    const readings = new Map<string, Scored>();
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
