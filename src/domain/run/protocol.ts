/** Names that clients, the Web UI and stored histories rely on. */
export const SIGNALS = {
  pause: 'pause',
  resume: 'resume',
  abort: 'abort',
  steer: 'steer',
  approve: 'approve',
  reject: 'reject',
  /** Between a batch and its children: what one has spent, and what all the others have. */
  spent: 'spent',
  share: 'share',
} as const;

export const ATTRIBUTES = {
  project: { name: 'AutoresearchProject', type: 'KEYWORD' },
  issue: { name: 'AutoresearchIssue', type: 'KEYWORD' },
  status: { name: 'AutoresearchStatus', type: 'KEYWORD' },
  score: { name: 'AutoresearchScore', type: 'DOUBLE' },
} as const;

/** How long a killed worker's workflow task is waited for. Two such waits in a row must fit in a 20 s recovery. */
export const WORKFLOW_TASK_TIMEOUT = '6s';

export function taskQueueOf(host: string): string {
  return `autoresearch-${host}`;
}

export function hostOfQueue(queue: string): string {
  return queue.slice(taskQueueOf('').length);
}

/** Told by its name, so that this module needs no Temporal API. */
export function isAlreadyStarted(error: unknown): boolean {
  return error instanceof Error && error.name === 'WorkflowExecutionAlreadyStartedError';
}
