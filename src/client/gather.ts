// Runs are known from three places, each with gaps: their folders, history, and the repository's standings.
import type { Client } from '@temporalio/client';
import { Git } from '../adapters/git/git.js';
import { issueName } from '../domain/issue/issue.js';
import type { View } from '../domain/journal/view.js';
import { messageOf } from '../domain/text/problems.js';
import { oneLine } from '../domain/text/text.js';
import { runFolder, startOf } from '../runs/folder.js';
import { runsSince, unlessDamaged } from '../runs/listing.js';
import { type Remains, remainsSince } from '../runs/past.js';
import { type Place, projectAt } from '../runs/project.js';
import { fromStanding } from '../runs/recall.js';
import { describeRun, type RunRecord } from '../runs/records.js';
import { readStandings } from '../runs/standings.js';
import type { Environment } from '../system/environment.js';
import type { Home } from '../system/home.js';

export interface Sources {
  home: Home;
  env: Environment;
  /** Null for every project. */
  place: Place | null;
  history(): Promise<Client | null>;
  /** A run by its key. A batch comes with its issues' results. */
  status(key: string): Promise<RunRecord>;
}

export interface Gathered {
  records: RunRecord[];
  remains: Remains[];
  problems: string[];
  /** The same for all runs of one thing, also where the project has moved and its run ids have changed. */
  nameOf(view: View): string;
}

/** History's list trails behind the runs, so one that has just started is known only by its folder. */
async function withUnlisted(client: Client, listing: Promise<RunRecord[]>, remains: Remains[]): Promise<RunRecord[]> {
  const records = await listing;
  const listed = new Set(records.map(({ view }) => view.key));
  for (const { key, id } of remains.filter(({ key, record }) => !record && !listed.has(key))) {
    const found = id === null ? null : await describeRun(client, id).catch(unlessDamaged);
    if (found?.open && found.view.key === key) records.push(found);
  }
  return records;
}

/** The runs that have been open since then, each once. A source that fails is a problem, and the others go on. */
export async function gather(sources: Sources, since: Date, only?: 'batches'): Promise<Gathered> {
  const { home, env, place } = sources;
  const problems: string[] = [];
  const without = (what: string) => (error: unknown) => {
    problems.push(`${what} could not be read: ${oneLine(messageOf(error), 300)}`);
    return [];
  };
  const standings = place
    ? await readStandings(new Git(place.top, env), place.folders.project).catch(without('The standings'))
    : [];
  const earlierIds = standings.map(({ view }) => view.run.slice(0, -issueName(view.issue).length));
  const prefixes = place && [...new Set([`${projectAt(place.dir, home, place.anchor).id}-`, ...earlierIds])];
  const prefixOf = (id: string) => (prefixes ? prefixes.find((prefix) => id.startsWith(prefix)) : '');
  const remains = remainsSince(home, since, (key) => !only || !key.startsWith('issue-')).filter(({ id, isDamaged }) =>
    id === null ? isDamaged : prefixOf(id) !== undefined,
  );
  const inHistory = await sources
    .history()
    .then((client) => (client ? withUnlisted(client, runsSince(client, { prefixes, since, only }), remains) : []))
    .catch(without('History, which has the open runs,'));
  const lastRuns = only ? [] : standings.map((standing) => fromStanding(standing).record);
  // Of two records of one run, the later one here knows more.
  const known = [
    ...lastRuns.filter(({ startedAt, endedAt }) => (endedAt ?? startedAt) >= since),
    ...remains.flatMap(({ record }) => record ?? []),
    ...inHistory,
  ];
  // History gives the start of a run's last execution, and a long run has several.
  const startedAt = ({ view, startedAt }: RunRecord) =>
    startedAt.getTime() - Date.parse(startOf(view.key)) > 1000 ? new Date(startOf(view.key)) : startedAt;
  const byKey = new Map(known.map((record) => [record.view.key, { ...record, startedAt: startedAt(record) }]));
  for (const { key } of remains.filter(({ isDamaged }) => isDamaged)) {
    const loss = byKey.has(key) ? '' : ' Its result is left out.';
    problems.push(`The folder ${runFolder(home, key).dir} is damaged.${loss}`);
  }
  return {
    records: [...byKey.values()].filter(({ view }) => !only || view.kind === 'batch'),
    remains,
    problems,
    nameOf: (view) => `${view.run.slice(prefixOf(view.run)?.length)} ${view.kind === 'issue' ? view.source : ''}`,
  };
}
