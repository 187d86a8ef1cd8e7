import { firstPrdView, type PrdRequest, type PrdView } from '../prd/run.js';
import { withNotes, withView } from './run.js';
import { applyToRun, type Rules } from './run-events.js';

export type PrdEvent = { type: 'answered'; file: string };

export const PRD_RULES: Rules<PrdRequest, PrdView, never, PrdEvent> = {
  firstView: firstPrdView,
  apply(state, event, request) {
    if (event.type !== 'answered') return applyToRun(state, event, request);
    const { file } = request.task;
    return withNotes(
      withView(state, { file: event.file }),
      event.file !== file && `${file} was created meanwhile, and is left as it is.`,
    );
  },
};
