// Moves what an older release left open onto this one. Every step is safe to repeat.
import { existsSync } from 'node:fs';
import {
  type Client,
  defaultPayloadConverter,
  isGrpcServiceError,
  type WorkflowExecutionDescription,
} from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { endJobs } from '../adapters/jobs/index.js';
import { continuationOf } from '../domain/run/messages.js';
import { ATTRIBUTES, WORKFLOW_TASK_TIMEOUT } from '../domain/run/protocol.js';
import type { RunRequest, Signed } from '../domain/run/request.js';
import { messageOf } from '../domain/text/problems.js';
import { Seal } from '../service/seal.js';
import { attemptAll } from '../system/attempt-all.js';
import { writeAtomically } from '../system/files.js';
import type { Home } from '../system/home.js';
import { admittedExecution } from './executions.js';
import { timetableOf } from './firings.js';
import { runFolder } from './folder.js';
import { type Fate, fateOf, oldQueueOf } from './format-1/index.js';
import { isFromBeforeSealing } from './format-1/unsealed.js';
import { keepTimetable, scheduleIds } from './schedules.js';
import { isSigned, sign } from './signing.js';

type Task = Awaited<ReturnType<Client['workflowService']['pollWorkflowTaskQueue']>>;
type Command = NonNullable<
  Parameters<Client['workflowService']['respondWorkflowTaskCompleted']>[0]['commands']
>[number];

const COMMANDS = { complete: 4, fail: 5, continueAsNew: 10 };
const DEADLINE_EXCEEDED = 4;
const POLL_MS = 3000;

/** Carried state is signed and sealed anew, so a workflow that only poses as one of the home's runs must have none. */
function isOwn(home: Home, signed: Signed<RunRequest>, { workflowId, startTime }: WorkflowExecutionDescription) {
  if (!isSigned(home, signed) || signed.request.id !== workflowId) return false;
  const { key } = signed.request;
  const isOpenHere = existsSync(runFolder(home, key).open) && !admittedExecution(home, key);
  return isOpenHere || isFromBeforeSealing(home, startTime);
}

async function argumentsFor(home: Home, fate: Extract<Fate, { kind: 'go-on' }>): Promise<unknown[]> {
  if (!fate.carried) return fate.args;
  const { request, state } = fate.carried;
  const folder = runFolder(home, request.key);
  // Activities read the request from there.
  if (existsSync(folder.request)) writeAtomically(folder.request, JSON.stringify(request));
  // The new run starts these steps again under new names, in the same checkouts.
  await endJobs(folder.jobs, (job) => state.begun.some(({ step }) => job.startsWith(step)));
  return [sign(home, request), state];
}

async function commandFor(home: Home, client: Client, { workflowExecution, workflowType }: Task): Promise<Command> {
  const handle = client.workflow.getHandle(workflowExecution?.workflowId ?? '', workflowExecution?.runId ?? '');
  const [described, history] = await Promise.all([handle.describe(), handle.fetchHistory()]);
  let fate: Fate;
  try {
    fate = fateOf(history.events ?? [], Date.now());
    if (fate.kind === 'go-on' && fate.carried && !isOwn(home, fate.carried.signed, described))
      throw new Error("its start is not signed with the worker's key.");
  } catch (error) {
    // The sweep closes it, and `-c` goes on from its checkpoint.
    const failure = { message: `This run could not be carried over: ${messageOf(error)}` };
    return { commandType: COMMANDS.fail, failWorkflowExecutionCommandAttributes: { failure } };
  }
  if (fate.kind === 'end') return { commandType: COMMANDS.complete, completeWorkflowExecutionCommandAttributes: {} };
  const { memo, searchAttributes } = described.raw.workflowExecutionInfo ?? {};
  const seal = Seal.of(client);
  const fields = Object.entries((fate.carried && memo?.fields) || {}).map(([name, value]) => [name, seal.close(value)]);
  const continuation = continuationOf(described.runId, await argumentsFor(home, fate));
  const indexed = Object.entries(searchAttributes?.indexedFields ?? {});
  const ours = indexed.filter(([name]) => Object.values(ATTRIBUTES).some((attribute) => attribute.name === name));
  return {
    commandType: COMMANDS.continueAsNew,
    continueAsNewWorkflowExecutionCommandAttributes: {
      workflowType,
      taskQueue: { name: home.taskQueue },
      input: { payloads: [seal.close(defaultPayloadConverter.toPayload(continuation))] },
      workflowTaskTimeout: msToTs(WORKFLOW_TASK_TIMEOUT),
      memo: { fields: Object.fromEntries(fields) },
      searchAttributes: { indexedFields: Object.fromEntries(ours) },
    },
  };
}

async function nextTask(client: Client, queue: string): Promise<Task | null> {
  const request = { namespace: client.options.namespace, taskQueue: { name: queue } };
  try {
    const task = await client.withDeadline(Date.now() + POLL_MS, () =>
      client.workflowService.pollWorkflowTaskQueue(request),
    );
    return task.taskToken?.length ? task : null;
  } catch (error) {
    if (isGrpcServiceError(error) && error.code === DEADLINE_EXCEEDED) return null;
    throw error;
  }
}

/**
 * Answers each old run's next workflow task with continue-as-new onto today's queue, without running its code.
 * The server takes that whole or not at all, and refuses it if a signal has come meanwhile. So no signal is lost, and
 * the run keeps its id and its history.
 */
async function carryRuns(home: Home, client: Client): Promise<void> {
  const queue = oldQueueOf(home.host);
  const { namespace } = client.options;
  const executions = [];
  for await (const { workflowId, runId } of client.workflow.list({
    query: `TaskQueue = '${queue}' AND ExecutionStatus = 'Running'`,
  })) {
    executions.push({ workflowId, runId });
  }
  if (executions.length === 0) return;
  // Any signal makes a workflow task. It fails only for a run that has just ended.
  await Promise.allSettled(
    executions.map(async (execution) => {
      await client.workflowService.resetStickyTaskQueue({ namespace, execution });
      await client.workflow.getHandle(execution.workflowId, execution.runId).signal('carry-over');
    }),
  );
  const answers = [];
  for (let task = await nextTask(client, queue); task; task = await nextTask(client, queue)) {
    // The Web UI's queries come on the same queue.
    if (task.query) continue;
    const { taskToken } = task;
    const answer = commandFor(home, client, task).then((command) =>
      client.workflowService.respondWorkflowTaskCompleted({ namespace, taskToken, commands: [command] }),
    );
    answers.push(answer.then(() => null, messageOf));
  }
  // The server offers a task again that was refused or came too late.
  const failure = (await Promise.all(answers)).find(Boolean);
  if (failure) throw new Error(failure);
}

async function carrySchedule(home: Home, client: Client, id: string): Promise<void> {
  const handle = client.schedule.getHandle(id);
  const described = await handle.describe().catch(() => null);
  if (described?.action.taskQueue !== oldQueueOf(home.host)) return;
  keepTimetable(home, id, timetableOf(described));
  await handle.update((old) => ({ ...old, action: { ...old.action, taskQueue: home.taskQueue } }));
}

export function carryOver(home: Home, client: Client): Promise<void> {
  const schedules = scheduleIds(home).map((id) => () => carrySchedule(home, client, id));
  return attemptAll([...schedules, () => carryRuns(home, client)]);
}
