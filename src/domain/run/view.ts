import type { RunRequest } from './request.js';
import type { Ending, Status } from './result.js';
import type { Budget } from './settings.js';
import { NO_SPEND, type Spend } from './spend.js';

/** A run as `status` shows it. It lives in the workflow's memo, which can be read with the worker down. */
export interface BaseView
  extends Spend,
    Pick<Ending, 'publicReason' | 'declined' | 'approvable' | 'awaitsAnswer' | 'isHeld' | 'isInterrupted' | 'next'> {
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
  notes: string[];
  budget?: Budget;
}

export function firstView(request: RunRequest): BaseView {
  const { id, key, project, host, title } = request;
  const open = { status: 'running', reason: null, phase: null, awaitsDecision: false } as const;
  const { budget } = request.settings;
  return { run: id, key, project: project.dir, host, title, ...open, notes: [], budget, ...NO_SPEND };
}
