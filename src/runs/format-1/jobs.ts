import type { Attempt, CallOutcome } from '../../domain/run/call.js';
import type { BegunJob } from '../../domain/state/run.js';
import type { Activity, Past } from './past.js';

export const WRITING_CALLS = ['writeCode', 'proposeExperiment', 'repairExperiment'];
const CALLS = [...WRITING_CALLS, 'planIssue', 'reviewChange', 'produceOutput', 'judgeOutput', 'answerPrd'];
/** These were given their step alone. The others have it in an object. */
const PREPARATIONS = ['prepareIssue', 'prepareExperiment'];

export type Call<Value = never, More extends unknown[] = []> = Activity<[string, Attempt, ...More], CallOutcome<Value>>;

export function callsOf(past: Past): Call[] {
  return past.activities(...CALLS);
}

function stepsOf(past: Past): { id: number; name: string; step: string; commit: string | null }[] {
  return past
    .activities<[string, (string | { step?: string; commit?: string } | null)?]>()
    .flatMap(({ id, name, args }) => {
      const [, place] = args;
      if (typeof place === 'string') return PREPARATIONS.includes(name) ? { id, name, step: place, commit: null } : [];
      return place?.step ? { id, name, step: place.step, commit: place.commit ?? null } : [];
    });
}

export function lastStepNumber(past: Past): number {
  return Math.max(0, ...stepsOf(past).map(({ step }) => Number.parseInt(step, 10)));
}

/** A call that failed is left out: the run need not live through that again. */
export function begunCall({ name, args: [, attempt], done }: Call): BegunJob[] {
  if (done && done.result.kind !== 'answer') return [];
  const { step } = attempt;
  // It gave a case's output as the bare name of its step.
  const mended = name === 'produceOutput' ? { answer: { kind: 'valid', value: { step } } } : {};
  return [{ kind: 'call', step, attempt, outcome: done ? Object.assign({}, done.result, mended) : null }];
}

/** Every job after a place in history, in order. */
export function begunAfter(past: Past, place: number): BegunJob[] {
  const calls = new Map(callsOf(past).map((call) => [call.id, call]));
  return stepsOf(past)
    .filter(({ id }) => id > place)
    .flatMap(({ id, step, commit }) => {
      const call = calls.get(id);
      return call ? begunCall(call) : [{ kind: 'commands', step, commit }];
    });
}
