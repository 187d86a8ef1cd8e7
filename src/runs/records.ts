import type { Client, WorkflowExecutionDescription, WorkflowExecutionInfo } from '@temporalio/client';
import type { Payload } from '@temporalio/common';
import type { BatchView } from '../domain/batch/view.js';
import type { Lab } from '../domain/experiment/lab.js';
import type { View } from '../domain/journal/view.js';
import type { Carry } from '../domain/loop/request.js';
import { hostOfQueue } from '../domain/run/protocol.js';
import { isOpen } from '../domain/run/result.js';
import { Seal } from '../service/seal.js';
import { jsonIn } from '../system/json.js';
import { admittedExecution } from './executions.js';
import { upgradedCarry, upgradedLab, upgradedView } from './format-1/shapes.js';
import { isFromBeforeSealing } from './format-1/unsealed.js';

/** A run as the server has it. None of this needs a worker. */
export interface RunRecord {
  view: View;
  open: boolean;
  /** What `-c` goes on from, for an issue or an experiment. */
  carry: Carry | null;
  lab: Lab | null;
  /** Temporal's id of the first execution, from which the whole history can be read. Empty where history is gone. */
  firstExecution: string;
  startedAt: Date;
  endedAt: Date | null;
  /** It was asked for by its key, and its id may now name a later run. */
  isEarlier?: true;
}

type Info = Omit<WorkflowExecutionInfo, 'raw'>;
type RawInfo = WorkflowExecutionInfo['raw'] | null | undefined;
type Memo = Partial<Pick<RunRecord, 'view' | 'carry' | 'lab'>>;

/** Empty for a workflow that only poses as a run, with a memo of its own or a copied one. */
function memoOf(client: Client, info: Info, raw: RawInfo): Memo {
  const { home } = Seal.of(client);
  const isUnsealed =
    !info.memo?.view && hostOfQueue(info.taskQueue) === null && isFromBeforeSealing(home, info.startTime);
  const read = ([name, { data }]: [string, Payload]) => [name, jsonIn(Buffer.from(data ?? []).toString())];
  const memo: Memo = isUnsealed
    ? Object.fromEntries(Object.entries(raw?.memo?.fields ?? {}).map(read))
    : (info.memo ?? {});
  const admitted = admittedExecution(home, memo.view?.key);
  const isCopy = admitted && admitted.own !== info.runId && admitted.first !== raw?.firstRunId;
  return isCopy || memo.view?.run !== info.workflowId ? {} : memo;
}

export function recordOf(client: Client, info: Info, raw: RawInfo): RunRecord | null {
  const memo = memoOf(client, info, raw);
  if (!memo.view) return null;
  const [view, carry, lab] = [
    upgradedView(memo.view, memo.carry),
    memo.carry ? upgradedCarry(memo.carry) : null,
    memo.lab ? upgradedLab(memo.lab) : null,
  ];
  const state = info.status.name;
  const open = state === 'RUNNING' || state === 'CONTINUED_AS_NEW';
  const cutShort =
    state === 'TERMINATED' || state === 'CANCELLED'
      ? ({ status: 'aborted', reason: `${state.toLowerCase()} through Temporal` } as const)
      : ({ status: 'failed', reason: 'the workflow was refused or failed; the Web UI has the cause' } as const);
  return {
    view: !open && isOpen(view.status) ? { ...view, ...cutShort, phase: null } : view,
    open,
    carry,
    lab,
    firstExecution: raw?.firstRunId || info.runId,
    startedAt: info.startTime,
    endedAt: info.closeTime ?? null,
  };
}

/** What tells runs with one id apart, before each is asked about. The key is unknown where the list hides it. */
type Glimpse = Pick<Info, 'startTime' | 'closeTime'> & { key: string | undefined };

/** The real runs with this id, the latest first. A refused start, as from the Web UI, takes the id but is none. */
export async function* runsWithId(client: Client, id: string, isWanted: (run: Glimpse) => boolean) {
  const query = `WorkflowId = ${JSON.stringify(id)} AND ExecutionStatus != 'ContinuedAsNew'`;
  for await (const info of client.workflow.list({ query })) {
    const key = memoOf(client, info, info.raw).view?.key;
    const record = isWanted({ ...info, key }) && (await describeRun(client, id, info.runId));
    if (record) yield record;
  }
}

async function earlierRun(client: Client, id: string, startedBy: Date | null = null): Promise<RunRecord | null> {
  for await (const record of runsWithId(client, id, ({ startTime }) => !startedBy || startTime <= startedBy))
    return record;
  return null;
}

const UNATTENDED_AFTER_S = 15;
const SCHEDULED = 1;

/** The host that has left a step for much longer than a living worker would. A batch may be waiting for another's. */
function absentHost({ pendingWorkflowTask, pendingActivities }: WorkflowExecutionDescription['raw'], own: string) {
  const isLeft = (task: typeof pendingWorkflowTask | NonNullable<typeof pendingActivities>[number]) =>
    task?.state === SCHEDULED && Date.now() / 1000 - Number(task.scheduledTime?.seconds) > UNATTENDED_AFTER_S;
  if (isLeft(pendingWorkflowTask)) return own;
  const step = pendingActivities?.find(isLeft);
  return step ? (hostOfQueue(step.activityOptions?.taskQueue?.name ?? '') ?? own) : null;
}

/** The latest run with this id, or the given execution of it. */
export async function describeRun(client: Client, id: string, execution?: string): Promise<RunRecord | null> {
  try {
    const info = await client.workflow.getHandle(id, execution).describe();
    const record = recordOf(client, info, info.raw.workflowExecutionInfo);
    const absent = record?.open && absentHost(info.raw, record.view.host);
    if (record && absent) {
      return { ...record, view: { ...record.view, status: 'waiting', reason: `no worker is answering on ${absent}` } };
    }
    return record ?? (execution ? null : await earlierRun(client, id));
  } catch (error) {
    if (error instanceof Error && error.name === 'WorkflowNotFoundError') return null;
    throw error;
  }
}

/** The runs that a batch is following, or was when it was terminated. Their ids may have been taken again since. */
export async function activeRunsOf(client: Client, { active }: BatchView, endedAt: Date | null): Promise<View[]> {
  const find = ({ run }: BatchView['active'][number]) =>
    endedAt ? earlierRun(client, run, endedAt) : describeRun(client, run);
  return (await Promise.all(active.map(find))).flatMap((record) => record?.view ?? []);
}
