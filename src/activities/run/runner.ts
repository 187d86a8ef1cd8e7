import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import type { RunRequest } from '../../domain/run/request.js';
import { outageType, UNEXPECTED } from '../../domain/run/setbacks.js';
import { redactText } from '../../domain/text/control-data.js';
import { messageOf, TryLater, UserError } from '../../domain/text/problems.js';
import { type Redact, redactor } from '../../domain/text/secrets.js';
import { excerpt } from '../../domain/text/text.js';
import { isDiskFull } from '../../system/disk.js';
import type { Home } from '../../system/home.js';
import { loadContext, type RunContext } from './context.js';
import { hasLostProject, isAtItsPath, projectLost } from './project.js';

const HEARTBEAT_MS = 500;

/** The one place where errors become Temporal failures. The workflow takes a step again after the last two kinds. */
function asFailure(error: unknown, redact: Redact): ApplicationFailure {
  const message = excerpt(redact(messageOf(error)), 4000);
  if (error instanceof UserError) return ApplicationFailure.nonRetryable(message, error.name);
  if (isDiskFull(error)) {
    const advice = `The disk is full. Free some space, and the run goes on. (${message})`;
    return ApplicationFailure.create({ message: advice, type: 'DiskFull', nextRetryDelay: '10s' });
  }
  if (error instanceof TryLater) return ApplicationFailure.nonRetryable(message, outageType(error.afterMs));
  return ApplicationFailure.nonRetryable(message, UNEXPECTED);
}

/** Runs an activity's body with heartbeats, and turns what it throws into a redacted failure. */
export async function guarded<T>(redact: Redact, body: () => Promise<T>): Promise<T> {
  const activity = Context.current();
  const heartbeat = setInterval(() => activity.info.isLocal || activity.heartbeat(), HEARTBEAT_MS);
  try {
    return await body();
  } catch (error) {
    activity.cancellationSignal.throwIfAborted();
    throw asFailure(error, redact);
  } finally {
    clearInterval(heartbeat);
  }
}

function hasEnded(): never {
  throw new UserError({ cause: 'This run has ended, or its folder in the home is gone.', fix: 'Go on with -c.' });
}

/**
 * Makes an activity, called with its run's key, from a function of the run's context. Its result's text is redacted.
 * `ifEnded` is for a closing step: it gives the result for a run that has ended, and the step works without the project.
 */
export function forRun<R extends RunRequest, Input extends unknown[], Output>(
  home: Home,
  body: (context: RunContext<R>, ...input: Input) => Promise<Output>,
  ifEnded: () => Output = hasEnded,
) {
  return async (key: string, ...input: Input): Promise<Output> => {
    const context = loadContext<R>(home, key, Context.current().cancellationSignal);
    if (!context) return guarded(redactor([]), async () => ifEnded());
    const lost = () => projectLost(context.repository.dir, context.folder.work);
    return guarded(context.redact, async () => {
      if (ifEnded === hasEnded && !isAtItsPath(context.repository.dir)) throw lost();
      const output = await body(context, ...input).catch(async (error: unknown) => {
        throw (await hasLostProject(context)) ? lost() : error;
      });
      return redactText(output, context.redact);
    });
  };
}
