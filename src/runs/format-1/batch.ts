import { type Active, type BatchRequest, type Board, closedMeansMerged, type Item } from '../../domain/batch/board.js';
import { type BatchView, firstBatchView } from '../../domain/batch/view.js';
import type { Entry } from '../../domain/journal/entry.js';
import type { IssueRequest } from '../../domain/loop/request.js';
import type { IssueView } from '../../domain/loop/view.js';
import type { Signed } from '../../domain/run/request.js';
import { isOpen } from '../../domain/run/result.js';
import { type BatchState, withBoard } from '../../domain/state/batch.js';
import type { Past } from './past.js';
import { type OldMembership, requestOf, runStateOf } from './run.js';

type OldBoard = Omit<Board, 'childrenArePaused'>;

function endedIn(past: Past, request: BatchRequest): Board['ended'] {
  const views = [
    ...past.activities<unknown, { view?: IssueView }>('openChild').map(({ done }) => done?.result.view),
    ...past.activities<unknown, IssueView | null>('awaitRun').map(({ done }) => done?.result),
  ];
  const outcomes = past.published<Entry>('entry').flatMap(({ value }) => (value.type === 'outcome' ? value : []));
  return Object.fromEntries(
    outcomes.map(({ result: { run, issue, status } }) => {
      const merged = views.findLast((view) => view?.run === run)?.merged;
      const ended = { status: isOpen(status) ? 'failed' : status };
      return [issue, { ...ended, merged: merged ?? (status === 'completed' && closedMeansMerged(request)) }];
    }),
  );
}

/** A child that was still being started is in no view yet. */
function activeOf(past: Past, request: BatchRequest, view: BatchView, start: OldBoard, item: Item): Active[] {
  const child = past.children<[Signed<IssueRequest>]>().find(([input]) => input.request.issue === item.id)?.[0].request;
  const earlier = start.active.find((active) => active.item.id === item.id);
  const run = child?.id ?? earlier?.run ?? view.active.find(({ position }) => position === item.position)?.run;
  if (!run) return [];
  const reports = past.signals<[string, OldMembership?]>('spent');
  const report = reports.findLast(({ args: [id, news] }) => id === run && news?.key === request.key)?.args[1];
  const host = child?.host ?? earlier?.host ?? request.host;
  return [
    { item, run, host, isChild: Boolean(child ?? earlier?.isChild), spend: report?.others ?? earlier?.spend ?? null },
  ];
}

export function batchStateOf(past: Past): BatchState {
  const request = requestOf<BatchRequest>(past);
  const state: BatchState = runStateOf(past, request, firstBatchView(request));
  const surveyed = past.activities<unknown, { items: Item[] }>('surveyBatch')[0]?.done?.result.items;
  const start =
    past.handedOn<{ board: OldBoard }>()?.board ?? (surveyed && { pending: surveyed, active: [], ended: {} });
  if (!start) return state;
  const ended = { ...start.ended, ...endedIn(past, request) };
  const open = [...start.active.map(({ item }) => item), ...start.pending].filter(({ id }) => !ended[id]);
  const active = open.flatMap((item) => activeOf(past, request, state.view, start, item));
  const pending = open.filter((item) => !active.some((each) => each.item === item));
  // Guidance was passed on as soon as it was seen, except during a pause.
  const views = past.published<BatchView>('view');
  const pause = views[views.findLastIndex(({ value }) => value.status !== 'paused') + 1];
  const unsent = past.signals('steer').filter(({ id }) => id > (pause?.id ?? past.seenUpTo)).length;
  const guidance = state.guidance.slice(Math.max(0, state.guidance.length - unsent));
  return withBoard({ ...state, guidance }, { pending, active, ended, childrenArePaused: pause !== undefined });
}
