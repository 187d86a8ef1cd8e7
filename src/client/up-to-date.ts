// `status` says what holds now, and not only how a run ended.
import { setTimeout as sleep } from 'node:timers/promises';
import { Git } from '../adapters/git/git.js';
import { type Facts, type Standing, whyNotCompleted } from '../domain/loop/standing.js';
import { factsAbout } from '../runs/facts.js';
import { findPlace, type Place, sourceAt } from '../runs/project.js';
import { fromHistory } from '../runs/recall.js';
import type { RunRecord } from '../runs/records.js';
import { hasWorkedIn } from '../runs/refs.js';
import { readStandings } from '../runs/standings.js';
import type { Environment } from '../system/environment.js';
import type { Home } from '../system/home.js';

const LONGEST_CHECK_MS = 10_000;

/** Null where a tracker or a forge takes too long. */
export function inTime<T>(asking: Promise<T>): Promise<T | null> {
  return Promise.race([asking, sleep(LONGEST_CHECK_MS, null, { ref: false })]);
}

async function check(git: Git, place: Place, standing: Standing): Promise<Facts> {
  const { source, view } = standing;
  const folder = place.folders.project;
  if (!source) return factsAbout(git, folder, standing, null, null);
  const { reopenSource } = await import('../adapters/platforms/index.js');
  const { tracker, forge } = await reopenSource(sourceAt(source, view.project, place.dir), new Git(place.dir, git.env));
  return factsAbout(git, folder, standing, await tracker.read(view.issue).catch(() => null), forge);
}

/** An ended run of an issue, with where its change is. It is `completed` only while that is still true. */
export async function upToDate(
  home: Home,
  env: Environment,
  record: RunRecord,
  here: Place | null,
): Promise<RunRecord> {
  const { view } = record;
  if (record.open || view.kind !== 'issue' || !view.commit || (view.host !== home.host && !here)) return record;
  const isHere = here && (await hasWorkedIn(new Git(here.top, env), view.key));
  const place = isHere ? here : await findPlace(view.project, env).catch(() => null);
  const git = place && new Git(place.top, env);
  const unchecked = (why: string) => ({ ...record, view: { ...view, notes: [...view.notes, `Not checked: ${why}.`] } });
  if (!place || !git) return unchecked(`the project is no longer at ${view.project}`);
  const stored = (await readStandings(git, place.folders.project, view.issue)).find(
    (each) => each.view.key === view.key,
  );
  const standing = fromHistory(home, record, stored)?.standing;
  const checking = standing && check(git, place, standing).catch(() => null);
  const facts = checking && (await inTime(checking));
  if (!facts) return unchecked('its tracker or forge did not answer');
  const why = view.status === 'completed' && whyNotCompleted(view, facts);
  const start = `start ${facts.change === 'gone' ? '-c ' : ''}${view.issue}`;
  const next = `autoresearch ${facts.unready.length > 0 ? `batch ${facts.unready.join(' ')} ${view.issue}` : start}`;
  const outdated =
    why && ({ status: 'needs_human', reason: `its run completed, but ${why}. To go on: ${next}`, next } as const);
  const unjudged =
    facts.branch === 'extended' ? [`The branch has newer commits, which \`start -c ${view.issue}\` would judge.`] : [];
  return {
    ...record,
    view: {
      ...view,
      ...outdated,
      notes: [...view.notes, ...unjudged],
      ...(facts.change && { changeState: facts.stale.length > 0 ? 'stale' : facts.change }),
    },
  };
}
