import { join } from 'node:path';
import type { Reading } from '../../domain/experiment/research.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import { duration } from '../../domain/text/text.js';
import { exclusive } from '../../system/exclusive.js';
import { workspaceOf } from '../run/context.js';
import { readyGatesCheckout } from '../workspace/checkouts.js';
import { type CommandJob, type CommandRun, excerptOf, runCommands } from '../workspace/commands.js';
import { blindIfAble, runBlind } from './blind.js';
import { noteByproducts } from './byproducts.js';
import type { ExperimentContext } from './context.js';
import { readingOf } from './reading.js';

export type Measured = { kind: 'reading'; reading: Reading } | Breakage;

export interface Place {
  step: string;
  commit: string;
}

/** Runs commands on a commit, in the checkout that no agent works in. A failed set-up comes back in their place. */
export function runOn(
  context: ExperimentContext,
  { step, commit }: Place,
  job: Pick<CommandJob, 'commands' | 'deadlineMs' | 'stdinFile' | 'isBlind'>,
) {
  const { folder, request } = context;
  return exclusive(folder.gates, async (): Promise<CommandRun[]> => {
    const failedSetup = await readyGatesCheckout(context, step, commit);
    if (failedSetup) return [failedSetup];
    const runs = await (job.isBlind ? runBlind : runCommands)(context, {
      ...job,
      step,
      dir: folder.gates,
      cwd: join(folder.gates, request.research.dir),
    });
    if (commit === workspaceOf(context).base) await noteByproducts(context);
    return runs;
  });
}

function breakageOf(kind: Breakage['kind'], run: CommandRun, why?: string): Breakage {
  const ending =
    run.exitCode === null ? `was stopped after ${duration(run.durationMs)}` : `exited with ${run.exitCode}`;
  return { kind, why: why ?? `the ${run.name} ${ending}`, output: excerptOf(run) };
}

export async function evaluate(
  context: ExperimentContext,
  place: Place,
  which: 'evaluator' | 'holdout',
): Promise<Measured> {
  const { scorer, holdout, evaluationMs } = context.request.research;
  const command = (which === 'holdout' ? holdout : scorer.kind === 'command' && scorer.command) || '';
  // One at a time on this machine, so that no measurement disturbs another.
  const runAt = (at: Place, isBlind: boolean) =>
    runOn(context, at, { commands: { [which]: command }, deadlineMs: 2 * evaluationMs, isBlind });
  const works = (run: CommandRun) => measuredOf(context, run).kind === 'reading';
  const [run] = await exclusive('measurement', () =>
    which === 'holdout' ? runAt(place, false) : blindIfAble(context, place, { commands: [command], works }, runAt),
  );
  if (!run) throw new Error(`The ${which} did not run.`);
  return measuredOf(context, run);
}

function measuredOf(context: ExperimentContext, run: CommandRun): Measured {
  if (run.exitCode !== 0) return breakageOf('crash', run);
  const read = readingOf(context, run);
  return read.kind === 'reading' ? read : breakageOf('crash', run, read.why);
}

export async function runGuard(context: ExperimentContext, place: Place): Promise<Breakage | null> {
  const commands = { guard: context.request.research.guard ?? '' };
  const [run] = await blindIfAble(context, place, { commands: Object.values(commands) }, (at, isBlind) =>
    runOn(context, at, { commands, isBlind }),
  );
  return run && run.exitCode !== 0 ? breakageOf('guard', run) : null;
}
