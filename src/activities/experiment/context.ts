import { join } from 'node:path';
import { experimentLog } from '../../adapters/experiment-log/index.js';
import type { ExperimentRequest } from '../../domain/experiment/lab.js';
import { readIfPresent } from '../../system/files.js';
import type { RunContext } from '../run/context.js';

export type ExperimentContext = RunContext<ExperimentRequest>;

export function logOf({ request, repository }: ExperimentContext) {
  return experimentLog(repository.dir, request.research);
}

/** The owner's package.json beside the research, whose scripts its commands may run. */
export function manifestOf({ request, repository }: ExperimentContext): string | null {
  return readIfPresent(join(repository.dir, request.research.dir, 'package.json'));
}
