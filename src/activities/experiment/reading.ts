import { statSync } from 'node:fs';
import { readLog } from '../../adapters/jobs/log-file.js';
import type { EvaluatorOutput } from '../../domain/experiment/crash.js';
import { readEvaluatorOutput } from '../../domain/experiment/evaluator-output.js';
import type { CommandRun } from '../workspace/commands.js';
import type { ExperimentContext } from './context.js';

/** A log loses its middle only when it is twice this. */
const LONGEST_OUTPUT = 32 * 2 ** 20;

/** From the whole log and not from its two ends, since a second metric line may stand anywhere. */
export function readingOf({ request, redact }: ExperimentContext, { logFile }: CommandRun): EvaluatorOutput {
  if (statSync(logFile).size > LONGEST_OUTPUT) {
    return { kind: 'crash', why: 'The evaluator printed more than 32 MiB. Send its progress to a file.' };
  }
  const { metric, limits } = request.research;
  const output = readLog(logFile, LONGEST_OUTPUT);
  // The log is redacted, so a metric whose name is also a secret's value stands there under the mask.
  const unmasked = output.replaceAll(redact(metric.name), () => metric.name);
  return readEvaluatorOutput(
    unmasked,
    metric.name,
    limits.map(({ name }) => name),
  );
}
