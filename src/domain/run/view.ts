import type { RunRequest } from './request.js';
import type { Status } from './result.js';
import { NO_SPEND, type Spend } from './spend.js';

/** A run as `status` shows it. It lives in the workflow's memo, which can be read with the worker down. */
export interface BaseView extends Spend {
  run: string;
  key: string;
  project: string;
  host: string;
  title: string;
  status: Status;
  reason: string | null;
  /** The step in hand. */
  phase: string | null;
  /** There is something to approve or reject. */
  awaitsDecision: boolean;
  /** A person closed or rejected its change, so only a person may start it again. */
  declined?: true;
  /** It has ended, and `approve` would deliver its change as it is. */
  approvable?: true;
  notes: string[];
}

export function firstView(request: RunRequest): BaseView {
  const { id, key, project, host, title } = request;
  const open = { status: 'running', reason: null, phase: null, awaitsDecision: false } as const;
  return { run: id, key, project: project.dir, host, title, ...open, notes: [], ...NO_SPEND };
}
