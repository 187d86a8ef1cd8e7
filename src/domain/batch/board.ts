import type { Usage } from '../run/agent-reply.js';
import type { Aside, Claim, RunRequest, Source } from '../run/request.js';
import type { Ending, EndStatus } from '../run/result.js';
import { addSpend, NO_SPEND, type Spend } from '../run/spend.js';

/** Which issues a batch is for. With no ids, every open one. */
export interface Selection {
  ids: string[];
  label: string | null;
  /** Set by `merge`: their completed changes are landed, one at a time. */
  lands?: true;
  /** Set by `watch`: how often the tracker is surveyed again. */
  everyMs?: number;
  /** A schedule has started it. */
  isScheduled?: true;
}

export const isWatch = ({ selection }: Pick<BatchRequest, 'selection'>) => selection.everyMs !== undefined;

/** Nobody has just asked for it, so it pays again for an issue only on a trusted person's word. */
export const isUnattended = (batch: Pick<BatchRequest, 'selection'>) =>
  isWatch(batch) || batch.selection.isScheduled === true;

export interface BatchRequest extends RunRequest {
  source: Source;
  selection: Selection;
  /** The queue whose pollers are the hosts that can take an issue. Null keeps the batch on its own host. */
  pool: string | null;
  /** The project's remotes, without credentials, for a host that has to clone it. */
  remotes: Record<string, string>;
}

export const ABANDONED = 'was closed without being done';

export function notOffered(label: string | null): string {
  const labelled = label ? `or put the label ${label} on its present text` : 'and no --label vouches for it';
  return `nobody with write access wrote it, ${labelled}`;
}

export interface Item {
  id: string;
  title: string;
  /** Its place in the order. */
  position: number;
  /** Its prerequisites in the batch. */
  after: string[];
  /** Its prerequisites outside the batch that are closed. */
  closed: string[];
  /** Why it cannot start, where that is known from the outset. */
  obstacle: string | null;
  /** In a watch: changes whenever anything happens on the issue. */
  stamp?: string;
}

export interface Active {
  item: Item;
  run: string;
  host: string;
  /** False for a run that was open already: it has its own budget, and its own owner. */
  isChild: boolean;
  spend: Partial<Spend> | null;
  uncountedCalls?: number;
  claim?: Claim | null;
  aside?: Aside;
}

/** A run that has stood aside has its slot back once its next call has been allotted a share. */
export function holdsSlot({ isChild, aside, claim }: Active): boolean {
  return isChild && (!aside || claim?.allotment?.kind === 'share');
}

/** How many more issues may begin. A run that asks for its slot back comes before them. */
export function freeSlots({ active }: Board, concurrency: number): number {
  return concurrency - active.filter((each) => holdsSlot(each) || each.claim).length;
}

export interface Ended {
  status: EndStatus;
  merged: boolean;
  toLand?: string[];
  /** In a watch, an issue rests until something happens on it. */
  rest?: Rest;
}

/** What a watch remembers of an issue that has ended, to tell when to look at it again. */
export interface Rest {
  /** The issue's stamp, and the number of surveys so far, when it was last looked at. */
  stamp?: string;
  surveys: number;
  /** Its result in short, by which the same result is not told twice. */
  gist: string;
  /** Where it has no run to speak for it: why, for the owner and for the issue's readers. */
  refusal?: { reason: string; publicReason: string };
  /** What would wake it does not show in its stamp, as with a comment on its change. */
  isPolled: boolean;
  /** It is to be looked at again, and so is pending too. */
  isDue?: true;
}

/** What a watch knows beyond a batch. It has only the issues that the tracker listed last. */
export interface Watching {
  listed: Item[];
  /** Of what the last survey found, so that the next need not repeat it in history. */
  digest: string | null;
  surveys: number;
  /** Why issues were passed over, and why the last survey failed. */
  whySkipped: string[];
  failure: string | null;
  /** The local date, and what had been spent when it began. */
  day: { date: string | null; spentBefore: Usage };
  /** What the watch last wrote in the comment of each issue that has no run open. */
  shown: Record<string, string>;
  /** From `steer`, for the runs that are yet to start. */
  guidance: string[];
}

/** The state of a batch. Results are in its journal, so this stays small. */
export interface Board {
  pending: Item[];
  active: Active[];
  ended: Record<string, Ended>;
  childrenArePaused: boolean;
  watching?: Watching;
}

/** What the running issues have spent so far, leaving out the one named. */
export function runningSpend({ active }: Board, besides: string | null): Spend {
  const others = active.filter(({ item }) => item.id !== besides);
  return others.reduce((sum, { spend }) => addSpend(sum, spend ?? {}), NO_SPEND);
}

export type Readiness =
  { kind: 'ready'; builtOn: string[] } | { kind: 'not-yet' } | { kind: 'blocked'; reason: string };

/** A local issue is closed by any completed run, also by one that left its change open. */
export function closedMeansMerged({ source, settings }: Pick<BatchRequest, 'source' | 'settings'>): boolean {
  return source.hasForge && !(source.localIssues && settings.merge === 'never');
}

/** `builtOn` names the issues whose branches it must start from, because the target does not hold them. */
export function readinessOf(item: Item, board: Board, request: BatchRequest): Readiness {
  const readiness = readinessByResults(item, board, request);
  // In a watch, a prerequisite may be about to be taken up again, or be closed by a run that has yet to end.
  const isUnsettled =
    item.after.some((id) => board.ended[id]?.rest?.isDue) ||
    item.closed.some((id) => board.active.some((each) => each.item.id === id));
  return readiness.kind === 'ready' && isUnsettled ? { kind: 'not-yet' } : readiness;
}

function readinessByResults(item: Item, { ended }: Board, request: BatchRequest): Readiness {
  if (item.obstacle) return { kind: 'blocked', reason: item.obstacle };
  const failed = item.after.find((id) => (ended[id]?.status ?? 'completed') !== 'completed');
  if (failed) return { kind: 'blocked', reason: `its prerequisite ${failed} ended ${ended[failed]?.status}` };
  if (item.after.some((id) => !ended[id])) return { kind: 'not-yet' };
  const unmerged = item.after.filter((id) => !ended[id]?.merged);
  if (!closedMeansMerged(request)) return { kind: 'ready', builtOn: [...item.closed, ...unmerged] };
  if (request.settings.merge === 'never' || unmerged.length === 0) return { kind: 'ready', builtOn: unmerged };
  // Merging this one would merge its prerequisite along with it.
  return { kind: 'blocked', reason: `the change of its prerequisite ${unmerged[0]} is open, not merged` };
}

export function endOfBatch({ ended }: Board): Ending {
  const statuses = Object.values(ended).map(({ status }) => status);
  const unfinished = statuses.filter((status) => status !== 'completed');
  if (unfinished.length === 0)
    return { status: 'completed', reason: statuses.length === 0 ? 'there is no issue to work on' : null };
  const status = unfinished.every((each) => each === 'needs_human') ? 'needs_human' : 'blocked';
  return { status, reason: `${unfinished.length} of ${statuses.length} issues did not complete` };
}
