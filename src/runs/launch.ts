import { existsSync, rmSync } from 'node:fs';
import { secretsIn } from '../config/secret-variables.js';
import type { View } from '../domain/journal/view.js';
import { isAlreadyStarted, WORKFLOW_TASK_TIMEOUT } from '../domain/run/protocol.js';
import { type RunRequest, runId } from '../domain/run/request.js';
import { foldersOf, type Settings } from '../domain/run/settings.js';
import { UserError } from '../domain/text/problems.js';
import { redactor } from '../domain/text/secrets.js';
import { oneLine } from '../domain/text/text.js';
import { withFolderEnv } from '../project/folder-env.js';
import type { Service } from '../service/index.js';
import type { Environment } from '../system/environment.js';
import { explainWriteFailure, type Home } from '../system/home.js';
import { waitUntil } from '../system/wait.js';
import { newRunKey, recordOpenRun, runFolder } from './folder.js';
import { projectAt, userDirOf } from './project.js';
import { describeRun, type RunRecord } from './records.js';
import { sign } from './signing.js';

export interface Connection {
  home: Home;
  env: Environment;
  service: Pick<Service, 'client' | 'searchable'>;
}

export interface Started {
  /** `attached` to a run that was open, or `reported` one that had completed. */
  how: 'started' | 'attached' | 'reported';
  record: RunRecord;
}

const LONGEST_SWEEP_MS = 30_000;

/** A terminated run is closed by the worker's sweep, which must be done with the branch before another run takes it. */
export async function untilSwept(home: Home, { view }: RunRecord): Promise<void> {
  await waitUntil(() => !existsSync(runFolder(home, view.key).open), LONGEST_SWEEP_MS);
}

/** Masked and cut short. A later start compares the title with this one. */
export const titleInHistory = (title: string, env: Environment) => oneLine(redactor(secretsIn(env))(title), 200);

/** What every kind of run starts with. `name` is the end of its id, as in `issue-010`. */
export function newRequest(
  { home, env, service }: Connection,
  run: { dir: string; anchor?: string; name: string; title: string; settings: Settings },
): RunRequest {
  const project = projectAt(run.dir, home, run.anchor);
  return {
    id: runId(project, run.name),
    key: newRunKey(run.name),
    title: titleInHistory(run.title, env),
    project,
    settings: run.settings,
    host: home.host,
    searchable: service.searchable,
  };
}

/** Signs and starts a workflow. Of two starts at once, the second attaches to the first. */
export async function launch(
  { home, env, service }: Connection,
  workflowType: string,
  request: RunRequest,
  memo: { view: View } & Record<string, unknown>,
): Promise<Started> {
  const { withWebhook } = await import('../config/webhook.js');
  const { work, config } = foldersOf(request.settings);
  const runEnv = withWebhook(await withFolderEnv(env, userDirOf(request, work)), userDirOf(request, config));
  try {
    recordOpenRun(home, request.key, request.id, runEnv);
  } catch (error) {
    throw explainWriteFailure(error, home.dir);
  }
  try {
    const { firstExecutionRunId } = await service.client.workflow.start(workflowType, {
      workflowId: request.id,
      taskQueue: home.taskQueue,
      args: [sign(home, { ...request, notifies: Boolean(runEnv.AUTORESEARCH_WEBHOOK) })],
      memo,
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT,
      staticSummary: request.title,
    });
    const record = { view: memo.view, open: true, carry: null, lab: null, startedAt: new Date(), endedAt: null };
    return { how: 'started', record: { ...record, firstExecution: firstExecutionRunId } };
  } catch (error) {
    if (!isAlreadyStarted(error)) throw error;
    const { runId: holder } = await service.client.workflow.getHandle(request.id).describe();
    const record = await describeRun(service.client, request.id, holder);
    if (record?.view.key !== request.key) rmSync(runFolder(home, request.key).open, { force: true });
    if (record) return { how: 'attached', record };
    throw new UserError({
      cause: `The id ${request.id} is taken by a workflow that was not started with this home's key.`,
      fix: 'If it is a run from another machine, set the same AUTORESEARCH_SECRET. If not, terminate it in the Web UI.',
    });
  }
}
