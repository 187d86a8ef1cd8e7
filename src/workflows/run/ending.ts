import {
  ActivityFailure,
  ApplicationFailure,
  ContinueAsNew,
  isCancellation,
  rootCause,
  TemporalFailure,
} from '@temporalio/workflow';
import { kindOfFailure } from '../../domain/delivery/public-text.js';
import type { Ending } from '../../domain/run/result.js';
import { askedMsIn } from '../../domain/run/setbacks.js';
import { messageOf } from '../../domain/text/problems.js';

/** Ends the run from deep inside a step, as when the budget is spent or no agent is left. */
export class RunEnded extends Error {
  constructor(readonly ending: Ending) {
    super(ending.reason ?? ending.status);
  }
}

export function asEnding(error: unknown): Ending {
  if (error instanceof RunEnded) return error.ending;
  throw error;
}

export function causeOf(error: unknown): string {
  return (error instanceof TemporalFailure && rootCause(error)) || messageOf(error);
}

/** What a step has failed with, if that is what `error` is. A local activity's failure comes with no wrapper. */
export function failureIn(error: unknown): ApplicationFailure | null {
  const failure = error instanceof ActivityFailure ? error.cause : error;
  return failure instanceof ApplicationFailure ? failure : null;
}

/** Whatever went wrong, the run ends with a status and a reason, never as a stuck workflow. */
export function endingOf(error: unknown): Ending {
  if (error instanceof ContinueAsNew) throw error;
  if (error instanceof RunEnded) return error.ending;
  if (isCancellation(error)) return { status: 'aborted', reason: 'stopped by a person' };
  const type = failureIn(error)?.type;
  const reason = causeOf(error);
  const isOwnWords = type === 'Blocked' || type === 'UserError' || askedMsIn(type) !== null;
  const publicReason = isOwnWords ? kindOfFailure(reason) : 'an unexpected error';
  return { status: type === 'Blocked' ? 'blocked' : 'failed', reason, publicReason };
}
