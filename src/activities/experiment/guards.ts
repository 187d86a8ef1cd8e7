import { dirname, join } from 'node:path';
import { collectingEnv, readResults } from '../../adapters/test-results/index.js';
import { type Gates, isTestGate } from '../../domain/evidence/gate.js';
import { numbered, type Outcome } from '../../domain/evidence/outcome.js';
import { brokenTests, canGuard, describeRedGate } from '../../domain/experiment/guards.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import { oneLine } from '../../domain/text/text.js';
import type { Environment } from '../../system/environment.js';
import { readRecord, remembered, writeAtomically } from '../../system/files.js';
import { removeAll } from '../../system/remove.js';
import { outcomeOf } from '../evidence/one-try.js';
import type { CommandRun } from '../workspace/commands.js';
import { blindIfAble } from './blind.js';
import type { ExperimentContext } from './context.js';
import { type FreshJob, objectionToStrays, type Place, runOn } from './fresh-run.js';
import { breakageOf } from './measure.js';

/** Nobody has asked for these gates by name, so one that hangs must not hold the run up for long. */
const LONGEST_TRIAL_MS = 5 * 60_000;

/** What the guarding gates that are red on the base made of it. */
const knownFailuresFile = ({ folder }: ExperimentContext) => join(folder.dir, 'known-failures.json');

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

/** Runs the project's gates on the base. Returns those that can guard, and a note on each that is not green. */
export async function tryGuards(context: ExperimentContext, { step, commit }: Place, gates: Gates) {
  const deadlineMs = Math.min(context.request.settings.timeouts.gateMs, LONGEST_TRIAL_MS);
  const guards = new Map(Object.entries(gates));
  const [collected, notes]: [string[], string[]] = [[], []];
  // A gate is tried again without the red ones before it, whose output it may have used, or to tell its tests apart.
  for (let nth = 1; guards.size > 0; nth++) {
    const job = { commands: Object.fromEntries(guards), deadlineMs, folder: '.' };
    const outcomes = await runGates(context, { step: nth > 1 ? `${step}-${nth}` : step, commit }, job, collected);
    // The evaluator is about to meet the same set-up, and says what is wrong with it.
    if (outcomes.some(({ name }) => !guards.has(name))) break;
    const red = outcomes.filter((outcome) => !canGuard(outcome));
    const unread = red.filter(
      ({ name, command, exitCode }) => exitCode !== null && isTestGate(name, command) && !collected.includes(name),
    );
    const dropped = red.filter((outcome) => !unread.includes(outcome));
    collected.push(...unread.map(({ name }) => name));
    notes.push(...dropped.map(describeRedGate));
    for (const { name } of dropped) guards.delete(name);
    if (unread.length > 0 || outcomes.slice(0, guards.size).some((outcome) => dropped.includes(outcome))) continue;
    const partly = outcomes.filter(({ name, exitCode }) => guards.has(name) && exitCode !== 0);
    writeAtomically(knownFailuresFile(context), JSON.stringify(partly));
    notes.push(...partly.map(describeRedGate));
    break;
  }
  return { guards: Object.fromEntries(guards), notes };
}

export async function runGuard(context: ExperimentContext, place: Place, guards: Gates): Promise<Breakage | null> {
  const { guard, dir } = context.request.research;
  const onBase = readRecord<Outcome[]>(knownFailuresFile(context)) ?? [];
  const collected = onBase.map(({ name }) => name);
  const outcomes = await runGates(context, place, { commands: guards, folder: guard ? dir : '.' }, collected);
  for (const outcome of outcomes) {
    const { name, command, exitCode, output } = outcome;
    const subject = guard || !Object.hasOwn(guards, name) ? name : `guard \`${oneLine(command, 80)}\``;
    const before = onBase.find((each) => each.name === name);
    const broken = before ? brokenTests(outcome, before) : [];
    if (broken.length > 0)
      return { kind: 'guard', why: oneLine(`the ${subject} no longer passes ${broken.join(', ')}`, 300), output };
    if (!before && exitCode !== 0) return breakageOf('guard', { ...outcome, name: subject });
  }
  const why = outcomes[0] && (await objectionToStrays(context, place.commit, outcomes[0]));
  return why ? { kind: 'guard', why, output: '' } : null;
}
