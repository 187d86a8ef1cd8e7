// Many runs at once, from the server's list of workflows.
import type { Client, WorkflowExecutionInfo } from '@temporalio/client';
import { withRunningSpend } from '../domain/batch/view.js';
import { activeRunsOf, describeRun, type RunRecord, recordOf } from './records.js';

async function withWholeSpend(client: Client, record: RunRecord): Promise<RunRecord> {
  const { view, endedAt } = record;
  if (view.kind !== 'batch') return record;
  const running = await activeRunsOf(client, view, endedAt).catch(unlessDamaged);
  return { ...record, view: withRunningSpend(view, running ?? []) };
}

const BATCH_TYPES = "'BatchWorkflow', 'WatchWorkflow'";
const OUR_TYPES = `WorkflowType IN ('IssueWorkflow', 'ExperimentWorkflow', 'PrdWorkflow', ${BATCH_TYPES})`;

/** History is checked against a file in each run's folder. Where that is damaged, only this run is lost. */
export function unlessDamaged(error: unknown): null {
  if (error instanceof SyntaxError) return null;
  throw error;
}

/** Every run that has been open since then, also where a later one has its id. `prefixes` are those of run ids. */
export async function runsSince(
  client: Client,
  { prefixes, since, only }: { prefixes: string[] | null; since: Date; only?: 'batches' },
): Promise<RunRecord[]> {
  const query = [
    only ? `WorkflowType IN (${BATCH_TYPES})` : OUR_TYPES,
    "ExecutionStatus != 'ContinuedAsNew'",
    `(ExecutionStatus = 'Running' OR CloseTime >= '${since.toISOString()}')`,
    ...(prefixes ? [`(${prefixes.map((prefix) => `WorkflowId STARTS_WITH '${prefix}'`).join(' OR ')})`] : []),
  ].join(' AND ');
  const current = async (info: WorkflowExecutionInfo) => {
    const listed = recordOf(client, info, info.raw);
    // The list trails behind open runs, and does not say which run an execution continues.
    return listed && !listed.open ? listed : describeRun(client, info.workflowId, info.runId);
  };
  const records: RunRecord[] = [];
  for await (const info of client.workflow.list({ query, pageSize: 100 })) {
    const record = await current(info).catch(unlessDamaged);
    if (record) records.push(await withWholeSpend(client, record));
  }
  return records;
}

/** Every open run, then the latest ended ones. */
export async function listRuns(
  client: Client,
  options: { prefix: string | null; ended: number },
): Promise<RunRecord[]> {
  const records = new Map<string, RunRecord>();
  const ours = `${OUR_TYPES}${options.prefix ? ` AND WorkflowId STARTS_WITH '${options.prefix}'` : ''}`;
  // The list does not say which run an execution continues.
  const read = async (info: WorkflowExecutionInfo) =>
    recordOf(client, info, info.raw) ?? describeRun(client, info.workflowId, info.runId);
  const collect = async (status: string, limit: number) => {
    for await (const info of client.workflow.list({ query: `${ours} AND ${status}`, pageSize: 100 })) {
      if (records.size >= limit) return;
      if (records.has(info.workflowId)) continue;
      const record = await read(info).catch(unlessDamaged);
      if (record) records.set(info.workflowId, record);
    }
  };
  await collect("ExecutionStatus = 'Running'", Number.POSITIVE_INFINITY);
  // The list trails behind the runs themselves.
  for (const [id, listed] of records) records.set(id, (await describeRun(client, id).catch(unlessDamaged)) ?? listed);
  await collect("ExecutionStatus != 'Running' AND ExecutionStatus != 'ContinuedAsNew'", records.size + options.ended);
  return Promise.all([...records.values()].map((record) => withWholeSpend(client, record)));
}
