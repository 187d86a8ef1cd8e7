import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Client, isGrpcServiceError, type ScheduleOptions } from '@temporalio/client';
import { withoutTokens } from '../config/overrides.js';
import type { Selection } from '../domain/batch/board.js';
import { refusedSchedule } from '../domain/run/cron.js';
import { runId } from '../domain/run/request.js';
import { foldersOf } from '../domain/run/settings.js';
import { messageOf, UserError } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';
import { readRecord, writeAtomically } from '../system/files.js';
import type { Home } from '../system/home.js';
import { signText } from '../system/home.js';
import { CATCH_UP_MS, type Timetable, timetableOf, whyNotDue } from './firings.js';
import type { Connection } from './launch.js';
import { projectAt } from './project.js';
import { specOf } from './schedule-spec.js';
import { type BatchOptions, batchName, type CheckedBatch, checkBatch, startBatch } from './start-batch.js';

export interface BatchSchedule {
  id: string;
  cron: string;
  project: string;
  /** ISO 8601. */
  next: string | null;
}

/** Holds the caller's environment, so it is a 0600 file for as long as the schedule exists, and never in history. */
interface Stored {
  cron: string;
  issues: string[];
  options: BatchOptions & { project: string };
  env: Environment;
  searchable: boolean;
  timetable?: Timetable;
}

const INVALID_ARGUMENT = 3;
const WORKFLOW = 'ScheduledBatchWorkflow';

function fileOf(home: Home, id: string): string {
  return join(home.dir, 'schedules', `${encodeURIComponent(id)}.json`);
}

/** A schedule for the same issues replaces the earlier one. */
export async function createSchedule(
  { home, service }: Connection,
  cron: string,
  options: BatchOptions,
  checked: CheckedBatch,
): Promise<BatchSchedule> {
  const { dir, selection, env } = checked;
  const id = runId(projectAt(dir, home), `schedule-${batchName(selection)}`);
  const spec = specOf(cron, Intl.DateTimeFormat().resolvedOptions().timeZone);
  const definition = {
    spec,
    action: {
      type: 'startWorkflow',
      workflowType: WORKFLOW,
      workflowId: id,
      taskQueue: home.taskQueue,
      args: [id, signText(home, id)],
    },
    policies: { catchupWindow: CATCH_UP_MS },
  } satisfies Omit<ScheduleOptions, 'scheduleId'>;
  const handle = service.client.schedule.getHandle(id);
  try {
    if (await handle.describe().catch(() => null)) await handle.update((old) => ({ ...old, ...definition }));
    else await service.client.schedule.create({ scheduleId: id, ...definition });
  } catch (error) {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    if (isGrpcServiceError(cause) && cause.code !== INVALID_ARGUMENT) throw error;
    const why = isGrpcServiceError(cause) ? cause.details : messageOf(cause);
    throw refusedSchedule(cron, why);
  }
  mkdirSync(join(home.dir, 'schedules'), { recursive: true, mode: 0o700 });
  const described = await handle.describe();
  const stored: Stored = {
    cron,
    issues: selection.ids,
    options: {
      ...withoutTokens(options),
      issueSource: checked.source.kind,
      project: join(checked.top, foldersOf(checked.settings).work),
    },
    env,
    searchable: service.searchable,
    timetable: timetableOf(described),
  };
  writeAtomically(fileOf(home, id), JSON.stringify(stored));
  return { id, cron, project: dir, next: described.info.nextActionTimes[0]?.toISOString() ?? null };
}

export function keepTimetable(home: Home, id: string, timetable: Timetable): void {
  const stored = readRecord<Stored>(fileOf(home, id));
  if (stored) writeAtomically(fileOf(home, id), JSON.stringify({ ...stored, timetable }));
}

export function scheduleIds(home: Home): string[] {
  const dir = join(home.dir, 'schedules');
  return (existsSync(dir) ? readdirSync(dir) : [])
    .filter((name) => name.endsWith('.json'))
    .map((name) => decodeURIComponent(name.slice(0, -'.json'.length)));
}

/** Only this home's schedules, although a cluster may have those of other homes too. */
export async function listSchedules({ home, service }: Connection): Promise<BatchSchedule[]> {
  const schedules: BatchSchedule[] = [];
  for (const id of scheduleIds(home)) {
    const stored = readRecord<Stored>(fileOf(home, id));
    const described = await service.client.schedule
      .getHandle(id)
      .describe()
      .catch(() => null);
    if (stored)
      schedules.push({
        id,
        cron: stored.cron,
        project: stored.options.project,
        next: described?.info.nextActionTimes[0]?.toISOString() ?? null,
      });
  }
  return schedules;
}

export async function removeSchedule({ home, service }: Connection, id: string): Promise<void> {
  if (!existsSync(fileOf(home, id))) {
    throw new UserError({
      cause: `There is no schedule "${id}".`,
      fix: '`autoresearch batch --list-schedules` shows them.',
    });
  }
  await service.client.schedule
    .getHandle(id)
    .delete()
    .catch((error: Error) => {
      if (error.name !== 'ScheduleNotFoundError') throw error;
    });
  rmSync(fileOf(home, id));
}

/** Starts a schedule's batch just as the command would, or finds it still open. Returns its run id. */
export async function startScheduled(
  home: Home,
  client: Client,
  { id, signature }: { id: string; signature: string },
  at: number,
): Promise<string> {
  const stored = signature === signText(home, id) ? readRecord<Stored>(fileOf(home, id)) : null;
  const fix = 'Make it again with --schedule, or start the batch now with `autoresearch batch`.';
  if (!stored?.timetable) throw new UserError({ cause: `This home has no schedule "${id}".`, fix });
  const refusal = await whyNotDue(client, id, stored.timetable, at);
  if (refusal) throw new UserError({ cause: `The schedule "${id}" ${refusal}.`, fix });
  keepTimetable(home, id, { ...stored.timetable, usedUpTo: at });
  const checked = await checkBatch(stored.issues, stored.options, stored.env);
  const service = { client, searchable: stored.searchable };
  const selection: Selection = { ...checked.selection, isScheduled: true };
  return (await startBatch({ home, env: stored.env, service }, { ...checked, selection })).record.view.run;
}
