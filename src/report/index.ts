import { unifiedDiff } from '../adapters/git/diffs.js';
import { Git } from '../adapters/git/git.js';
import type { RunReader } from '../client/reader.js';
import { secretsIn } from '../config/secret-variables.js';
import { redactor } from '../domain/text/secrets.js';
import { findPlace } from '../runs/project.js';
import type { RunRecord } from '../runs/records.js';
import { caseChanges } from '../runs/rubric-records.js';
import type { Environment } from '../system/environment.js';
import { batchReport } from './batch.js';
import { experimentReport } from './experiment.js';
import { issueReport } from './issue.js';
import { page } from './page.js';
import { costByAgent, timeline } from './sections.js';

async function diffOf(
  view: { project: string; base: string | null; commit: string | null },
  env: Environment,
): Promise<string | null> {
  if (!view.base || !view.commit) return '';
  const { base, commit } = view;
  return findPlace(view.project, env)
    .then(({ top }) => unifiedDiff(new Git(top, env), base, commit))
    .then(redactor(secretsIn(env)), () => null);
}

/** One self-contained HTML page, from a run's history and its commits. */
export async function buildReport(reader: RunReader, record: RunRecord, env: Environment): Promise<string> {
  const { view } = record;
  const moments = await reader.journal(record);
  if (view.kind === 'issue') return issueReport(view, moments, await diffOf(view, env), record.carry?.best.review);
  if (view.kind === 'experiment') {
    const place = await findPlace(view.project, env).catch(() => null);
    const cases = place ? await caseChanges(reader.home.dir, new Git(place.top, env), view) : [];
    return experimentReport(view, moments, await diffOf(view, env), cases);
  }
  if (view.kind !== 'batch') return page(view, [], [timeline(moments), costByAgent(moments)]);
  return batchReport(view, moments, await reader.journalOfIssues(record));
}
