import { firstPrdView, type PrdRequest, type PrdView } from '../../domain/prd/run.js';
import { failureOf } from '../../domain/run/call.js';
import type { RunState } from '../../domain/state/run.js';
import { begunAfter, type Call } from './jobs.js';
import type { Past } from './past.js';
import { requestOf, runStateOf } from './run.js';

export function prdStateOf(past: Past): RunState<PrdView, never> {
  const request = requestOf<PrdRequest>(past);
  const state = runStateOf<PrdView, never>(past, request, firstPrdView(request));
  if (!state.ending && past.activities('closePrd').length === 0) return { ...state, begun: begunAfter(past, 0) };
  // Its last step was told neither the ending nor the file, but the last call has both.
  const calls: Call<string>[] = past.activities('answerPrd');
  const outcome = calls.at(-1)?.done?.result;
  const file = outcome?.kind === 'answer' && outcome.answer.kind === 'valid' ? outcome.answer.value : state.view.file;
  const reason = state.aborted ? 'stopped by a person' : ((outcome && failureOf(outcome)) ?? null);
  const status = state.aborted ? 'aborted' : reason ? 'failed' : 'completed';
  return { ...state, view: { ...state.view, file }, ending: state.ending ?? { status, reason } };
}
