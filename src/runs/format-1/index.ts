// Format 1 is that of version 0.1.0. Where a shape has not changed since, this folder reads it with today's type.
import type { RunRequest, Signed } from '../../domain/run/request.js';
import type { RunState } from '../../domain/state/run.js';
import { batchStateOf } from './batch.js';
import { experimentStateOf } from './experiment.js';
import { issueStateOf } from './issue.js';
import { type HistoryEvent, Past } from './past.js';
import { prdStateOf } from './prd.js';
import { requestOf } from './run.js';

export type Fate =
  | { kind: 'end' }
  /** `args` are those that it was started with, less any state. */
  | {
      kind: 'go-on';
      args: unknown[];
      carried: { signed: Signed<RunRequest>; request: RunRequest; state: RunState } | null;
    };

const STATES: Record<string, ((past: Past) => RunState) | undefined> = {
  IssueWorkflow: issueStateOf,
  ExperimentWorkflow: experimentStateOf,
  BatchWorkflow: batchStateOf,
  PrdWorkflow: prdStateOf,
};

export function oldQueueOf(host: string): string {
  return `autoresearch-${host}`;
}

/** What is to become of an open workflow with this history. */
export function fateOf(events: HistoryEvent[], now: number): Fate {
  const past = new Past(events, now);
  // Its holder takes the turn again once it has been carried over.
  if (past.type === 'MergeTurnWorkflow') return { kind: 'end' };
  const stateOf = STATES[past.type];
  if (!stateOf) return { kind: 'go-on', args: past.args(), carried: null };
  const [signed] = past.args<[Signed<RunRequest>]>();
  return { kind: 'go-on', args: [signed], carried: { signed, request: requestOf(past), state: stateOf(past) } };
}
