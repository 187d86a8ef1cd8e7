import type { RunRequest } from '../run/request.js';
import { totalsOf } from '../run/spend.js';
import { type BaseView, firstView } from '../run/view.js';

export type PrdTask =
  /** `file` is where the PRD is to go. */
  | { role: 'prd'; file: string; idea: string }
  /** The text of `file`, and the answer, are too long for history; `name` finds them in the home. */
  | { role: 'split'; file: string; name: string };

/** A run of one read-only agent call, which writes a PRD or splits one. */
export interface PrdRequest extends RunRequest {
  task: PrdTask;
}

export interface PrdView extends BaseView {
  kind: 'prd';
  role: PrdTask['role'];
  /** The PRD; null until it is written. */
  file: string | null;
}

export function firstPrdView(request: PrdRequest): PrdView {
  const { role, file } = request.task;
  return { ...firstView(request), kind: 'prd', role, file: role === 'split' ? file : null };
}

/** Exactly the fields that `--json` promises. */
export function prdResultOf(view: PrdView) {
  const { run, status, reason, file } = view;
  return { run, status, reason, file, ...totalsOf(view) };
}

export type PrdResult = ReturnType<typeof prdResultOf>;
