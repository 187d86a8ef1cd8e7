// The activities' end of `domain/run/messages.ts`.
import { ApplicationFailure, CancelledFailure } from '@temporalio/common';
import { kindOfFailure } from '../../domain/delivery/public-text.js';
import { type StepAnswer, type StepRequest, unpacked } from '../../domain/run/messages.js';
import { UNEXPECTED } from '../../domain/run/setbacks.js';
import { messageOf, UserError } from '../../domain/text/problems.js';
import { admittedExecution } from '../../runs/executions.js';
import type { Home } from '../../system/home.js';

type Activity = (...args: never[]) => Promise<unknown>;

/** Temporal does not seal a failure's message, which may quote a command's output. So that travels as a detail. */
function sealedFailure(error: unknown, id: string): unknown {
  if (error instanceof CancelledFailure) return error;
  const { type, nonRetryable, nextRetryDelay }: Partial<ApplicationFailure> =
    error instanceof ApplicationFailure ? error : {};
  const answer: StepAnswer = { answers: id, value: messageOf(error) };
  return ApplicationFailure.create({
    message: type && type !== UNEXPECTED ? kindOfFailure(messageOf(error)) : 'An unexpected error',
    type: type ?? undefined,
    nonRetryable: nonRetryable ?? undefined,
    nextRetryDelay: nextRetryDelay ?? undefined,
    details: [answer],
  });
}

/** Most steps have their run's key as the first argument. */
function requireRun(home: Home, { execution }: StepRequest, [key]: unknown[]): void {
  const admitted = admittedExecution(home, key);
  if (!admitted || admitted.own === execution) return;
  const { message, name } = new UserError({ cause: 'The run was reset through Temporal.', fix: 'Go on with -c.' });
  throw ApplicationFailure.nonRetryable(message, name);
}

/** The activities as the worker runs them: only when a workflow with the home's key has asked. */
export function answering(home: Home, activities: Record<string, Activity>) {
  const answer = (name: string, activity: Activity) => async (request: StepRequest | null | undefined) => {
    if (request?.activity !== name)
      throw ApplicationFailure.nonRetryable("This step is not sealed with the worker's key.");
    try {
      const args = unpacked(request.args);
      requireRun(home, request, args);
      return { answers: request.id, value: await Reflect.apply(activity, null, args) } satisfies StepAnswer;
    } catch (error) {
      throw sealedFailure(error, request.id);
    }
  };
  return Object.fromEntries(Object.entries(activities).map(([name, activity]) => [name, answer(name, activity)]));
}
