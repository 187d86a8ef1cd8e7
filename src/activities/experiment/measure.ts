import { isPlaceholder } from '../../domain/experiment/output-signs.js';
import type { Reading } from '../../domain/experiment/research.js';
import type { Breakage } from '../../domain/prompts/experiment-briefs.js';
import { duration } from '../../domain/text/text.js';
import { type CommandRun, excerptOf } from '../workspace/commands.js';
import { blindIfAble } from './blind.js';
import type { ExperimentContext } from './context.js';
import { type Place, runOn } from './fresh-run.js';
import { readingOf } from './reading.js';
import { whyStraysDisqualify } from './strays.js';

type Ended = Pick<CommandRun, 'name' | 'exitCode' | 'durationMs' | 'output'>;

export type Measured = { kind: 'reading'; reading: Reading } | Breakage;

export function breakageOf(kind: Breakage['kind'], run: Ended, why?: string): Breakage {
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
  const runAt = (at: Place, isBlind: boolean) =>
    runOn(context, at, { commands: { [which]: command }, deadlineMs: 2 * evaluationMs, isBlind });
  const works = (run: CommandRun) => {
    const measured = measuredOf(context, run);
    return measured.kind === 'reading' && !isPlaceholder(measured.reading);
  };
  const [run] = await (which === 'holdout'
    ? runAt(place, false)
    : blindIfAble(context, place, { commands: [command], works }, runAt));
  if (!run) throw new Error(`The ${which} did not run.`);
  const measured = measuredOf(context, run);
  const why = measured.kind === 'reading' && (await whyStraysDisqualify(context, place.commit, run));
  return why ? breakageOf('crash', run, why) : measured;
}

function measuredOf(context: ExperimentContext, run: CommandRun): Measured {
  if (run.exitCode !== 0) return breakageOf('crash', run);
  const read = readingOf(context, run);
  return read.kind === 'reading' ? read : { ...breakageOf('crash', run, read.why), isAboutFigures: true };
}
