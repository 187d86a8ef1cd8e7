import Bottleneck from 'bottleneck';
import { secretsIn } from '../config/secret-variables.js';
import { age } from '../config/values.js';
import type { BatchView } from '../domain/batch/view.js';
import {
  type ListedBatch,
  listedBatch,
  type Morning,
  notStartedIn,
  sortOut,
  type Told,
} from '../domain/morning/morning.js';
import { spendSince, sumOfSpends } from '../domain/morning/spending.js';
import { isMerged, type Story, storiesOf } from '../domain/morning/stories.js';
import { describeStatus } from '../domain/run/result.js';
import { NO_SPEND } from '../domain/run/spend.js';
import { redactText } from '../domain/text/control-data.js';
import { messageOf, UserError } from '../domain/text/problems.js';
import { redactor } from '../domain/text/secrets.js';
import { oneLine } from '../domain/text/text.js';
import type { RunRecord } from '../runs/records.js';
import { type Gathered, gather, type Sources } from './gather.js';
import { upToDate } from './up-to-date.js';
import { isSettled, olderIssues, waitingIn } from './waiting.js';

export interface MorningOptions {
  /** A duration such as `3d`, a local date such as `2027-01-31` or `2027-01-31T18:00`, or a `Date`. Default: `24h`. */
  since?: string | Date;
}

const CHECKS_AT_ONCE = 8;
/** With a forge that is down, each check takes its full time. */
const LONGEST_CHECKING_MS = 30_000;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d\S*))?$/;

function timeOf(written: string, now: Date): number {
  const [, day, time = '00:00'] = DATE.exec(written.trim()) ?? [];
  // `Date` takes 30 February for a day in March.
  if (day) return new Date(day).toJSON()?.startsWith(day) ? Date.parse(`${day}T${time}`) : Number.NaN;
  return Math.max(0, now.getTime() - (age.safeParse(written).data ?? Number.NaN));
}

export function startOfSpan(since: string | Date, now: Date): Date {
  const start = typeof since === 'string' ? new Date(timeOf(since, now)) : since;
  if (start < now) return start;
  throw new UserError({
    cause: `--since cannot be "${since}".`,
    fix: 'Give a duration with its unit, such as 12h or 7d, or a time in the past, such as 2026-12-31T18:00.',
  });
}

/** A run that is no issue's, and that an error has stopped. A batch whose issues have failed has not. */
function hasBroken({ view, open }: RunRecord): boolean {
  if (open || view.kind === 'issue') return false;
  return (
    view.status === 'failed' || (view.kind === 'batch' ? Boolean(view.publicReason) : view.status === 'needs_human')
  );
}

function askedBy(record: RunRecord): Told['asks'] {
  const { view } = record;
  const waiting = waitingIn(record);
  if (waiting) return { why: waiting.why, command: waiting.command, isReady: waiting.isReady };
  if (view.status !== 'aborted' && hasBroken(record))
    return { why: oneLine(describeStatus(view), 600), command: `autoresearch logs ${view.run}`, isReady: false };
  const isProposed = view.kind === 'issue' && view.status === 'completed' && view.changeUrl !== null && !isMerged(view);
  const why = 'completed, and its change is open. Merge it there, or have that done:';
  return isProposed ? { why, command: `autoresearch start -c ${view.issue} --merge auto`, isReady: true } : null;
}

/** How each story stands now: a person may have merged its change or closed its issue since. */
async function tell({ home, env, place }: Sources, stories: Story<RunRecord>[], problems: string[]): Promise<Told[]> {
  const limiter = new Bottleneck({ maxConcurrent: CHECKS_AT_ONCE });
  const deadline = Date.now() + LONGEST_CHECKING_MS;
  const unchecked = new Map<string, string[]>();
  const asItEnded = (story: Story<RunRecord>, why: string): Told => {
    unchecked.set(why, [...(unchecked.get(why) ?? []), story.last.view.run]);
    return { ...story, asks: askedBy(story.last) };
  };
  const check = async (story: Story<RunRecord>): Promise<Told> => {
    if (Date.now() > deadline) return asItEnded(story, 'Not checked: checking took too long.');
    const last = await upToDate(home, env, story.last, place);
    const failure = last.view.notes.find((note) => note.startsWith('Not checked'));
    const asks = askedBy(last);
    if (asks && (await isSettled(story.last, env, place))) return { ...story, last, asks: null };
    return failure ? asItEnded(story, failure) : { ...story, last, asks };
  };
  const told = await Promise.all(
    stories.map((story) => {
      const { view, open } = story.last;
      if (open || view.kind !== 'issue' || view.merged) return { ...story, asks: askedBy(story.last) };
      return limiter
        .schedule(() => check(story))
        .catch((error) => asItEnded(story, `Not checked: ${oneLine(messageOf(error), 200)}`));
    }),
  );
  for (const [why, runs] of unchecked) problems.push(`${why} Shown as they ended: ${oneLine(runs.join(', '), 300)}`);
  return told;
}

function batchesIn({ records }: Gathered): ListedBatch[] {
  return records
    .flatMap(({ view, ...times }) => (view.kind === 'batch' ? listedBatch({ view, ...times }) : []))
    .sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}

/** The open watches, and the last batch of each selection that has ended with work left, with its issues' results. */
async function unfinishedBatches({ status }: Sources, stories: Story<RunRecord>[], problems: string[]) {
  const batches: BatchView[] = [];
  for (const { view, open } of stories.map(({ last }) => last)) {
    if (view.kind !== 'batch') continue;
    if (view.watch && open) batches.push(view);
    if (view.watch || open || view.completed === view.total) continue;
    const whole = await status(view.key).catch(() => null);
    if (whole?.view.kind === 'batch') batches.push(whole.view);
    else problems.push(`The issues of the batch ${view.key} could not be read.`);
  }
  return batches;
}

const masked = <T>(value: T, { env }: Sources) => redactText(value, redactor(secretsIn(env)));

/** Every batch that is still known, the latest first. */
export async function allBatches(sources: Sources): Promise<ListedBatch[]> {
  return masked(batchesIn(await gather(sources, new Date(0), 'batches')), sources);
}

export async function morningOf(sources: Sources, options: MorningOptions): Promise<Morning> {
  const { env, place } = sources;
  const until = new Date();
  const since = startOfSpan(options.since ?? '24h', until);
  const gathered = await gather(sources, since);
  const { records, remains, problems, nameOf } = gathered;

  const calls = new Map(remains.map(({ key, calls }) => [key, calls]));
  const runs = records.map((record) => {
    const { view, startedAt } = record;
    // A batch's spend is that of its issues, which are counted themselves.
    const own = view.kind === 'batch' ? null : view;
    return { ...record, spend: spendSince(since, { startedAt, whole: own, calls: calls.get(view.key) ?? [] }) };
  });
  const recent = storiesOf(runs, nameOf);
  // `gather` has said so if the standings cannot be read.
  const older = (place ? await olderIssues(place, env, records).catch(() => []) : [])
    .filter(({ view }) => !records.some((record) => nameOf(record.view) === nameOf(view)))
    .map((last) => ({ last, runs: [], spend: NO_SPEND }));
  const told = await tell(sources, [...recent, ...older], problems);
  const lists = sortOut(told.filter(({ last, runs, asks }) => asks || (runs.length > 0 && last.view.kind !== 'batch')));

  const keys = new Set(records.map(({ view }) => view.key));
  const ofLostRuns = remains.filter(({ key, id }) => id !== null && !keys.has(key));
  const lost = ofLostRuns.map(({ calls }) => spendSince(since, { startedAt: since, whole: null, calls }));
  const notStarted = notStartedIn(await unfinishedBatches(sources, recent, problems), told);
  const span = { project: place?.dir ?? null, since: since.toISOString(), until: until.toISOString() };
  const spend = sumOfSpends([...recent.map((story) => story.spend), ...lost]);
  return masked({ ...span, ...lists, notStarted, batches: batchesIn(gathered), spend, problems }, sources);
}
