// What waits for the owner.
import { Git } from '../adapters/git/git.js';
import { nextCommandOf } from '../domain/loop/view.js';
import { isHosted } from '../domain/run/request.js';
import { isOpen } from '../domain/run/result.js';
import { oneLine } from '../domain/text/text.js';
import { findPlace, type Place, sourceAt } from '../runs/project.js';
import { fromStanding } from '../runs/recall.js';
import type { RunRecord } from '../runs/records.js';
import { readStandings } from '../runs/standings.js';
import type { Environment } from '../system/environment.js';
import { inTime } from './up-to-date.js';

export interface Waiting {
  run: string;
  /** Null for an experiment or a batch. */
  issue: string | null;
  /** The folder in which to type the command. */
  project: string;
  title: string;
  why: string;
  command: string;
  /** It is completed, and only waits to be merged. */
  isReady: boolean;
}

const MOST_OLDER = 50;

/** The project's issues that are not among the `listed` runs, and have work that may be unfinished or unmerged. */
export async function olderIssues(place: Place, env: Environment, listed: RunRecord[]): Promise<RunRecord[]> {
  const git = new Git(place.top, env);
  const [standings, unmerged] = await Promise.all([
    readStandings(git, place.folders.project),
    git.ask(['for-each-ref', '--format=%(refname:lstrip=2)', '--no-merged=HEAD', 'refs/heads']),
  ]);
  const branches = new Set(unmerged?.split('\n'));
  return standings
    .filter(({ view }) => !listed.some((record) => record.view.run === view.run) && nextCommandOf(view))
    .filter(({ view }) => view.status !== 'completed' || branches.has(view.branch ?? ''))
    .slice(0, MOST_OLDER)
    .map((standing) => fromStanding(standing).record);
}

/** A person has closed the issue, or removed its file, since the run ended without finishing it. */
export async function isSettled({ view }: RunRecord, env: Environment, here: Place | null): Promise<boolean> {
  if (view.kind !== 'issue' || isOpen(view.status) || view.status === 'completed') return false;
  const place = (await findPlace(view.project, env).catch(() => null)) ?? here;
  if (!place) return true;
  const git = new Git(place.dir, env);
  const standing = (await readStandings(git, place.folders.project, view.issue)).find(
    (each) => each.view.key === view.key,
  );
  const source = standing?.source;
  if (!source || standing.view.status === 'completed') return !standing && place.dir !== view.project;
  const { reopenSource } = await import('../adapters/platforms/index.js');
  const asking = reopenSource(sourceAt(source, view.project, place.dir), git).then(({ tracker }) =>
    tracker.isOpen(view.issue),
  );
  return (await inTime(asking.catch(() => isHosted(source)))) === false;
}

export function waitingIn({ view, open }: RunRecord): Waiting | null {
  const { run, project, title, status, reason } = view;
  const named = {
    run,
    issue: view.kind === 'issue' ? view.issue : null,
    project,
    title,
    isReady: status === 'completed',
  };
  // Whoever stopped a run knows that it has stopped.
  if (status === 'aborted') return null;
  const asked = view.awaitsDecision
    ? `autoresearch approve ${run}`
    : status === 'paused' && `autoresearch resume ${run}`;
  const command = view.kind === 'issue' ? nextCommandOf(view) : open && asked;
  if (!command) return null;
  const said = reason?.replace(`: ${command}`, '').replace(/\s+To [^.:]*$/, '');
  return {
    ...named,
    why: status === 'completed' ? 'completed, and not yet merged' : `${status}: ${oneLine(said ?? '', 600)}`,
    command,
  };
}

/** `records` have been checked. What cannot go on without the owner comes first. */
export async function waitingAmong(records: RunRecord[], env: Environment, here: Place | null): Promise<Waiting[]> {
  const isLater = ({ view }: RunRecord) => Number(view.status === 'completed');
  const found = records
    .toSorted((a, b) => isLater(a) - isLater(b) || a.view.run.localeCompare(b.view.run))
    .map(async (record) => {
      const waiting = waitingIn(record);
      return waiting && !(await isSettled(record, env, here)) ? waiting : [];
    });
  return (await Promise.all(found)).flat();
}
