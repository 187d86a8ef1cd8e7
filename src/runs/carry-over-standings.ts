// Format 1 remembered an issue only in history.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { Git } from '../adapters/git/git.js';
import type { Environment } from '../system/environment.js';
import type { Home } from '../system/home.js';
import { oldQueueOf } from './format-1/index.js';
import { findPlace } from './project.js';
import { fromHistory } from './recall.js';
import { describeRun } from './records.js';
import { hasWorkedIn } from './refs.js';
import { readStanding, worktreeOf, writeStanding } from './standings.js';

async function giveStanding(home: Home, client: Client, id: string, env: Environment): Promise<void> {
  const record = await describeRun(client, id);
  const standing = record && !record.open ? fromHistory(home, record)?.standing : null;
  const place = standing && (await findPlace(standing.view.project, env).catch(() => null));
  if (!standing || !place) return;
  const [git, { key, issue, source }] = [new Git(place.top, env), standing.view];
  const known = await readStanding(git, '', issue, source);
  if ((known && known.startedAt >= standing.startedAt) || !(await hasWorkedIn(git, key))) return;
  await writeStanding(git, '', { ...standing, worktree: await worktreeOf(git) });
}

/** Gives each issue that an older release has ended its standing. A project that cannot be written to goes without. */
export async function carryStandings(home: Home, client: Client, env: Environment): Promise<void> {
  const done = join(home.dir, 'standings-carried');
  if (existsSync(done)) return;
  const query = `TaskQueue = '${oldQueueOf(home.host)}' AND WorkflowType = 'IssueWorkflow' AND ExecutionStatus != 'Running'`;
  const ids = new Set<string>();
  for await (const { workflowId } of client.workflow.list({ query })) ids.add(workflowId);
  let isWhole = true;
  for (const id of ids) await giveStanding(home, client, id, env).catch(() => (isWhole = false));
  if (isWhole) writeFileSync(done, '');
}
