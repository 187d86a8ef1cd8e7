// Takes readings of a rubric's cases: one agent produces an output, and commands and the judge rule on it.
import { judgeAndAuthors } from '../../domain/experiment/lab.js';
import type { Rubric } from '../../domain/experiment/research.js';
import { type Ask, isJudgeNeeded, type RubricSide, type Sheets } from '../../domain/experiment/rubric-plan.js';
import { withReading } from '../../domain/experiment/rubric-readings.js';
import { type JudgedCase, vetoesOf } from '../../domain/experiment/rubric-score.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import { askAgent } from '../run/ask-agent.js';
import { activities, quickActivities } from '../run/policies.js';
import { type Lane, sideBySide } from '../run/side-by-side.js';
import type { ExperimentRun } from './run.js';

/** Each lane is a checkout, and one more call at once under a provider's rate limit. */
const MOST_LANES = 4;

export interface VersionToRead {
  commit: string;
  /** Starts the labels of its steps. */
  stage: string;
  /** Who wrote the change, and so may not judge it. */
  author: string | null;
}

export interface ReadingPlan {
  rubric: Rubric;
  iteration: number;
  versions: Record<RubricSide, VersionToRead>;
  /** A veto of the candidate settles the matter, so no further case is begun. */
  stopsAtVeto: boolean;
}

const NO_ANSWER: Breakage = { kind: 'crash', why: 'the judge gave no valid answer', output: '', isBeyondRepair: true };

async function readCase(
  run: ExperimentRun,
  plan: ReadingPlan,
  { side, index }: Ask,
  lane: Lane,
): Promise<JudgedCase | null> {
  const { rubric, iteration } = plan;
  const version = plan.versions[side];
  const { commit } = version;
  const { judge, authors } = judgeAndAuthors(run.request);
  const stage = `${version.stage} · case ${index + 1}`;
  const turn = { round: iteration, stage, from: commit, askAgain: true, writes: false, lane };
  const producer = { agent: authors[0] ?? '', conversation: null };
  const produced = await askAgent(
    run,
    { ...turn, role: 'implement', wanted: producer, author: judge },
    (call, attempt) => call.produceOutput(run.key, { ...attempt, guidance: [] }, index),
  );
  if (produced.answer.kind === 'invalid') return null;
  const { step } = produced.answer.value;
  let judged: JudgedCase = { checks: [], readerScores: [] };
  if (rubric.checks.some(({ command }) => command !== null)) {
    const place = { step: run.nextStep('checks', commit), commit };
    judged.checks = await activities(`${stage} · checks`).checkOutput(run.key, place, step);
  }
  if (isJudgeNeeded(rubric)) {
    const author = version.author ?? produced.agent;
    const { agent, answer } = await askAgent(
      run,
      { ...turn, role: 'judge', wanted: { agent: judge ?? '', conversation: null }, author },
      (call, attempt) => call.judgeOutput(run.key, { ...attempt, guidance: [] }, index, step),
    );
    if (agent === author) run.note('self-judged: no second agent was available.');
    if (answer.kind === 'invalid') return null;
    judged = { ...answer.value, checks: [...judged.checks, ...answer.value.checks] };
  }
  await quickActivities(`${stage} · record`).recordCase(run.key, { commit, index, step, judged });
  return judged;
}

/** 0.1.0 read all cases of one version in order. A run carried over from it finds its paid calls only that way. */
function begunRound(run: ExperimentRun, { rubric, versions }: ReadingPlan): Ask[] | null {
  const [begun] = run.state.begun;
  if (begun?.kind !== 'call' || begun.attempt.role !== 'implement') return null;
  const side = (['candidate', 'rival'] as const).find((each) => versions[each].commit === begun.attempt.from);
  return side ? rubric.cases.map((_, index) => ({ side, index })) : null;
}

/** Takes the readings that `next` asks for, side by side, until it asks for none. */
export async function readUntil(
  run: ExperimentRun,
  plan: ReadingPlan,
  known: Sheets,
  next: (sheets: Sheets) => Ask[],
): Promise<Sheets | Breakage> {
  const sheets = { ...known };
  for (;;) {
    const begun = begunRound(run, plan);
    const asks = begun ?? next(sheets);
    if (asks.length === 0) return sheets;
    let [isBroken, isVetoed] = [false, false];
    await sideBySide(asks, begun ? 1 : MOST_LANES, async (ask, lane) => {
      if (isBroken || (isVetoed && !begun)) return;
      const judged = await readCase(run, plan, ask, lane);
      isBroken ||= !judged;
      if (!judged) return;
      sheets[ask.side] = withReading(plan.rubric, sheets[ask.side], ask.index, judged);
      isVetoed ||= plan.stopsAtVeto && ask.side === 'candidate' && vetoesOf(plan.rubric, judged).length > 0;
    });
    if (isBroken) return NO_ANSWER;
  }
}
