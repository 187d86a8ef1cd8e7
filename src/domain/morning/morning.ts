// What `report` tells when it is given no run. These are fields of `--json`.
import type { BatchView } from '../batch/view.js';
import type { ProvingTest } from '../evidence/proof.js';
import { describeAnswer } from '../evidence/summary.js';
import { describeGain } from '../experiment/gain.js';
import type { View } from '../journal/view.js';
import { describeStatus, isOpen, type Status } from '../run/result.js';
import { describeSpend, type Spend } from '../run/spend.js';
import { count, figure, oneLine } from '../text/text.js';
import type { Ask } from './asks.js';
import { sumOfSpends } from './spending.js';
import { isMerged, type Story } from './stories.js';

/** An issue, an experiment or a PRD, as its last run left it. */
export interface Item {
  kind: View['kind'];
  run: string;
  /** Names this very run, where `run` names the latest. */
  key: string;
  issue: string | null;
  project: string;
  title: string;
  status: Status;
  /** How it stands, in words. */
  why: string;
  changeUrl: string | null;
  /** ISO 8601. Null while it is open. */
  endedAt: string | null;
  /** The keys of its runs in the span, and what they spent in the span. */
  runs: string[];
  spend: Spend;
}

export interface MergedItem extends Item {
  score: number | null;
  proof: ProvingTest[];
  /** How many tests are proof. Only the first are listed. */
  provenTests: number;
  doubts: string[];
  decisions: string[];
  notes: string[];
}

export type WaitingItem = Item & Ask;

export interface ListedBatch extends Pick<BatchView, 'run' | 'key' | 'project' | 'title' | 'status' | 'reason'> {
  /** How far it has got, in words. */
  progress: string;
  notes: string[];
  startedAt: string;
  endedAt: string | null;
  /** Over its whole life. */
  spend: Spend;
}

export interface Morning {
  /** Null where it covers every project. */
  project: string | null;
  /** ISO 8601. */
  since: string;
  until: string;
  needsYou: WaitingItem[];
  merged: MergedItem[];
  running: Item[];
  /** What has ended with no merge, and needs nobody. */
  ended: Item[];
  /** Issues that a batch has left out, or that a watch holds back: for the budget, say, or for a prerequisite. */
  notStarted: Pick<Item, 'issue' | 'project' | 'title' | 'why'>[];
  batches: ListedBatch[];
  spend: Spend;
  /** What could not be read or checked. */
  problems: string[];
}

interface Timed<V = View> {
  view: V;
  startedAt: Date;
  endedAt: Date | null;
}

/** A story, with what it asks of the owner, if anything. */
export interface Told extends Story<Timed> {
  asks: Pick<WaitingItem, 'why' | 'command' | 'isReady'> | null;
}

function describeState(view: View): string {
  if (view.status === 'running') return view.phase ?? 'running';
  if (isMerged(view))
    return view.status === 'completed' ? 'merged' : `merged, but its run ended ${describeStatus(view)}`;
  if (view.kind !== 'experiment') return describeStatus(view);
  const { name, baseline, best } = view.metric;
  const measured = baseline !== null && best !== null && `${name}: ${figure(baseline)} → ${figure(best)}`;
  const kept = `${view.kept} of ${view.iterations} kept${view.kept > 0 ? ` on ${view.branch}` : ''}`;
  return [describeStatus(view), measured, view.gain && describeGain(view.gain, name), kept].filter(Boolean).join('; ');
}

function itemOf({ last: { view, endedAt }, runs, spend }: Told): Item {
  const { kind, run, key, project, title, status } = view;
  const [issue, changeUrl] = view.kind === 'issue' ? [view.issue, view.changeUrl] : [null, null];
  const why = oneLine(describeState(view), 600);
  return { kind, run, key, issue, project, title, status, why, changeUrl, endedAt: isoOf(endedAt), runs, spend };
}

const isoOf = (time: Date | null) => time?.toISOString() ?? null;

export function listedBatch({ view, startedAt, endedAt }: Timed<BatchView>): ListedBatch {
  const { run, key, project, title, status, reason, total, completed, notes } = view;
  const times = { startedAt: startedAt.toISOString(), endedAt: isoOf(endedAt) };
  const progress = view.watch ? (view.phase ?? '-') : `${completed} of ${total} completed`;
  return { run, key, project, title, status, reason, progress, notes, ...times, spend: sumOfSpends([view]) };
}

/** Puts each story in one list, so that the items' costs add up to the whole. */
export function sortOut(stories: Told[]): Pick<Morning, 'needsYou' | 'merged' | 'running' | 'ended'> {
  const lists: ReturnType<typeof sortOut> = { needsYou: [], merged: [], running: [], ended: [] };
  const timeOf = ({ last }: Told) => (last.endedAt ?? last.startedAt).getTime();
  for (const story of stories.toSorted((a, b) => timeOf(a) - timeOf(b))) {
    const [{ view }, item] = [story.last, itemOf(story)];
    if (view.kind === 'issue' && isMerged(view)) {
      const { score, proof, provenTests, decisions, notes } = view;
      const doubts = view.doubts.map((doubt) => `${doubt.summary}. Answer: ${describeAnswer(doubt)}`);
      lists.merged.push({ ...item, score, proof, provenTests, doubts, decisions, notes });
    } else if (story.asks) lists.needsYou.push({ ...item, ...story.asks });
    else lists[isOpen(view.status) ? 'running' : 'ended'].push(item);
  }
  lists.needsYou.sort((a, b) => Number(a.isReady) - Number(b.isReady) || a.run.localeCompare(b.run));
  return lists;
}

function leftBy({ project, watch, outcomes }: BatchView): Morning['notStarted'] {
  if (watch) return watch.waiting.map((each) => ({ ...each, project }));
  return outcomes
    .filter(({ result }) => result.status !== 'completed' && result.rounds === 0)
    .map(({ title, result }) => ({ issue: result.issue, project, title, why: oneLine(result.reason ?? '', 600) }));
}

/** The issues that `batches`, the latest last, have left undone, and that have no run among `told`. */
export function notStartedIn(batches: BatchView[], told: Told[]): Morning['notStarted'] {
  const nameOf = ({ project, issue }: Pick<Item, 'project' | 'issue'>) => `${issue} ${project}`;
  const left = new Map(batches.flatMap(leftBy).map((each) => [nameOf(each), each]));
  for (const { last } of told) if (last.view.kind === 'issue') left.delete(nameOf(last.view));
  return [...left.values()];
}

export function isQuiet({ needsYou, merged, running, ended, batches, spend }: Morning): boolean {
  return [needsYou, merged, running, ended, batches].every((list) => list.length === 0) && spend.agentCalls === 0;
}

export function describeMorning(morning: Morning): string {
  const { needsYou, merged, running, spend } = morning;
  if (isQuiet(morning)) return 'Nothing ran, and nothing needs you.';
  const left = morning.notStarted.length > 0 ? `, ${morning.notStarted.length} not started` : '';
  const waiting = `${needsYou.length} ${needsYou.length === 1 ? 'needs' : 'need'} you`;
  return `${count(merged.length, 'change')} merged, ${waiting}, ${running.length} still running${left}. Spent: ${describeSpend(spend)}.`;
}
