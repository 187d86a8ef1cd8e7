// What a person may call a run by, other than its id.
import type { Client } from '@temporalio/client';
import { Git } from '../adapters/git/git.js';
import { experimentName } from '../domain/experiment/lab.js';
import { canonicalId, issueName } from '../domain/issue/issue.js';
import { runId } from '../domain/run/request.js';
import { runWithKey } from '../runs/past.js';
import { type Place, projectAt } from '../runs/project.js';
import { describeRun, type RunRecord } from '../runs/records.js';
import type { Environment } from '../system/environment.js';
import type { Home } from '../system/home.js';
import { findWatch } from './watches.js';

interface Lookup {
  home: Home;
  env: Environment;
  /** Null where the home has no history. */
  client: Client | null;
  /** Null outside a repository. */
  place: Place | null;
}

/** Tries `name` as a run's key. In a project it may also be an issue, an experiment's tag, the end of an id, or `watch`. */
export async function runNamed({ home, env, client, place }: Lookup, name: string): Promise<RunRecord | null> {
  const idOf = place && ((end: string) => runId(projectAt(place.dir, home, place.anchor), end));
  const keyed = await runWithKey(home, client, name, idOf);
  if (keyed || !idOf || !name) return keyed;

  const issue = canonicalId(name.replace(/^(.+-[\da-f]{6}-)?issue-/, ''));
  const git = new Git(place.top, env);
  const wanted = { git, folder: place.folders.project, id: idOf(issueName(issue)), issue, source: null };
  const recalled = await (await import('../runs/recall.js')).recall(home, client, wanted);
  if (recalled) return recalled.record;
  if (!client) return null;

  for (const end of [experimentName(name), name]) {
    const record = await describeRun(client, idOf(end));
    if (record && record.view.kind !== 'issue') return record;
  }
  return name === 'watch' ? findWatch(home, client, idOf('watch-')) : null;
}
