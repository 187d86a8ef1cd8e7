import { dirname, join } from 'node:path';
import { changedFiles, readBlobs } from '../../adapters/git/diffs.js';
import { collectingEnv, readResults } from '../../adapters/test-results/index.js';
import { type Gates, testGatesOf } from '../../domain/evidence/gate.js';
import { nameOf, numbered, type Outcome } from '../../domain/evidence/outcome.js';
import { brokenTests, missingTests } from '../../domain/experiment/broken-tests.js';
import { canGuard, describeRedGate } from '../../domain/experiment/guards.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import { oneLine } from '../../domain/text/text.js';
import type { Environment } from '../../system/environment.js';
import { readRecord, remembered, writeAtomically } from '../../system/files.js';
import { removeAll } from '../../system/remove.js';
import { outcomeOf } from '../evidence/one-try.js';
import type { CommandRun } from '../workspace/commands.js';
import { blindIfAble } from './blind.js';
import type { ExperimentContext } from './context.js';
import { type FreshJob, type Place, runOn } from './fresh-run.js';
import { breakageOf } from './measure.js';
import { whyStraysDisqualify } from './strays.js';

/** Nobody has asked for these gates by name, so one that hangs must not hold the run up for long. */
const LONGEST_TRY_MS = 5 * 60_000;

const MOST_NAMED = 3;

/** What the guards whose results can be read made of the base. A run that 0.1.0 began has no such record. */
interface OnBase {
  commit: string;
  outcomes: Outcome[];
}

const onBaseFile = ({ folder }: ExperimentContext) => folder.evidence('guards-on-base');

function recordBase(context: ExperimentContext, commit: string, outcomes: Outcome[]): void {
  const onBase: OnBase = { commit, outcomes: outcomes.filter(({ tests }) => tests) };
  writeAtomically(onBaseFile(context), JSON.stringify(onBase));
}

/** Runs gates, and reads the result of each test for those `collected`. A failed set-up comes back in their place. */
async function runGates(context: ExperimentContext, place: Place, job: FreshJob, collected: string[]) {
  const { folder, redact } = context;
  const collection = (jobDir: string, name: string) => ({
    dir: join(jobDir, `reports-${collected.indexOf(name)}`),
    checkout: folder.gates,
  });
  const runAt = (at: Place, isBlind: boolean) => {
    const variables = (name: string, env: Environment) =>
      collectingEnv(collection(folder.job(at.step), name), env, true);
    const prepare = (env: Environment) => Object.fromEntries(collected.map((name) => [name, variables(name, env)]));
    return runOn(context, at, { ...job, isBlind, prepare });
  };
  const withTests = (run: CommandRun) => {
    const ran = { from: run.endedAt - run.durationMs, to: run.endedAt };
    const tests = collected.includes(run.name) && readResults(collection(dirname(run.logFile), run.name), ran, redact);
    return outcomeOf(run, tests ? numbered(tests) : null);
  };
  const outcomes = await remembered(folder.evidence(place.step), async () =>
    (await blindIfAble(context, place, { commands: Object.values(job.commands) }, runAt)).map(withTests),
  );
  // The runners wrote these, so no secret in them is masked.
  await removeAll(
    ...outcomes.flatMap(({ name, logFile }) =>
      collected.includes(name) ? collection(dirname(logFile), name).dir : [],
    ),
  );
  return outcomes;
}

/** A gate that is green only when its results are not read is judged by its exit code alone. */
async function runOnBase(context: ExperimentContext, place: Place, job: FreshJob): Promise<Outcome[]> {
  const collected = testGatesOf(job.commands);
  const outcomes = await runGates(context, place, job, collected);
  const ended = outcomes.filter(({ exitCode }) => exitCode !== null);
  const red = ended.filter(({ name, exitCode }) => exitCode !== 0 && collected.includes(name));
  if (red.length === 0) return outcomes;
  const commands = Object.fromEntries(ended.map(({ name, command }) => [name, command]));
  const plain = await runGates(context, { ...place, step: `${place.step}-plain` }, { ...job, commands }, []);
  const green = plain.filter(({ exitCode }) => exitCode === 0);
  return outcomes.map(
    (outcome) => (red.includes(outcome) && green.find(({ name }) => name === outcome.name)) || outcome,
  );
}

/** Runs the project's gates on the base. Returns those that can guard, and a note on each that is not green. */
export async function tryGuards(context: ExperimentContext, { step, commit }: Place, gates: Gates) {
  const deadlineMs = Math.min(context.request.settings.timeouts.gateMs, LONGEST_TRY_MS);
  const guards = new Map(Object.entries(gates));
  const notes: string[] = [];
  // A gate is tried again without the red ones before it, whose output it may have used.
  for (let nth = 1; guards.size > 0; nth++) {
    const job = { commands: Object.fromEntries(guards), deadlineMs, folder: '.' };
    const outcomes = await runOnBase(context, { step: nth > 1 ? `${step}-${nth}` : step, commit }, job);
    // The evaluator is about to meet the same set-up, and says what is wrong with it.
    if (outcomes.some(({ name }) => !guards.has(name))) break;
    const dropped = outcomes.filter((outcome) => !canGuard(outcome));
    notes.push(...dropped.map(describeRedGate));
    for (const { name } of dropped) guards.delete(name);
    if (outcomes.slice(0, guards.size).some((outcome) => dropped.includes(outcome))) continue;
    const guarding = outcomes.filter(canGuard);
    recordBase(context, commit, guarding);
    notes.push(...guarding.filter(({ exitCode }) => exitCode !== 0).map(describeRedGate));
    break;
  }
  return { guards: Object.fromEntries(guards), notes };
}

/** The names of the tests that a commit has broken, of one gate that was `before` on the commit `base`. */
async function brokenSince(
  { repository }: ExperimentContext,
  base: string,
  before: Outcome,
  commit: string,
  now: Outcome,
) {
  const missing = missingTests(now, before);
  const paths = [...new Set(missing.flatMap(({ path }) => path ?? []))];
  const blobs = await readBlobs(
    repository,
    paths.map((path) => `${base}:${path}`),
  );
  const changes = missing.length > 0 ? await changedFiles(repository, base, commit) : [];
  const texts = new Map([...blobs].map(([name, text]) => [name?.slice(base.length + 1), text]));
  return brokenTests(now, before, { texts, changed: new Set(changes.map(({ path }) => path)) }).map((test) =>
    nameOf(test, now),
  );
}

/** With `isBase`, the guards are tried on the commit that the run starts from, and later commits are held to that. */
export async function runGuard(
  context: ExperimentContext,
  place: Place,
  guards: Gates,
  isBase = false,
): Promise<Breakage | null> {
  const { guard, dir } = context.request.research;
  const job = { commands: guards, folder: guard ? dir : '.' };
  const onBase = isBase ? null : readRecord<OnBase>(onBaseFile(context));
  const collected = onBase?.outcomes.map(({ name }) => name) ?? [];
  const outcomes = await (isBase ? runOnBase(context, place, job) : runGates(context, place, job, collected));
  if (isBase) recordBase(context, place.commit, outcomes);
  const brokenIn = async (now: Outcome): Promise<string[]> => {
    const before = onBase?.outcomes.find(({ name }) => name === now.name);
    if (!onBase || !before) return [];
    const broken = await brokenSince(context, onBase.commit, before, place.commit, now);
    if (broken.length === 0 || now.exitCode !== 0) return broken;
    // The guard itself exits with 0. By now the base may leave the same tests out, as when a service has gone away.
    const again = await runGates(context, { step: `${place.step}-again`, commit: onBase.commit }, job, collected);
    const lately = again.find(({ name, exitCode }) => name === now.name && exitCode === 0);
    return lately ? brokenSince(context, onBase.commit, lately, place.commit, now) : broken;
  };
  for (const outcome of outcomes) {
    const { name, command, exitCode } = outcome;
    const subject = guard || !Object.hasOwn(guards, name) ? name : `guard \`${oneLine(command, 80)}\``;
    const broken = (await brokenIn(outcome)).slice(0, MOST_NAMED).join(', ');
    if (broken && exitCode === 0) {
      // The output of a green run is never withheld, though it may have seen hidden files.
      const why = `the ${subject} exits with 0, but skips, cuts short or fails what passed on the base: ${broken}`;
      return { kind: 'guard', why: oneLine(why, 300), output: '' };
    }
    if (broken) return breakageOf('guard', outcome, oneLine(`the ${subject} no longer passes ${broken}`, 300));
    const wasRed = onBase?.outcomes.some((before) => before.name === name && before.exitCode !== 0);
    if (exitCode !== 0 && !wasRed) return breakageOf('guard', { ...outcome, name: subject });
  }
  const why = outcomes[0] && (await whyStraysDisqualify(context, place.commit, outcomes[0]));
  return why ? { kind: 'guard', why, output: '' } : null;
}
