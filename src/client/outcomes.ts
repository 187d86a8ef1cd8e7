import { type IssueOutcome, withRunningSpend } from '../domain/batch/view.js';
import { resultOf } from '../domain/loop/view.js';
import type { Connection } from '../runs/launch.js';
import { activeRunsOf, type RunRecord } from '../runs/records.js';
import type { Service } from '../service/index.js';
import { readJournal } from './history.js';
import { withWatched } from './watches.js';

/** A batch with the result of each issue that has ended or is running. Any other run comes back as it is. */
export async function withOutcomes(
  connection: Connection & { service: Service },
  record: RunRecord,
): Promise<RunRecord> {
  const { view } = record;
  if (view.kind !== 'batch') return record;
  if (view.watch) return withWatched(connection, record, view);
  const { service } = connection;
  const outcomes = new Map<number, IssueOutcome>();
  const running = await activeRunsOf(service.client, view, record.endedAt);
  for (const { run, position } of view.active) {
    const child = running.find((each) => each.run === run);
    if (child?.kind === 'issue') outcomes.set(position, { position, title: child.title, result: resultOf(child) });
  }
  await readJournal(service, record, {
    follow: false,
    onMoment: ({ entry }) => entry.type === 'outcome' && outcomes.set(entry.position, entry),
  });
  const inOrder = [...outcomes.values()].sort((a, b) => a.position - b.position);
  return { ...record, view: { ...withRunningSpend(view, running), outcomes: inOrder } };
}
