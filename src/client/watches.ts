// A watch has no end, so it is not read from its whole history as a batch is.
import type { Client } from '@temporalio/client';
import { Git } from '../adapters/git/git.js';
import { type BatchView, withRunningSpend } from '../domain/batch/view.js';
import { type IssueView, resultOf } from '../domain/loop/view.js';
import { UserError } from '../domain/text/problems.js';
import { type OpenRun, openRunKeys, runFolder } from '../runs/folder.js';
import type { Connection } from '../runs/launch.js';
import { remainsSince } from '../runs/past.js';
import { findPlace } from '../runs/project.js';
import { activeRunsOf, describeRun, type RunRecord } from '../runs/records.js';
import { readStandings } from '../runs/standings.js';
import { readRecord } from '../system/files.js';
import type { Home } from '../system/home.js';

/** How far back a watch's results and its journal are shown. */
export const SHOWN_FOR_MS = 24 * 60 * 60_000;

/** The project's one open watch, or else its last. `prefix` starts the ids of its watches. */
export async function findWatch(home: Home, client: Client, prefix: string): Promise<RunRecord | null> {
  const ofProject = `WorkflowType = 'WatchWorkflow' AND WorkflowId STARTS_WITH '${prefix}'`;
  // The server's list trails behind a watch that has just started.
  const opened = openRunKeys(home).flatMap((key) => readRecord<OpenRun>(runFolder(home, key).open)?.id ?? []);
  const ids = new Set(opened.filter((id) => id.startsWith(prefix)));
  const query = `${ofProject} AND ExecutionStatus != 'ContinuedAsNew'`;
  for await (const { workflowId } of client.workflow.list({ query })) ids.add(workflowId);
  const all = (await Promise.all([...ids].map((id) => describeRun(client, id)))).filter((record) => record !== null);
  const open = all.filter((record) => record.open);
  if (open.length <= 1) return open[0] ?? all[0] ?? null;
  const names = open.map(({ view }) => `watch-${view.run.slice(prefix.length)}`).sort();
  throw new UserError({ cause: `This project has ${open.length} watches.`, fix: `Name one: ${names.join(', ')}.` });
}

/** A watch with the results of its open runs, of the issues that wait for a person, and of its last day. */
export async function withWatched({ home, env, service }: Connection, record: RunRecord, view: BatchView) {
  const running = await activeRunsOf(service.client, view, record.endedAt);
  const place = await findPlace(view.project, env).catch(() => null);
  const standings = place ? await readStandings(new Git(place.top, env), place.folders.project) : [];
  const since = new Date((record.endedAt?.getTime() ?? Date.now()) - SHOWN_FOR_MS);
  const recent = remainsSince(home, since).flatMap(({ record: run, batch }) => (run && batch === view.key ? run : []));
  const issues = new Map<string, IssueView>();
  for (const { view: own } of recent.sort((a, b) => Number(a.endedAt) - Number(b.endedAt)))
    if (own.kind === 'issue') issues.set(own.issue, own);
  for (const { view: last } of standings.toReversed())
    if (view.watch?.resting.includes(last.issue)) issues.set(last.issue, last);
  for (const child of running) if (child.kind === 'issue') issues.set(child.issue, child);
  const outcomes = [...issues.values()]
    .sort((a, b) => a.issue.localeCompare(b.issue, 'en', { numeric: true }))
    .map((issue, position) => ({ position, title: issue.title, result: resultOf(issue) }));
  return { ...record, view: { ...withRunningSpend(view, running), outcomes } };
}
