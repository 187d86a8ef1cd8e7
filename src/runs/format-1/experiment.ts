import { CRASHES_BEFORE_HANDOFF, type ExperimentRequest, type Lab } from '../../domain/experiment/lab.js';
import { firstExperimentView } from '../../domain/experiment/view.js';
import { type ExperimentState, withLab } from '../../domain/state/experiment.js';
import { withView } from '../../domain/state/run.js';
import { begunAfter } from './jobs.js';
import type { Past } from './past.js';
import { decisionAfter, requestOf, runStateOf } from './run.js';
import { upgradedLab } from './shapes.js';

/** The iteration in hand is begun again. Its calls and measurements are all found done, or still going. */
export function experimentStateOf(past: Past): ExperimentState {
  const request = requestOf<ExperimentRequest>(past);
  const published = past.published<Lab>('lab').at(-1);
  const place = published?.id ?? 0;
  const state: ExperimentState = {
    ...runStateOf(past, request, firstExperimentView(request)),
    begun: begunAfter(past, place),
    decision: decisionAfter(past, place),
  };
  const old = published?.value ?? past.handedOn<{ lab: Lab }>()?.lab;
  if (!old) return withView(state, { gain: null });
  const lab = upgradedLab(old, request.research.guard);
  const handoff = past.activities('writeHandoff').find(({ id }) => id > place)?.done;
  if (!handoff) return withLab(state, lab, request);
  const isResumed = past.signals('resume').some(({ id }) => id > handoff.id);
  const pause = isResumed ? state.pause : `${CRASHES_BEFORE_HANDOFF} crashes in a row; see HANDOFF.md`;
  return withLab({ ...state, pause }, { ...lab, crashes: 0 }, request);
}
