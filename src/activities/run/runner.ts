import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import type { RunRequest } from '../../domain/run/request.js';
import { redactText } from '../../domain/text/control-data.js';
import { messageOf, TryLater, UserError } from '../../domain/text/problems.js';
import { type Redact, redactor } from '../../domain/text/secrets.js';
import { excerpt } from '../../domain/text/text.js';
import { isDiskFull } from '../../system/disk.js';
import type { Home } from '../../system/home.js';
import { loadContext, type RunContext } from './context.js';
import { hasLostProject, isAtItsPath, projectLost } from './project.js';

const HEARTBEAT_MS = 500;
/** Temporal's own count of attempts also goes up when a worker dies, so unexpected errors are counted here. */
const MOST_ERRORS = 4;
/** With the backoff, this sits out half an hour of a far-away service's outage. */
const MOST_OUTAGES = 17;
const FIRST_BACKOFF_MS = 125;
const LONGEST_BACKOFF_MS = 5 * 60_000;
const errorCounts = new Map<string, number>();

/** The one place where errors become Temporal failures. */
function asFailure(error: unknown, activity: string, redact: Redact): ApplicationFailure {
  const message = excerpt(redact(messageOf(error)), 4000);
  if (error instanceof UserError) return ApplicationFailure.nonRetryable(message, error.name);
  if (isDiskFull(error)) {
    const advice = `The disk is full. Free some space, and the run goes on. (${message})`;
    return ApplicationFailure.create({ message: advice, type: 'DiskFull', nextRetryDelay: '10s' });
  }
  const errors = (errorCounts.get(activity) ?? 0) + 1;
  const nonRetryable = errors >= (error instanceof TryLater ? MOST_OUTAGES : MOST_ERRORS);
  if (nonRetryable) errorCounts.delete(activity);
  else errorCounts.set(activity, errors);
  const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** errors, LONGEST_BACKOFF_MS);
  const nextRetryDelay = Math.max(backoff, (error instanceof TryLater && error.afterMs) || 0);
  const type = error instanceof TryLater ? error.name : undefined;
  return ApplicationFailure.create({ message, type, nonRetryable, nextRetryDelay });
}

/** Runs an activity's body with heartbeats, and turns what it throws into a redacted failure. */
export async function guarded<T>(redact: Redact, body: () => Promise<T>): Promise<T> {
  const activity = Context.current();
  const { workflowExecution, isLocal, activityType, activityId } = activity.info;
  // A local activity gets a new id after each long backoff.
  const name = `${workflowExecution?.runId}/${isLocal ? activityType : activityId}`;
  const heartbeat = setInterval(() => isLocal || activity.heartbeat(), HEARTBEAT_MS);
  try {
    const result = await body();
    errorCounts.delete(name);
    return result;
  } catch (error) {
    activity.cancellationSignal.throwIfAborted();
    throw asFailure(error, name, redact);
  } finally {
    clearInterval(heartbeat);
  }
}

function hasEnded(): never {
  throw new UserError({ cause: 'This run has ended, or its folder in the home is gone.', fix: 'Go on with -c.' });
}

/** Makes an activity, called with its run's key, from a function of the run's context. Its result's text is redacted. One with `ifEnded` closes runs, and does without the project. */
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
