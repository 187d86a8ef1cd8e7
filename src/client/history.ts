import { setTimeout as sleep } from 'node:timers/promises';
import { defaultPayloadConverter, isGrpcServiceError } from '@temporalio/client';
import type { Payload } from '@temporalio/common';
import type { Entry } from '../domain/journal/entry.js';
import type { View } from '../domain/journal/view.js';
import { UserError } from '../domain/text/problems.js';
import { upgradedEntry, upgradedView } from '../runs/format-1/shapes.js';
import type { RunRecord } from '../runs/records.js';
import type { Service } from '../service/index.js';
import { Seal } from '../service/seal.js';
import { SHOWN_FOR_MS } from './watches.js';

export interface Moment {
  at: Date;
  entry: Entry;
  /** The run as it stood then. */
  view: View;
}

const NOT_FOUND = 5;
const LONGEST_OUTAGE_MS = 10 * 60_000;
const REVIVE_EVERY_MS = 1000;

const isGone = (error: unknown) => isGrpcServiceError(error) && error.code === NOT_FOUND;

/** One execution's events. A server that is killed meanwhile is waited for, and no event comes twice. */
async function* eventsOf(service: Service, workflowId: string, runId: string, follow: boolean, stop: AbortSignal) {
  let nextPageToken: Uint8Array | undefined;
  let seen = 0;
  let lastAnswer = Date.now();
  for (;;) {
    const { client } = service;
    const request = {
      namespace: client.options.namespace,
      execution: { workflowId, runId },
      waitNewEvent: follow,
      nextPageToken,
    };
    try {
      // The SDK never takes its listener off a signal, so each request gets one of its own.
      const poll = new AbortController();
      const onStop = () => poll.abort();
      stop.throwIfAborted();
      stop.addEventListener('abort', onStop);
      const page = await client
        .withAbortSignal(poll.signal, () => client.workflowService.getWorkflowExecutionHistory(request))
        .finally(() => stop.removeEventListener('abort', onStop));
      lastAnswer = Date.now();
      for (const event of page.history?.events ?? []) {
        if (Number(event.eventId) <= seen) continue;
        seen = Number(event.eventId);
        yield event;
      }
      if (!page.nextPageToken?.length) return;
      nextPageToken = page.nextPageToken;
    } catch (error) {
      stop.throwIfAborted();
      if (!follow || isGone(error)) throw error;
      if (Date.now() - lastAnswer > LONGEST_OUTAGE_MS) {
        throw new UserError({
          cause: 'The Temporal server has stopped answering.',
          fix: 'The run goes on when it is back.',
        });
      }
      nextPageToken = undefined;
      await sleep(REVIVE_EVERY_MS / 2);
    }
  }
}

/**
 * The first execution of a run that the server still has, if any: it drops each one some time after it has ended.
 * The search goes no further back than the one that was open at `since`.
 */
async function earliestKept({ client }: Service, workflowId: string, first: string, since = 0): Promise<string | null> {
  const startOf = (runId?: string) =>
    client.workflowService
      .getWorkflowExecutionHistory({
        namespace: client.options.namespace,
        execution: { workflowId, runId },
        maximumPageSize: 1,
      })
      .then(({ history }) => history?.events?.[0])
      .catch((error: unknown) => (isGone(error) ? null : Promise.reject(error)));
  let earliest: string | null = null;
  for (let event = await startOf(); ; ) {
    const start = event?.workflowExecutionStartedEventAttributes;
    if (start?.firstExecutionRunId !== first) return earliest;
    earliest = start.originalExecutionRunId ?? null;
    const previous = Number(event?.eventTime?.seconds) * 1000 > since && start.continuedExecutionRunId;
    event = previous ? await startOf(previous) : null;
  }
}

/**
 * A run's journal from its start, across continue-as-new; with `follow`, until it ends.
 * Of a watch, only about the last day is read. Returns the id of its last execution.
 */
export async function readJournal(
  service: Service,
  { view, firstExecution, endedAt }: RunRecord,
  options: { follow: boolean; onMoment(moment: Moment): void },
): Promise<string> {
  const [id, isWatch] = [view.run, 'watch' in view];
  const stop = new AbortController();
  const keepAlive = async () => {
    for (;;) await sleep(REVIVE_EVERY_MS, null, { signal: stop.signal }).then(() => service.revive());
  };
  if (options.follow) keepAlive().catch((error) => stop.abort(error));
  const seal = Seal.of(service.client);
  // Format 1 sealed nothing.
  const read = <T>(payload: Payload) => defaultPayloadConverter.fromPayload<T>(seal.open(payload) ?? payload);
  const readFrom = async (first: string) => {
    for (let execution = first; ; ) {
      let next: string | null | undefined;
      for await (const event of eventsOf(service, id, execution, options.follow, stop.signal)) {
        next = event.workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
        const { entry, view } = event.workflowPropertiesModifiedEventAttributes?.upsertedMemo?.fields ?? {};
        if (!entry || !view) continue;
        options.onMoment({
          at: new Date(Number(event.eventTime?.seconds) * 1000 + (event.eventTime?.nanos ?? 0) / 1e6),
          entry: upgradedEntry(read(entry)),
          view: upgradedView(read<View>(view)),
        });
      }
      if (!next) return execution;
      execution = next;
    }
  };
  try {
    const since = (endedAt?.getTime() ?? Date.now()) - SHOWN_FOR_MS;
    const first = isWatch ? await earliestKept(service, id, firstExecution, since) : null;
    return await readFrom(first ?? firstExecution).catch(async (error: unknown) => {
      if (!isGone(error)) throw error;
      const earliest = await earliestKept(service, id, firstExecution);
      return earliest ? readFrom(earliest) : firstExecution;
    });
  } finally {
    stop.abort();
  }
}
