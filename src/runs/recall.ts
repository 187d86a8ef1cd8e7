// Finds an issue's last run: in history while it is open, and otherwise by the repository's standing.
import { existsSync } from 'node:fs';
import type { Client } from '@temporalio/client';
import type { Git } from '../adapters/git/git.js';
import type { Standing } from '../domain/loop/standing.js';
import { isOpen } from '../domain/run/result.js';
import type { Home } from '../system/home.js';
import { runFolder } from './folder.js';
import { describeRun, type RunRecord } from './records.js';
import { hasWorkedIn } from './refs.js';
import { readStandings, standingOf } from './standings.js';

export interface Recalled {
  record: RunRecord;
  standing: Standing;
  /** It is open, but not for this command to follow. */
  elsewhere?: 'home' | 'repository';
}

export interface Wanted {
  git: Git;
  /** Of the project's `.autoresearch`, from the top. */
  folder: string;
  /** The id that a new run of it would have. */
  id: string;
  issue: string;
  /** The kind of source, since a local issue and a hosted one may have the same number. Null for any. */
  source: string | null;
}

/** A run that history no longer has. */
export function fromStanding(standing: Standing): Recalled {
  const { view, carry, startedAt, endedAt, path } = standing;
  const isElsewhere = isOpen(view.status) && path !== null && existsSync(path);
  const lost = { status: 'failed', reason: 'its history is gone, and it left no result' } as const;
  const record = {
    ...{ view: isOpen(view.status) && !isElsewhere ? { ...view, ...lost } : view, open: false, carry, lab: null },
    ...{ firstExecution: '', startedAt: new Date(startedAt), endedAt: endedAt ? new Date(endedAt) : null },
  };
  return { record, standing: { ...standing, view: record.view }, ...(isElsewhere && { elsewhere: 'home' }) };
}

export function fromHistory(home: Home, record: RunRecord, stored?: Standing): Recalled | null {
  const { view, carry, endedAt } = record;
  if (view.kind !== 'issue') return null;
  const known =
    stored?.view.key === view.key ? stored : standingOf({ view, carry }, runFolder(home, view.key), endedAt);
  return { record, standing: { ...known, view, carry, tip: known.endedAt ? known.tip : view.commit } };
}

/** `client` is null where the home has no history. */
export async function recall(home: Home, client: Client | null, wanted: Wanted): Promise<Recalled | null> {
  const { git, folder, id, issue, source } = wanted;
  const [standings, byId] = await Promise.all([readStandings(git, folder, issue), client && describeRun(client, id)]);
  const stored = standings.find(({ view }) => source === null || view.source === source);
  const found = byId && fromHistory(home, byId, stored);
  if (found && found.record.view.key === stored?.view.key) return found;
  if (found) {
    const { view, startedAt } = found.standing;
    const isOurs = view.host !== home.host || (await hasWorkedIn(git, view.key));
    if (found.record.open) return isOurs || !view.branch ? found : { ...found, elsewhere: 'repository' };
    if (isOurs && (source ?? view.source) === view.source && startedAt >= (stored?.startedAt ?? '')) return found;
  }
  if (!stored) return null;
  // The folder has moved since, and the id with it.
  const earlier = client && stored.view.run !== id ? await describeRun(client, stored.view.run) : null;
  return (earlier?.view.key === stored.view.key && fromHistory(home, earlier, stored)) || fromStanding(stored);
}
