import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readBlobs } from '../../adapters/git/diffs.js';
import { judgeAnswer, outputAnswer } from '../../domain/experiment/answers.js';
import type { Lab } from '../../domain/experiment/lab.js';
import type { Rubric } from '../../domain/experiment/research.js';
import { caseRecordOf } from '../../domain/experiment/rubric-record.js';
import type { JudgedCase } from '../../domain/experiment/rubric-score.js';
import type { Attach } from '../../domain/prompts/frame.js';
import { openCasesBrief } from '../../domain/prompts/open-cases.js';
import { judgeBrief, produceBrief } from '../../domain/prompts/rubric-briefs.js';
import type { Attempt, CallOutcome } from '../../domain/run/call.js';
import { redactText } from '../../domain/text/control-data.js';
import { globMatcher } from '../../domain/text/globs.js';
import { oneLine } from '../../domain/text/text.js';
import { veilOf } from '../../runs/hidden.js';
import { readCases, writeCase } from '../../runs/rubric-records.js';
import { writeAtomically } from '../../system/files.js';
import { callAgent } from '../agent/call.js';
import type { ExperimentContext } from './context.js';
import { type Place, runOn } from './fresh-run.js';
import { inLane, setUpLane } from './lanes.js';

const MOST_FILES = 20;

function rubricOf({ request }: ExperimentContext): Rubric {
  if (request.research.scorer.kind !== 'rubric') throw new Error('This research has no rubric.');
  return request.research.scorer.rubric;
}

const outputFile = ({ folder }: ExperimentContext, step: string) => join(folder.job(step), 'output.txt');

async function filesUnderTest({ repository, request, folder }: ExperimentContext, commit: string) {
  const all = (await repository.run(['ls-tree', '-r', '-z', '--name-only', commit])).split('\0');
  const isAllowed = globMatcher(request.research.allowed);
  const veil = veilOf(folder);
  const isExam = (path: string) => path === request.research.file || veil?.hides(path);
  const paths = all.filter((path) => path && isAllowed(path) && !isExam(path)).slice(0, MOST_FILES);
  const blobs = await readBlobs(
    repository,
    paths.map((path) => `${commit}:${path}`),
  );
  return paths
    .map((path) => ({ path, text: blobs.get(`${commit}:${path}`) ?? '' }))
    .filter(({ text }) => !text.includes('\0'));
}

/** The output stays in the job's folder; its step names it. */
export function produceOutput(
  context: ExperimentContext,
  attempt: Attempt,
  index: number,
): Promise<CallOutcome<{ step: string }>> {
  const brief = async () =>
    produceBrief(await filesUnderTest(context, attempt.from), rubricOf(context).cases[index]?.input ?? '');
  const question = {
    access: 'read',
    format: outputAnswer,
    issue: context.request.research.tag,
    template: 'produce',
    brief,
  } as const;
  return inLane(context, attempt, async (own) => {
    // The material may tell its user to run something, which must work alike in every lane.
    await setUpLane(own, attempt);
    const outcome = await callAgent(own, attempt, question);
    if (outcome.kind !== 'answer') return outcome;
    const { answer } = outcome;
    if (answer.kind !== 'valid') return { ...outcome, answer };
    writeAtomically(outputFile(context, attempt.step), `${answer.value}\n`);
    return { ...outcome, answer: { kind: 'valid', value: { step: attempt.step } } };
  });
}

export function judgeOutput(context: ExperimentContext, attempt: Attempt, index: number, output: string) {
  const rubric = rubricOf(context);
  const brief = () =>
    judgeBrief(rubric, rubric.cases[index]?.input ?? '', readFileSync(outputFile(context, output), 'utf8'));
  const question = { access: 'read', format: judgeAnswer(rubric), issue: context.request.research.tag, brief } as const;
  return inLane(context, attempt, (own) => callAgent(own, attempt, question));
}

/** The checks that are commands. */
export async function checkOutput(
  context: ExperimentContext,
  place: Place,
  output: string,
): Promise<JudgedCase['checks']> {
  const checks = rubricOf(context).checks.flatMap(({ id, command }) =>
    command === null ? [] : [{ id, name: `check ${id}`, command }],
  );
  const commands = Object.fromEntries(checks.map(({ name, command }) => [name, command]));
  const runs = await runOn(context, place, { commands, stdinFile: outputFile(context, output) });
  return checks.map(({ id, name }) => {
    const run = runs.find((ran) => ran.name === name);
    return { id, passed: run?.exitCode === 0, evidence: oneLine(run?.output ?? '', 200) };
  });
}

/** Keeps a reading for the next author and for the report. `step` is the one that produced the output. */
export async function recordCase(
  context: ExperimentContext,
  { commit, index, step, judged }: { commit: string; index: number; step: string; judged: JudgedCase },
): Promise<void> {
  const { folder, repository, request, redact } = context;
  const output = readFileSync(outputFile(context, step), 'utf8').trimEnd();
  const record = redactText(caseRecordOf(rubricOf(context), index, output, judged), redact);
  writeCase(folder.homeDir, request.key, await repository.treeOf(commit), index, record);
}

/** The sections of an editing agent's prompt on the checks and the open cases. There are none for an evaluator. */
export function openCasesSections({ folder, request }: ExperimentContext, lab: Lab, attach: Attach): string[] {
  const { scorer } = request.research;
  if (scorer.kind !== 'rubric') return [];
  return openCasesBrief(scorer.rubric, readCases(folder.homeDir, lab.keys, lab.tree), attach);
}
