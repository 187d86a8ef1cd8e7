import { defaultPayloadConverter, type WorkflowHandle } from '@temporalio/client';
import { arrayFromPayloads, type Payload } from '@temporalio/common';

export type HistoryEvent = NonNullable<Awaited<ReturnType<WorkflowHandle['fetchHistory']>>['events']>[number];

export interface Activity<Args, Result> {
  /** Its place in history, as with every `id` here. */
  id: number;
  name: string;
  args: Args;
  /** Null unless it has completed and the workflow has acted on that. */
  done: { id: number; at: number; result: Result } | null;
}

const idOf = (event: HistoryEvent) => Number(event.eventId);
const timeOf = ({ eventTime }: HistoryEvent) => Number(eventTime?.seconds) * 1000 + (eventTime?.nanos ?? 0) / 1e6;

/** The caller says what the payloads hold: only this product has written them. */
function decode<Values>(data: { payloads?: Payload[] | null } | null | undefined): Values {
  return JSON.parse(JSON.stringify(arrayFromPayloads(defaultPayloadConverter, data?.payloads)));
}

/** One execution's history, read as data. */
export class Past {
  /** The workflow has acted on the events before this one. */
  readonly seenUpTo: number;
  private readonly start: HistoryEvent['workflowExecutionStartedEventAttributes'];

  constructor(
    private readonly events: HistoryEvent[],
    readonly now: number,
  ) {
    this.start = events[0]?.workflowExecutionStartedEventAttributes;
    const lastTask = events.findLast((event) => event.workflowTaskCompletedEventAttributes);
    this.seenUpTo = Number(lastTask?.workflowTaskCompletedEventAttributes?.startedEventId ?? 0);
  }

  get type(): string {
    return this.start?.workflowType?.name ?? '';
  }

  get startedAt(): number {
    return this.events[0] ? Math.round(timeOf(this.events[0])) : this.now;
  }

  get isCancelled(): boolean {
    return this.events.some((event) => event.workflowExecutionCancelRequestedEventAttributes);
  }

  args<Args extends unknown[]>(): Args {
    return decode(this.start?.input);
  }

  /** The state that an earlier execution of the same run handed to this one. */
  handedOn<State>(): State | null {
    return (this.start?.continuedExecutionRunId && this.args<[unknown, State?]>()[1]) || null;
  }

  /** Each value that was published under a field of the memo. */
  published<Value>(field: string): { id: number; at: number; value: Value }[] {
    return this.events.flatMap((event) => {
      const payload = event.workflowPropertiesModifiedEventAttributes?.upsertedMemo?.fields?.[field];
      if (!payload) return [];
      return {
        id: idOf(event),
        at: Math.round(timeOf(event)),
        value: defaultPayloadConverter.fromPayload<Value>(payload),
      };
    });
  }

  signals<Args>(...names: string[]): { id: number; name: string; args: Args }[] {
    return this.events.flatMap((event) => {
      const { signalName: name, input } = event.workflowExecutionSignaledEventAttributes ?? {};
      return name && names.includes(name) ? { id: idOf(event), name, args: decode<Args>(input) } : [];
    });
  }

  /** With no names, all of them. */
  activities<Args, Result = unknown>(...names: string[]): Activity<Args, Result>[] {
    const completions = new Map(
      this.events.flatMap((event) => {
        const completed = idOf(event) < this.seenUpTo && event.activityTaskCompletedEventAttributes;
        return completed
          ? [
              [
                Number(completed.scheduledEventId),
                { id: idOf(event), at: Math.round(timeOf(event)), completed },
              ] as const,
            ]
          : [];
      }),
    );
    return this.events.flatMap((event) => {
      const { activityType, input } = event.activityTaskScheduledEventAttributes ?? {};
      const name = activityType?.name;
      if (!name || (names.length > 0 && !names.includes(name))) return [];
      const end = completions.get(idOf(event));
      const done = end ? { id: end.id, at: end.at, result: decode<[Result]>(end.completed.result)[0] } : null;
      return { id: idOf(event), name, args: decode<Args>(input), done };
    });
  }

  /** The arguments of each child that was started, or is being. */
  children<Args>(): Args[] {
    const refusals = this.events.map((event) => event.startChildWorkflowExecutionFailedEventAttributes);
    const refused = new Set(refusals.map((refusal) => Number(refusal?.initiatedEventId)));
    return this.events.flatMap((event) => {
      const child = event.startChildWorkflowExecutionInitiatedEventAttributes;
      return child && !refused.has(idOf(event)) ? [decode<Args>(child.input)] : [];
    });
  }
}
