/** Names that clients, the Web UI and stored histories rely on. */
export const SIGNALS = {
  pause: 'pause',
  resume: 'resume',
  abort: 'abort',
  steer: 'steer',
  approve: 'approve',
  reject: 'reject',
  /** Between a batch and its children: what one has spent and asks for, and what it may spend. */
  spent: 'spent',
  share: 'share',
  /** A batch's `abort` for a child, with the ending that says why. */
  stop: 'stop',
} as const;

export const ATTRIBUTES = {
  project: { name: 'AutoresearchProject', type: 'KEYWORD' },
  issue: { name: 'AutoresearchIssue', type: 'KEYWORD' },
  status: { name: 'AutoresearchStatus', type: 'KEYWORD' },
  score: { name: 'AutoresearchScore', type: 'DOUBLE' },
} as const;

/** How long a killed worker's workflow task is waited for. Two such waits in a row must fit in a 20 s recovery. */
export const WORKFLOW_TASK_TIMEOUT = '6s';

/** Raise it when a released history no longer replays, and have `runs/carry-over.ts` carry the old one over. */
export const WORKFLOW_FORMAT = 2;

/** Each format has a queue of its own, so no worker is ever handed a run that it cannot replay. */
export function taskQueueOf(host: string): string {
  return `autoresearch-v${WORKFLOW_FORMAT}-${host}`;
}

/** Null for a queue of another format. */
export function hostOfQueue(queue: string): string | null {
  const prefix = taskQueueOf('');
  return queue.startsWith(prefix) ? queue.slice(prefix.length) : null;
}

/** Told by its name, so that this module needs no Temporal API. */
export function isAlreadyStarted(error: unknown): boolean {
  return error instanceof Error && error.name === 'WorkflowExecutionAlreadyStartedError';
}
