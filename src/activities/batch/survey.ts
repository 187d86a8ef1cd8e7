import { type Backlog, surveyBacklog } from '../../adapters/platforms/backlog.js';
import { hasLabel, type Tracker } from '../../adapters/platforms/common/tracker.js';
import { openSource } from '../../adapters/platforms/index.js';
import type { BatchRequest, Item } from '../../domain/batch/board.js';
import type { IssueComment } from '../../domain/batch/comments.js';
import type { Departure, Survey } from '../../domain/batch/watch.js';
import { labellingsOf, UNLABELLED } from '../../domain/loop/sequel.js';
import { messageOf, TryLater, UserError } from '../../domain/text/problems.js';
import { clip, oneLine } from '../../domain/text/text.js';
import { sourceToRead } from '../../runs/outset.js';
import { digest } from '../../system/digest.js';
import { localDate } from '../../system/local-date.js';
import type { RunContext } from '../run/context.js';
import { noteHeard } from './sequel.js';

type BatchContext = RunContext<BatchRequest>;

const MOST_REASONS = 10;

async function trackerOf({ request, repository, env, cancelled }: BatchContext): Promise<Tracker> {
  return (await openSource(sourceToRead(request), { git: repository, env, cancelled })).tracker;
}

async function list({ request, redact }: BatchContext, tracker: Tracker) {
  const { items, whySkipped } = await surveyBacklog(tracker, request.selection);
  const forHistory = ({ priority, state, ...item }: Backlog['items'][number]): Item => ({
    ...item,
    title: oneLine(redact(item.title), 60),
  });
  // A batch reads a copy of the issue files, and it is the originals that need mending.
  const [copy, original] = [sourceToRead(request).options.dir, request.source.options.dir];
  const told = (why: string) => clip(copy && original ? why.replaceAll(copy, () => original) : why, 2000);
  const more = whySkipped.length > MOST_REASONS ? ['More were skipped. `autoresearch batch --dry-run` lists all.'] : [];
  return { items: items.map(forHistory), whySkipped: [...whySkipped.slice(0, MOST_REASONS).map(told), ...more] };
}

export async function surveyBatch(context: BatchContext) {
  return list(context, await trackerOf(context));
}

/** A list can lag, and a file can be half saved. So a run is stopped only on the word of the issue itself. */
async function departureOf({ request, repository }: BatchContext, tracker: Tracker, id: string): Promise<Departure[]> {
  const issue = await tracker.read(id).catch((error) => (error instanceof UserError ? null : Promise.reject(error)));
  if (issue?.state === 'closed') return [{ id, kind: 'closed' }];
  if (!issue || hasLabel(issue.labels, request.selection.label)) return [];
  await noteHeard(repository, request, id, {
    replies: [],
    labellings: labellingsOf(request.selection.label, UNLABELLED),
  });
  return [{ id, kind: 'unlabelled' }];
}

/** For a watch. `last` is the digest of its last survey, and `known` has the issues that it has taken up. */
export async function surveyAgain(context: BatchContext, last: string | null, known: string[]): Promise<Survey> {
  const date = localDate(context.env);
  try {
    const tracker = await trackerOf(context);
    const found = await list(context, tracker);
    const listed = new Set(found.items.map(({ id }) => id));
    const departures: Departure[] = [];
    for (const id of known) if (!listed.has(id)) departures.push(...(await departureOf(context, tracker, id)));
    const now = digest(JSON.stringify(found));
    return now === last
      ? { kind: 'unchanged', date, departures }
      : { kind: 'found', date, departures, ...found, digest: now };
  } catch (error) {
    const afterMs = Math.ceil((error instanceof TryLater && error.afterMs) || 0);
    return { kind: 'failed', date, failure: oneLine(context.redact(messageOf(error)), 400), afterMs };
  }
}

/** False in an outage. A comment that the tracker refuses counts as written, so that it is not tried for ever. */
export async function writeComment(context: BatchContext, { id, markdown }: IssueComment): Promise<boolean> {
  const writing = trackerOf(context).then((tracker) => tracker.show?.(id, markdown));
  return !((await writing.catch((error: unknown) => error)) instanceof TryLater);
}
