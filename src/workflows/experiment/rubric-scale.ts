import type { Measured } from '../../activities/types.js';
import { meetsTarget, profileOf } from '../../domain/experiment/keep.js';
import { seatsOf } from '../../domain/experiment/lab.js';
import type { Rubric } from '../../domain/experiment/research.js';
import { feedbackOf, type JudgedCase, type Scored, scoreRubric } from '../../domain/experiment/rubric-score.js';
import { askAgent } from '../run/ask-agent.js';
import { activities } from '../run/policies.js';
import type { ExperimentRun } from './run.js';
import { crash, discard, type Scale, stageOf } from './scale.js';

type Subject = { iteration: number; commit: string; author: string | null };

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

const standingOf = (run: ExperimentRun, reading: Scored) => ({
  best: profileOf([reading]),
  holdout: null,
  targetMet: meetsTarget(run.request.research.metric, [reading]),
  feedback: feedbackOf([reading]),
});

export const rubricScale = (rubric: Rubric): Scale => ({
  async calibrate(run, commit) {
    const measured = await scoreByRubric(run, rubric, { iteration: 0, commit, author: null });
    return measured.kind === 'reading' ? { standing: standingOf(run, measured.reading), notes: [] } : measured;
  },
  async weigh(run, challenger, best) {
    const measured = await scoreByRubric(run, rubric, challenger);
    if (measured.kind !== 'reading') return crash(measured);
    const found = { metric: measured.reading.value, notes: [] };
    if (found.metric <= best.standing.best.mean) return discard('no better than the best', found);
    return { ...found, status: 'keep', why: 'a real gain', standing: standingOf(run, measured.reading) };
  },
  weighUnseen: async (_run, _challenger, _best, won) => won,
  confirm: async () => ({ kind: 'crash', why: 'not measured', output: '' }),
  runsToConfirm: () => 0,
});
