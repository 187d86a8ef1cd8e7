// Wraps all that a workflow sends, and checks all that it gets, as `domain/run/messages.ts` lays down.
// What is not sealed with the home's key arrives here as null.
import {
  type ActivityInput,
  ApplicationFailure,
  type LocalActivityInput,
  proxyActivities,
  proxyLocalActivities,
  uuid4,
  type WorkflowInterceptors,
  workflowInfo,
} from '@temporalio/workflow';
import {
  type Continuation,
  continuationOf,
  isToBeObeyed,
  OPEN_SIGNALS,
  type Order,
  packed,
  type Receiver,
  type StepAnswer,
  type StepRequest,
  unpacked,
} from '../domain/run/messages.js';
import type { RunRequest, Signed } from '../domain/run/request.js';
import { failureIn } from './run/ending.js';

/** A failure's own message is only what the Web UI may show. */
function unsealedFailure(error: unknown, id: string): unknown {
  const failure = failureIn(error);
  if (!failure) return error;
  const answer = failure.details?.[0] as StepAnswer | null | undefined;
  return answer?.answers === id
    ? ApplicationFailure.nonRetryable(String(answer.value), failure.type ?? undefined)
    : ApplicationFailure.nonRetryable('A step was failed by something other than the worker. The Web UI shows how.');
}

/** Steps are safe to repeat, so one that somebody else has answered is asked for again. */
async function takeStep<Input extends ActivityInput | LocalActivityInput>(
  input: Input,
  next: (input: Input) => Promise<unknown>,
  again: () => Promise<unknown> | undefined,
): Promise<unknown> {
  const { activityType: activity, args } = input;
  const request: StepRequest = { activity, execution: workflowInfo().runId, id: uuid4(), args: packed(args) };
  const answer = (await next({ ...input, args: [request] }).catch((error: unknown) => {
    throw unsealedFailure(error, request.id);
  })) as StepAnswer | null | undefined;
  return answer?.answers === request.id ? answer.value : again();
}

export function interceptors(): WorkflowInterceptors {
  const self: Receiver = { id: workflowInfo().workflowId, since: 0, obeyed: {} };

  function argumentsOf(given: unknown[]): unknown[] {
    const from = workflowInfo().continuedFromExecutionRunId;
    if (!from) return given;
    const continuation = given[0] as Continuation | null | undefined;
    if (continuation?.from !== from) return [];
    Object.assign(self, { since: continuation.since, obeyed: continuation.obeyed });
    return continuation.args;
  }

  return {
    inbound: [
      {
        execute(input, next) {
          const args = argumentsOf(input.args);
          self.request = (args[0] as Signed<RunRequest> | null | undefined)?.request;
          return next({ ...input, args });
        },
        async handleSignal(input, next) {
          if (OPEN_SIGNALS.includes(input.signalName)) return next({ ...input, args: [] });
          const order = input.args[0] as Order | null | undefined;
          if (!isToBeObeyed(order, input.signalName, self)) return;
          self.obeyed[order.id] = order.at;
          return next({ ...input, args: unpacked(order.args) });
        },
      },
    ],
    outbound: [
      {
        scheduleActivity: (input, next) =>
          takeStep(input, next, () => proxyActivities(input.options)[input.activityType]?.(...input.args)),
        scheduleLocalActivity: (input, next) =>
          takeStep(input, next, () => proxyLocalActivities(input.options)[input.activityType]?.(...input.args)),
        signalWorkflow(input, next) {
          const { target, signalName: signal, args } = input;
          const to = target.type === 'child' ? target.childWorkflowId : (target.workflowExecution.workflowId ?? '');
          const key = self.request?.batch?.key ?? self.request?.key ?? '';
          const order: Order = { signal, to, key, id: uuid4().slice(-12), at: Date.now(), args: packed(args) };
          return next({ ...input, args: [order] });
        },
        continueAsNew: (input, next) =>
          next({ ...input, args: [continuationOf(workflowInfo().runId, input.args, self)] }),
      },
    ],
  };
}
